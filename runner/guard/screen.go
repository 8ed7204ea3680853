package guard

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // the script
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/surface"
)

const screenWorld = "assayGuard"

//go:embed screen.js
var screenScript string

// screens knows the app's documents that are open.
type screens struct {
	config    *cases.Guard
	selectors []string

	mu        sync.Mutex
	documents map[documentID]*document
	// tabs has each frame's tab.
	tabs map[string]string
	// past has the latest views that any document told, oldest first.
	past []string
	// blockedAt has the requests that were put down to actions on a wrong record, by their likeness.
	blockedAt map[[sha256.Size]byte]time.Time
}

type documentID struct {
	session target.SessionID
	context runtime.ExecutionContextID
}

type document struct {
	session devtools.Session
	context runtime.ExecutionContextID
	tab     string
	// told has what it last showed as it was clicked, as it was leaving, and once it had gone.
	told map[string]sighting
	// actions are the recent ones that were done on a record.
	actions []action
}

type sighting struct {
	view string
	at   time.Time
}

func newScreens(config *cases.Guard) *screens {
	s := &screens{config: config, selectors: []string{}, documents: map[documentID]*document{}, tabs: map[string]string{}}
	s.blockedAt = map[[sha256.Size]byte]time.Time{}
	for _, f := range config.Screen {
		s.selectors = append(s.selectors, cmp.Or(f.Element.CSS.String(), ":not(*)"))
	}
	return s
}

func (s *screens) script() string {
	return inWorld(screenWorld, screenScript, s.config.Origins, s.selectors)
}

func (s *screens) hear(from devtools.Session, tab string, m *cdproto.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	forget := func(session target.SessionID) {
		maps.DeleteFunc(s.documents, func(id documentID, _ *document) bool { return id.session == session })
	}
	if e, ok := devtools.As(m, runtime.BindingCalled); ok && e.Name == screenWorld {
		id := documentID{from.ID, e.ExecutionContextID}
		if s.documents[id] == nil {
			s.documents[id] = &document{
				session: from, context: e.ExecutionContextID, tab: tab, told: map[string]sighting{},
			}
		}
		moment, view, _ := strings.Cut(e.Payload, " ")
		if moment == "acted" {
			s.noteAction(s.documents[id], view)
			return
		}
		s.documents[id].told[moment] = sighting{view, time.Now()}
		if view != "" {
			const mostKept = 16
			s.past = append(s.past[max(len(s.past)-mostKept, 0):], view)
		}
	} else if e, ok := devtools.As(m, runtime.ExecutionContextCreated); ok {
		var about struct{ FrameID string }
		if json.Unmarshal(e.Context.AuxData, &about) == nil {
			s.tabs[about.FrameID] = tab
		}
	} else if string(m.Method) == runtime.ExecutionContextDestroyed.Method {
		var e struct{ ExecutionContextID runtime.ExecutionContextID }
		if json.Unmarshal(m.Params, &e) == nil {
			delete(s.documents, documentID{from.ID, e.ExecutionContextID})
		}
	} else if string(m.Method) == runtime.ExecutionContextsCleared.Method {
		forget(from.ID)
	} else if e, ok := devtools.As(m, target.DetachedFromTarget); ok {
		forget(e.SessionID)
	}
}

// around returns the documents of a request's own tab, and those of the others.
func (s *screens) around(r request) (own, others []*document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.documents {
		if r.frame != "" && d.tab == s.tabs[r.frame] {
			own = append(own, d)
		} else {
			others = append(others, d)
		}
	}
	return own, others
}

func (d *document) evaluate(expression string) devtools.Reply[runtime.EvaluateResult] {
	return devtools.Post(d.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ContextID: d.context, Silent: new(true)})
}

func (s *screens) notify(r request, text string) {
	documents, others := s.around(r)
	if len(documents) == 0 || text == "" {
		documents = append(documents, others...)
	}
	quoted, _ := json.Marshal(text) // a string always can be
	for _, d := range documents {
		d.evaluate(fmt.Sprintf("if (top === window) guard.notify(%s)", quoted))
	}
}

// told returns what a document said at some moment, if that was just before a request.
func (s *screens) told(d *document, moment string, r request) string {
	const justBefore = time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen := d.told[moment]; seen.at.After(r.arrived.Add(-justBefore)) {
		return seen.view
	}
	return ""
}

// view asks a document what it shows, unless it has said so on leaving.
func (s *screens) view(ctx context.Context, d *document, r request) (string, error) {
	const patience, lookEvery = time.Second, time.Millisecond
	if text := s.told(d, "leaving", r); r.navigation && text != "" {
		return text, nil
	}
	asked := d.evaluate("guard.view()")
	for began := time.Now(); time.Since(began) < patience && ctx.Err() == nil; {
		moment, cancel := context.WithTimeout(ctx, lookEvery)
		answer, err := asked(moment)
		cancel()
		if text := s.told(d, "leaving", r); err != nil && r.navigation && text != "" {
			return text, nil
		}
		var text string
		if !errors.Is(err, context.DeadlineExceeded) {
			if err == nil {
				err = json.Unmarshal(answer.Result.Value, &text)
			} else if last := s.told(d, "gone", r); last != "" {
				return last, nil
			}
			return text, err
		}
	}
	if text := s.told(d, "clicked", r); text != "" {
		return text, nil
	}
	return "", errors.New("a page does not answer")
}

// shown is what one tab shows for each field.
type shown struct {
	values [][]string
	// urls have no fragments. href is the whole address of its last view.
	urls []string
	href string
	// held has what each field that is a form's field holds, by its index.
	held map[int]string
}

// show adds a view to what a tab shows.
func (s *screens) show(tab *shown, text string) error {
	var view backend.View
	if err := json.Unmarshal([]byte(text), &view); err != nil {
		return err
	}
	if len(view.Invalid) > 0 {
		return fmt.Errorf("%q is not a CSS selector", s.selectors[view.Invalid[0]])
	}
	s.add(tab, &view)
	return nil
}

func (s *screens) add(tab *shown, view *backend.View) {
	tab.urls = append(tab.urls, strings.Split(view.URL, "#")[0])
	tab.href = view.URL
	if tab.values == nil {
		tab.held = map[int]string{}
		tab.values = make([][]string, len(s.config.Screen))
	}
	reading := surface.Read(view, s.selectors)
	for i, f := range s.config.Screen {
		tab.values[i] = append(tab.values[i], valuesOf(f, reading)...)
		if value, isField := reading.Held(queryOf(f)); isField && !f.InURL {
			tab.held[i] = value
		}
	}
}

// read returns what each tab shows, and what it showed at a click just before the request.
func (s *screens) read(ctx context.Context, documents []*document, r request) ([]*shown, error) {
	byTab := map[string]*shown{}
	for _, d := range documents {
		byTab[d.tab] = cmp.Or(byTab[d.tab], &shown{})
		text, err := s.view(ctx, d, r)
		if err == nil {
			err = s.show(byTab[d.tab], text)
		}
		if clicked := s.told(d, "clicked", r); err == nil && clicked != "" && clicked != text {
			err = s.show(byTab[d.tab], clicked)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Values(byTab)), nil
}

func withRecords(tabs []*shown) []*shown {
	return slices.DeleteFunc(slices.Clone(tabs), func(tab *shown) bool { return len(slices.Concat(tab.values...)) == 0 })
}

func at(tabs []*shown, address string) []*shown {
	return slices.DeleteFunc(slices.Clone(tabs), func(tab *shown) bool { return !slices.Contains(tab.urls, address) })
}

// lastAt returns what was last seen at an address, if anything.
func (s *screens) lastAt(address string) []*shown {
	s.mu.Lock()
	past := slices.Clone(s.past)
	s.mu.Unlock()
	for _, text := range slices.Backward(past) {
		if tab := new(shown); s.show(tab, text) == nil && tab.urls[0] == address {
			return []*shown{tab}
		}
	}
	return nil
}

// behind returns the screens that a save is judged by: that of the tab it came from. If that is not
// known, or shows no record, it is every tab that shows one. A page that sent it on its way out
// is judged as it was last seen.
func (s *screens) behind(ctx context.Context, r request) ([]*shown, error) {
	own, others := s.around(r)
	tabs, err := s.read(ctx, own, r)
	if err == nil && len(withRecords(tabs)) == 0 {
		var more []*shown
		more, err = s.read(ctx, others, r)
		tabs = append(tabs, more...)
	}
	// A referrer may be cut down to its origin, and is then no more than that.
	if referrer := r.header.Get("Referer"); strings.Count(strings.TrimSuffix(referrer, "/"), "/") > 2 {
		from := at(tabs, referrer)
		if len(from) == 0 {
			from = s.lastAt(referrer)
		} else if r.frame != "" {
			from = nil
		}
		if len(withRecords(from)) > 0 {
			tabs = from
		}
	}
	return withRecords(tabs), err
}

func queryOf(f cases.ScreenField) surface.Query {
	e := f.Element
	return surface.Query{Role: e.Role, Name: e.Name.String(), Label: e.Label.String(), CSS: e.CSS.String(), Nth: e.Nth}
}

func valuesOf(f cases.ScreenField, r *surface.Reading) (values []string) {
	texts := []string{r.URL}
	if !f.InURL {
		texts = r.Shown(queryOf(f))
	}
	pattern, _ := f.Regex.Compile(nil) // loading has compiled it
	if pattern == nil {
		return texts
	}
	for _, text := range texts {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			if plain, err := url.PathUnescape(match[1]); f.InURL && err == nil {
				match[1] = plain
			}
			values = append(values, match[1])
		}
	}
	return values
}
