package guard

import (
	"cmp"
	"context"
	_ "embed" // the script
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/surface"
)

const recordWorld = "assayRecorder"

//go:embed record.js
var recordScript string

// recorder keeps an agent's actions, on a connection of its own. Nothing that goes wrong in it
// reaches the guard. A nil recorder keeps nothing.
type recorder struct {
	targets
	guard *guard
	file  *os.File

	keeping sync.Mutex
	kept    []timedDeed
	// blocked are the times of saves that did not go through.
	blocked []time.Time
	// asked has the tabs whose page has asked for the navigation to come.
	asked map[protocol.FrameID]bool
	// opening says that a page has asked for a new window.
	opening bool
	// reads are the addresses that the app's scripts have fetched.
	reads []string
	// gap says why the record is not whole, if it is not.
	gap string
}

type timedDeed struct {
	Time time.Time `json:"time"`
	event.Deed
	// on is the record that the screen showed, and address the page's.
	on      standing
	address string
	// held is as in a shown.
	held map[int]string
}

func (g *guard) startRecording(ctx context.Context) *recorder {
	r := &recorder{guard: g, asked: map[protocol.FrameID]bool{}}
	r.world = recordWorld
	r.script = inWorld(recordWorld, recordScript, g.Origins, g.screens.selectors)
	r.targets.hear = r.hear
	var err error
	if r.file, err = g.ledger.appendTo(deedsFile); err == nil {
		err = r.connect(ctx, g.Endpoint)
	}
	if err != nil {
		g.tell(Entry{Kind: Notice, Message: "nothing is being recorded: " + err.Error()})
		_ = r.file.Close() // nothing was written
		return nil
	}
	return r
}

func (r *recorder) close() {
	if r != nil {
		_ = r.conn.Close()
		_ = r.file.Close() // a draft does not come from it
	}
}

func (r *recorder) ours(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains(r.guard.Origins, origin.Of(u))
}

func (r *recorder) hear(_ devtools.Session, m *cdproto.Message) {
	const mostReads = 1000
	r.keeping.Lock()
	defer r.keeping.Unlock()
	defer func() {
		if recover() != nil {
			r.gap = "the recorder went wrong"
		}
	}()
	if e, ok := devtools.As(m, runtime.BindingCalled); ok && e.Name == recordWorld {
		r.take(e.Payload)
	} else if e, ok := devtools.As(m, page.FrameRequestedNavigation); ok {
		r.asked[e.FrameID] = true
	} else if e, ok := devtools.As(m, page.FrameNavigated); ok && e.Frame.ParentID == "" {
		// A page that another opens, or goes on to, follows from an action that was kept.
		if !r.asked[e.Frame.ID] && r.ours(e.Frame.URL) && !r.followsAction() {
			r.keep(going(time.Now(), e.Frame.URL+e.Frame.URLFragment))
		}
		delete(r.asked, e.Frame.ID)
	} else if string(m.Method) == page.WindowOpen.Method {
		r.opening = true
	} else if e, ok := devtools.As(m, network.RequestWillBeSent); ok && e.Request.Method == http.MethodGet && r.ours(e.Request.URL) &&
		(e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeXHR) && len(r.reads) < mostReads && !slices.Contains(r.reads, e.Request.URL) {
		r.reads = append(r.reads, e.Request.URL)
	}
}

func going(at time.Time, address string) timedDeed {
	return timedDeed{Time: at, Deed: event.Deed{Kind: deedkind.Goto, Value: address}}
}

// followsAction reports, once, that a page has opened a window.
func (r *recorder) followsAction() (was bool) {
	was = r.opening
	r.opening = false
	return was
}

func (r *recorder) take(payload string) {
	var told struct {
		Kind, Ref, CSS, Value, Address string
		Secret, Top                    bool
		View                           backend.View
		At                             int64
	}
	if err := json.Unmarshal([]byte(payload), &told); err != nil {
		r.gap = "an action could not be read"
		return
	}
	at := time.UnixMilli(told.At)
	deed := event.Deed{Kind: told.Kind, Value: told.Value}
	if len(r.kept) == 0 || told.Kind == deedkind.Goto { // the first may be on a page that was open already
		r.keep(going(at, cmp.Or(told.Address, told.View.URL)))
	}
	if told.Kind == deedkind.Goto {
		return
	}
	if told.Ref != "" {
		var found bool
		deed.Target, found = surface.Read(&told.View, r.guard.screens.selectors).Identify(told.Ref)
		if told.CSS != "" && (!found || deed.Target.Nth > 0) {
			deed.Target = event.Target{CSS: told.CSS}
		} else if !found {
			r.gap = "the agent used an element that has no role, label, text or id"
		}
	}
	if i := slices.IndexFunc(r.guard.Secrets, func(name string) bool { return r.guard.world.Values["secrets."+name] == told.Value }); i >= 0 {
		deed.Secret = true
		deed.Value = r.guard.Secrets[i]
	} else if told.Secret {
		deed.Secret = true
		deed.Value = "PASSWORD"
	}
	var tab shown
	r.guard.screens.add(&tab, &told.View)
	r.keep(timedDeed{at, deed, tab.standing(r.guard.Guard), told.View.URL, tab.held})
}

// keep merges the keys of one field's text. Its file gets a text only once that is whole, so that
// it never holds the start of a secret.
func (r *recorder) keep(deed timedDeed) {
	if !deed.Secret {
		deed.Value = r.guard.secrets.Text(deed.Value)
	}
	if n := len(r.kept) - 1; n >= 0 && r.kept[n].Kind == deedkind.Fill {
		if deed.Kind == deedkind.Fill && deed.Target == r.kept[n].Target && deed.address == r.kept[n].address {
			deed.held = r.kept[n].held
			r.kept[n] = deed
			return
		}
		_ = json.NewEncoder(r.file).Encode(r.kept[n]) // a draft does not come from it
	}
	r.kept = append(r.kept, deed)
	if deed.Kind != deedkind.Fill {
		_ = json.NewEncoder(r.file).Encode(r.kept[len(r.kept)-1])
	}
}

// undo says that the action before a time led to a save that was blocked. A replay has no guard,
// so it must leave that out.
func (r *recorder) undo(at time.Time) {
	if r != nil {
		r.keeping.Lock()
		defer r.keeping.Unlock()
		r.blocked = append(r.blocked, at)
	}
}
