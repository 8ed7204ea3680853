package explore

import (
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// These bound what is remembered, as an editor has no end of screens.
const mostScreens, mostStatesOfOne, mostWords, longestRoute = 300, 200, 5000, 60

// Screen is one that was reached.
type Screen struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// From is the id of the screen from which it was first reached, or "".
	From string `json:"from,omitempty"`
	// Steps are the shortest way to it that is known.
	Steps []string `json:"steps"`
	// Inputs counts those that were given on it.
	Inputs int `json:"inputs"`
	// Cases are the project's cases whose last stored run shows it.
	Cases []string      `json:"cases"`
	Frame *screen.Frame `json:"-"`
}

// atlas is what the walkers have learned. It is safe for concurrent use.
type atlas struct {
	size screen.Size

	mu     sync.Mutex
	places map[string]*place
	// order has the places as they were found.
	order []*place
	words map[string]bool
	// hinted has the keys that any screen has told of.
	hinted         map[key.Key]bool
	inputs, starts int
	refused        []string
	live           *screen.Frame
}

// place is a screen. All screens in a window of another size than the usual count as one place, since text that is
// cut short would make each of them look new.
type place struct {
	// quit is a key that has ended the program from here.
	quit *input
	// id is that of its first view. Views with other ids may be filed under it.
	id string
	// view and route are of the shortest way to it.
	view    *view
	route   route
	name    string
	from    *place
	onMap   bool
	inputs  int
	tallies map[input]*tally
	states  []*state
	// entries are the best few ways in which it has been entered, and shortcuts the routes through them that have
	// been tried.
	entries   []entry
	shortcuts map[string]bool
	// letters counts those that were pressed here, and echoes those that then appeared.
	letters, echoes int
}

// state is a way for a place to be: how full it is, what is selected, and any word that was first seen there.
type state struct {
	stateKey
	route route
	picks int
	tried map[input]bool
}

type stateKey struct {
	fill, place int
	word        string
}

// tally is what an input has done in one place.
type tally struct {
	given, changed, discovered, ended int
	took                              time.Duration
	// barred says that it is suspected of a hang.
	barred bool
}

// position is where a walk is.
type position struct {
	view  *view
	place *place
	state *state
	// isNew says that nobody had been in that state, or that the way to it is shorter than before.
	isNew bool
}

func newAtlas(size screen.Size) *atlas {
	return &atlas{size: size, places: map[string]*place{}, words: map[string]bool{}, hinted: map[key.Key]bool{}}
}

// arrive notes that a route has led to a view. from is where its last input was given, if that is known.
func (a *atlas) arrive(v *view, r route, from position) position {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.live = v.frame
	for _, h := range v.hints {
		a.hinted[h.key] = true
	}
	p := a.placeOf(v, r, from)
	wanted := stateKey{fill: v.fill, place: v.place}
	at := slices.IndexFunc(p.states, func(s *state) bool { return s.stateKey == wanted })
	if word := a.newWord(v); at >= 0 && word != "" {
		wanted.word = word
		at = -1
	}
	here := position{view: v, place: p, isNew: at < 0}
	if at < 0 {
		here.state = &state{stateKey: wanted, route: r, tried: map[input]bool{}}
		if len(p.states) < mostStatesOfOne {
			p.states = append(p.states, here.state)
		} else {
			here.isNew = false
		}
	} else if here.state = p.states[at]; len(r.inputs) < len(here.state.route.inputs) {
		here.state.route = r
	}
	if from.place != nil && from.place != p {
		p.addEntry(entry{from.place, from.state, r.last()})
	}
	return here
}

func (a *atlas) placeOf(v *view, r route, from position) *place {
	id := v.id
	onMap := v.frame.Size == a.size && r.size == a.size
	switch {
	case !onMap:
		id = v.frame.Size.String() + " from " + r.size.String()
	case a.places[id] != nil:
	case from.place != nil && from.place.onMap && from.onlyMovedTo(v, r.last()):
		a.places[id] = from.place
	case len(a.order) >= mostScreens:
		id = "beyond the map"
		onMap = false
	}
	p := a.places[id]
	if p == nil {
		p = a.addPlace(&place{id: id, view: v, route: r, onMap: onMap}, from)
	}
	if len(r.inputs) < len(p.route.inputs) {
		p.view = v
		p.route = r
	}
	return p
}

func (a *atlas) addPlace(p *place, from position) *place {
	p.tallies = map[input]*tally{}
	p.shortcuts = map[string]bool{}
	switch {
	case from.place != nil && from.place.onMap:
		p.from = from.place
		p.name = p.view.nameBeside(from.view)
	case slices.ContainsFunc(a.order, func(other *place) bool { return other.onMap }):
		p.name = p.view.nameBeside(&view{})
	default:
		p.name = "start"
	}
	a.places[p.id] = p
	a.order = append(a.order, p)
	return p
}

var scrollKeys = pressingEach("up down pageup pagedown home end")

// onlyMovedTo reports whether a view is the same screen with other text, as after scrolling or typing. Text that
// happens to be at the edge of a screen can look like a heading or a bar of hints.
func (from position) onlyMovedTo(v *view, in input) bool {
	was, is := from.view.firm(), v.firm()
	if slices.Contains(scrollKeys, in) || in.action >= wheelUp { // a preview's title follows the selection
		return len(was) == len(is) && len(without(is, was)) <= 1 && len(is) > 1 || slices.Equal(was, is)
	}
	return slices.Equal(was, is) && (from.place.takesText() && in.isText() || scrolled(from.view, v))
}

func (a *atlas) newWord(v *view) (first string) {
	if v.frame.Size != a.size {
		return ""
	}
	for _, word := range v.words {
		if !a.words[word] && len(a.words) < mostWords {
			a.words[word] = true
			first = word
		}
	}
	return first
}

// effect is what came of an input.
type effect struct {
	changed, discovered, ended, echoed bool
	// quit says that the program ended with 0.
	quit bool
	took time.Duration
}

// learn notes what an input did.
func (a *atlas) learn(from position, in input, e effect) {
	a.mu.Lock()
	defer a.mu.Unlock()
	count := func(n *int, so bool) {
		if so {
			*n++
		}
	}
	t := from.place.tallyOf(in)
	t.given++
	t.took += e.took
	count(&t.changed, e.changed)
	count(&t.discovered, e.discovered)
	count(&t.ended, e.ended)
	if e.quit && in.action == press && in != interrupt && from.place.quit == nil {
		from.place.quit = &in
	}
	count(&from.place.letters, in.isLetter())
	count(&from.place.echoes, e.echoed)
	from.state.tried[in.anywhere()] = true
	from.place.inputs++
	a.inputs++
}

func (p *place) tallyOf(in input) *tally {
	if p.tallies[in.anywhere()] == nil {
		p.tallies[in.anywhere()] = &tally{}
	}
	return p.tallies[in.anywhere()]
}

// takesText reports whether letters are typed here, and are not commands.
func (p *place) takesText() bool { return p.echoes > 0 && 2*p.echoes >= p.letters }

// bar keeps an input from being given in a place again.
func (a *atlas) bar(p *place, in input) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p.tallyOf(in).barred = true
}

// addWalk counts a walk, with the inputs that only took it to its starting point.
func (a *atlas) addWalk(replayed int, refused []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.starts++
	a.inputs += replayed
	a.refused = distinct(slices.Concat(a.refused, refused))
}

// find returns the shortest way to a screen of the map, and what it showed.
func (a *atlas) find(id string) (r route, v *view, name string, found bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := a.places[id]; p != nil && p.onMap {
		return p.route, p.view, p.name, true
	}
	return r, nil, "", false
}

func (a *atlas) describe(r *Report, c coverage) {
	a.mu.Lock()
	defer a.mu.Unlock()
	reached := map[*place][]string{}
	for id, cases := range c.cases {
		reached[a.places[id]] = append(reached[a.places[id]], cases...)
	}
	r.NotRun = c.notRun
	r.Inputs = a.inputs
	r.Starts = a.starts
	r.Refused = a.refused
	r.Live = a.live
	r.Screens = []Screen{}
	var add func(from *place)
	add = func(from *place) {
		for _, p := range a.order {
			if !p.onMap || p.from != from {
				continue
			}
			s := Screen{ID: p.id, Name: p.name, Steps: stepsOf(p.route.inputs), Inputs: p.inputs, Frame: p.view.frame}
			s.Cases = append([]string{}, slices.Compact(slices.Sorted(slices.Values(reached[p])))...)
			if from != nil {
				s.From = from.id
			}
			r.Screens = append(r.Screens, s)
			add(p)
		}
	}
	add(nil)
}
