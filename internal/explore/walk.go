package explore

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// suspectTime is how long a walk watches a stall before it hands it on as a possible hang.
const suspectTime = 2 * time.Second

// walk is a visit on which the inputs are chosen.
type walk struct {
	*visit
	e      *Exploration
	random *rand.Rand
	here   position
	// barren counts the inputs since one led to something new.
	barren int
	// silent counts the inputs since the program answered one.
	silent    int
	clickedAt time.Time
	// over says that the program has ended, or can no longer be followed.
	over bool
}

// walk goes to a state that deserves more inputs, and gives them. It stops early if a replay is waiting.
func (e *Exploration) walk(ctx context.Context, v *visit, random *rand.Rand, wanted func() bool) {
	const mostBarren, mostInputs, afterShortcut = 60, 150, 20
	w := &walk{visit: v, e: e, random: random}
	start, isShortcut := e.atlas.startingPoint(random, v.route.size)
	w.awaitFirstFrame(ctx)
	replayed := w.travel(ctx, start.inputs)
	defer func() { e.atlas.addWalk(replayed, v.outcome().refused) }()
	if w.over || w.inChild {
		return
	}
	w.here = e.atlas.arrive(read(w.HideSecretsOn(w.frame())), v.route.with(v.route.inputs), position{})
	limit := len(start.inputs) + mostInputs
	if isShortcut {
		limit = len(start.inputs) + afterShortcut
	}
	for !w.over && w.barren < mostBarren && len(v.route.inputs) < limit {
		if e.walking.Err() != nil || wanted() {
			return
		}
		w.move(ctx)
		w.checkSilence(ctx)
	}
	if !w.over && !isShortcut && random.IntN(4) == 0 {
		w.follow(ctx, w.rest(ctx, random.IntN(3) == 0))
	}
	if in, known := e.atlas.wayOut(random, w.here.place); known && !w.over {
		w.step(ctx, in)
	}
}

// awaitFirstFrame waits a moment for a program that reads the terminal before it has drawn.
func (w *walk) awaitFirstFrame(ctx context.Context) {
	const longest = 200 * time.Millisecond
	timeUp := time.After(longest)
	for changed := w.Device.Changed(); !w.over && w.frame().String() == ""; {
		select {
		case <-changed:
			changed = w.Device.Changed()
			w.follow(ctx, w.await(ctx, answerTime))
		case <-timeUp:
			return
		}
	}
}

// travel replays a route, and returns how many of its inputs were given.
func (w *walk) travel(ctx context.Context, inputs []input) int {
	for i, in := range inputs {
		if w.over {
			return i
		}
		give := w.give
		if i == len(inputs)-1 {
			give = w.giveAndSee
		}
		w.follow(ctx, give(ctx, in))
	}
	return len(inputs)
}

// move gives an input, and sometimes goes on in a way that single inputs would seldom do by chance.
func (w *walk) move(ctx context.Context) {
	const doubleClickTime = 550 * time.Millisecond
	in, possible := w.e.atlas.choose(w.random, situation{
		position: w.here, byLine: w.Device.Line().Canonical, mayClick: time.Since(w.clickedAt) > doubleClickTime,
	})
	if !possible {
		w.over = true
		return
	}
	from := w.here
	changed := w.step(ctx, in)
	switch chance := w.random.IntN(100); {
	case w.over || !changed || in.clicks() || in.action == resize:
	case in.action == typeText || in.action == paste:
		if chance < 70 && !strings.HasSuffix(in.text, "\n") {
			w.step(ctx, enter)
		}
	case chance < 15 && w.here.place == from.place:
		w.repeat(ctx, []input{in})
	case chance >= 85:
		w.repeat(ctx, w.lastRound())
	}
	if in.clicks() {
		w.clickedAt = time.Now()
	}
}

// lastRound returns the last few inputs, if they may be one round of something such as adding an item.
func (w *walk) lastRound() []input {
	inputs := w.route.inputs
	round := inputs[max(len(inputs)-2-w.random.IntN(3), 0):]
	if slices.ContainsFunc(round, func(in input) bool { return in.clicks() || in.action == resize }) {
		return nil
	}
	return slices.Clone(round)
}

// repeat gives some inputs again and again, until that changes nothing twice. So it goes past the end of a list.
func (w *walk) repeat(ctx context.Context, round []input) {
	const mostInputs, longest = 40, time.Second
	began := time.Now()
	for given, still := 0, 0; len(round) > 0 && given < mostInputs && still < 2 && time.Since(began) < longest; {
		before := w.frame()
		for _, in := range round {
			if w.step(ctx, in); w.over {
				return
			}
			given++
		}
		if w.frame().SameCells(before) {
			still++
		}
	}
}

// step gives one input and learns from it. It reports whether the screen changed.
func (w *walk) step(ctx context.Context, in input) (changed bool) {
	from, began := w.here, time.Now()
	wrote := w.written()
	s := w.giveAndSee(ctx, in)
	w.follow(ctx, s)
	w.leaveChild(ctx)
	w.silent++
	if w.written() != wrote || in.action != resize && !w.frame().SameCells(w.before) {
		w.silent = 0
	}
	did := effect{ended: s == ended, took: time.Since(began)}
	did.quit = did.ended && w.Session.Observe().Exit.Code == 0
	did.changed = did.ended || !w.frame().SameCells(w.before)
	w.barren++
	if !w.over && did.changed {
		v := read(w.HideSecretsOn(w.frame()))
		w.here = w.e.atlas.arrive(v, w.route.with(w.route.inputs), from)
		did.echoed = in.isLetter() && echoes(from.view, v, rune(in.key.Code))
		if did.discovered = w.here.isNew; did.discovered {
			w.barren = 0
		}
	}
	w.e.atlas.learn(from, in, did)
	return did.changed
}

// echoes reports whether a letter has been added to a line, and the line is otherwise as it was.
func echoes(before, after *view, letter rune) bool {
	was, is := before.frame.Lines(), after.frame.Lines()
	squeeze := strings.NewReplacer(" ", "", string(letter), "").Replace
	for row := range min(len(was), len(is)) {
		added := strings.Count(is[row], string(letter)) == strings.Count(was[row], string(letter))+1
		atCursor := after.frame.Cursor.Row == row && after.frame.Cursor.Col == before.frame.Cursor.Col+1
		if added && (atCursor || squeeze(was[row]) == squeeze(is[row])) {
			return true
		}
	}
	return false
}

// follow deals with a program that has not simply answered.
func (w *walk) follow(ctx context.Context, s status) {
	var o outcome
	switch s {
	case answered:
		return
	case ended:
		o = w.ending()
	case stalled:
		var resumed bool
		if o, resumed = w.watchStall(ctx, w.e.patience(suspectTime)); resumed {
			return
		}
		if w.here.place != nil {
			w.e.atlas.bar(w.here.place, w.route.last())
		}
	case misfit:
	}
	w.over = true
	if ctx.Err() == nil {
		w.e.suspect(o)
	}
}

// waysOutOfChild quit the usual pagers, editors and shells.
var waysOutOfChild = []input{typing("\x1b:q!\n"), pressing("q"), pressing("ctrl+x"), typing("\x15exit\n")}

// leaveChild gets back from a child, whose screens and faults are not the program's.
func (w *walk) leaveChild(ctx context.Context) {
	for _, in := range waysOutOfChild {
		if !w.over && w.inChild {
			w.follow(ctx, w.giveAndSee(ctx, in))
		}
	}
	w.over = w.over || w.inChild
}
