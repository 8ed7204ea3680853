package explore

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// entry is an input that has led from one place to another.
type entry struct {
	from  *place
	state *state
	by    input
}

func (e entry) length() int { return len(e.from.route.inputs) + len(e.state.route.inputs) }

func (p *place) addEntry(e entry) {
	const most = 8
	if slices.Contains(p.entries, e) {
		return
	}
	p.entries = append(p.entries, e)
	slices.SortStableFunc(p.entries, func(a, b entry) int { return a.length() - b.length() })
	p.entries = p.entries[:min(len(p.entries), most)]
}

// shortcut returns a route that may lead to the place sooner than the one that is known, and that has not been tried.
// A walk wanders, so the first way to a screen is seldom a good one.
func (p *place) shortcut() (route, bool) {
	const mostTries = 6
	for i, e := range p.entries {
		ways := []route{e.from.route, e.state.route}
		if i == 0 && len(e.from.route.inputs) > 2 { // many keys work on every screen
			ways = slices.Insert(ways, 0, route{size: p.route.size})
		}
		for _, before := range ways {
			if !p.onMap || len(before.inputs)+1 >= len(p.route.inputs) || len(p.shortcuts) >= mostTries {
				continue
			}
			r := before.with(append(slices.Clip(before.inputs), e.by))
			if name := strings.Join(stepsOf(r.inputs), "\n"); r.size == p.route.size && !p.shortcuts[name] {
				p.shortcuts[name] = true
				return r, true
			}
		}
	}
	return route{}, false
}

// startingPoint picks a route to walk on from. It prefers screens that have had few inputs, and states that have
// seldom been picked. isShortcut says that it is a trial of a shortcut, after which a short walk will do.
func (a *atlas) startingPoint(random *rand.Rand, size screen.Size) (r route, isShortcut bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if size == a.size && random.IntN(3) > 0 {
		for _, p := range a.order {
			if r, found := p.shortcut(); found {
				return r, true
			}
		}
	}
	at := weighted(random, a.order, func(p *place) float64 {
		weight := 1 / math.Sqrt(float64(p.inputs+10))
		switch {
		case p.route.size != size || len(p.route.inputs) > longestRoute:
			return 0
		case !p.onMap:
			return weight / 10
		}
		return weight
	})
	if at < 0 {
		return route{size: size}, false
	}
	states := a.order[at].states
	at = weighted(random, states, func(s *state) float64 {
		if len(s.route.inputs) > longestRoute {
			return 0
		}
		return 1 / float64((1+s.picks)*(10+len(s.route.inputs)))
	})
	if at < 0 {
		return route{size: size}, false
	}
	states[at].picks++
	return states[at].route, false
}

// weighted picks an index in proportion to the weights, or returns -1 if they are all 0.
func weighted[T any](random *rand.Rand, items []T, weight func(T) float64) int {
	picked, sum := -1, 0.0
	for i, item := range items {
		w := weight(item)
		if sum += w; w > 0 && random.Float64()*sum < w {
			picked = i
		}
	}
	return picked
}
