package explore

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// option is an input, with how likely it is to matter before anything is known of it.
type option struct {
	input
	prior float64
	// hinted says that the screen tells of it.
	hinted bool
}

func optionsOf(prior float64, inputs []input) (all []option) {
	for _, in := range inputs {
		all = append(all, option{input: in, prior: prior})
	}
	return all
}

func eachCharacter(characters string) (all []input) {
	for _, r := range characters {
		all = append(all, input{key: key.Typing(r)})
	}
	return all
}

var (
	namedKeys = slices.Concat(
		optionsOf(4, pressingEach("enter down")),
		optionsOf(2, pressingEach("up left right tab esc space")),
		optionsOf(1, pressingEach("pagedown pageup home end backspace delete shift+tab f1")),
		optionsOf(0.3, pressingEach("f2 f3 f4 f5 f6 f7 f8 f9 f10 insert")),
		// The keys that stop the program or its output are left out.
		optionsOf(0.25, pressingEach("ctrl+a ctrl+b ctrl+c ctrl+d ctrl+e ctrl+f ctrl+g ctrl+k ctrl+l "+
			"ctrl+n ctrl+o ctrl+p ctrl+r ctrl+t ctrl+u ctrl+w ctrl+x ctrl+y")),
	)
	characterKeys = slices.Concat(
		optionsOf(2, eachCharacter("?/qjk")),
		optionsOf(0.8, eachCharacter("abcdefghilmnoprstuvwxyz:G")),
		optionsOf(0.3, eachCharacter("ABCDEFHIJKLMNOPQRSTUVWXYZ0123456789+-<>[].,=*!#@~é漢")),
	)
	// texts are typed into fields, the plainest first.
	texts = []string{
		marker, "1", marker + " " + marker + marker, "0", "-1", "2", "99", "1.5", "99999999999999999999", " ",
		"漢字🙂", "e\u0301ß", `%s{}\'"[(*`, "../" + marker, marker + ":" + marker + "=,",
		strings.Repeat(marker, 70),
	}
	pastes = []string{marker + "\n" + marker, "漢字🙂\t" + marker, strings.Repeat(marker+" ", 300)}
	// sizes go from the mildest to the most extreme.
	sizes = []screen.Size{
		{Cols: 200, Rows: 60}, {Cols: 60, Rows: 16}, {Cols: 40, Rows: 10}, {Cols: 20, Rows: 24}, {Cols: 80, Rows: 4},
		{Cols: 20, Rows: 5}, {Cols: 4, Rows: 24}, {Cols: 80, Rows: 1}, {Cols: 8, Rows: 3}, {Cols: 2, Rows: 1},
	}
	never = pressingEach(`ctrl+z ctrl+\`)
)

func (in input) isLetter() bool {
	return in.action == press && in.key.Mods == 0 && 'a' <= in.key.Code && in.key.Code <= 'z'
}

func (in input) isText() bool { return in.isCharacter() || in.action == typeText || in.action == paste }

func (in input) isCharacter() bool {
	return in.action == press && in.key.Mods&^key.Shift == 0 && key.Space < in.key.Code && in.key.Code < key.Up &&
		in.key.Code != key.Backspace
}

// situation is what decides which inputs make sense.
type situation struct {
	position
	// byLine says that the terminal is in line mode.
	byLine bool
	// mayClick says that a click would not have to wait for the last one to be forgotten.
	mayClick bool
}

// choose picks the next input. It reports false if every input is barred.
func (a *atlas) choose(random *rand.Rand, s situation) (input, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	options := a.windowOptions(s)
	if s.byLine {
		options = append(options, lineOptions(s)...)
	} else {
		options = slices.Concat(options, a.keyOptions(s), textOptions(s), mouseOptions(random, s))
	}
	at := weighted(random, options, s.weigh)
	if at < 0 {
		return input{}, false
	}
	return options[at].input, true
}

// weigh prefers what has not been tried, and then what has led somewhere.
func (s situation) weigh(o option) float64 {
	const untried, untriedHere, slow = 4, 3, 100 * time.Millisecond
	t := s.place.tallies[o.anywhere()]
	switch {
	case slices.Contains(never, o.input) || t != nil && t.barred:
		return 0
	case t == nil || t.given == 0:
		return o.prior * untried
	}
	given := float64(t.given)
	weight := o.prior * (float64(t.changed) + 3*float64(t.discovered) + 0.1) / (given + 1)
	if o.hinted {
		weight = max(weight, o.prior/5)
	}
	if o.hinted && o.action == press && !s.state.tried[o.input] { // what it does may depend on the state
		weight = max(weight, o.prior)
	}
	if 2*t.ended > t.given { // a walk ends with one of these anyway
		weight /= 30
	}
	if !s.state.tried[o.anywhere()] {
		weight *= untriedHere
	}
	return weight / (1 + float64(t.took)/given/float64(slow))
}

func (a *atlas) keyOptions(s situation) []option {
	options := slices.Concat(namedKeys, characterKeys)
	for i, o := range options {
		if a.hinted[o.key] {
			options[i].prior = max(o.prior, 2)
		}
	}
	var others []key.Key
	for k := range a.hinted {
		if !slices.ContainsFunc(options, func(o option) bool { return o.key == k }) {
			others = append(others, k)
		}
	}
	slices.SortFunc(others, func(a, b key.Key) int { return strings.Compare(a.String(), b.String()) })
	for _, k := range others {
		options = append(options, option{input: input{key: k}, prior: 1})
	}
	for i, o := range options {
		if slices.ContainsFunc(s.view.hints, func(h hint) bool { return h.key == o.key }) {
			options[i].prior = max(o.prior, 8/float64(1+len(s.view.hints)/12))
			options[i].hinted = true
		}
		if o.isCharacter() && s.place.takesText() {
			options[i].prior /= 100
		}
	}
	return options
}

func textOptions(s situation) (options []option) {
	if s.place.takesText() {
		for _, text := range texts {
			options = append(options, option{input: typing(text), prior: 1.5})
		}
		options[len(options)-1].prior = 0.3
	}
	if s.place.takesText() || s.view.frame.Modes.Has(screen.BracketedPaste) {
		for _, text := range pastes {
			options = append(options, option{input: input{action: paste, text: text}, prior: 0.3})
		}
	}
	return options
}

// lineOptions are whole lines. A menu in line mode has its choices among the hints and the words of its screen.
func lineOptions(s situation) []option {
	const mostWords = 30
	options := []option{{input: enter, prior: 2}, {input: interrupt, prior: 0.3}}
	add := func(text string, prior float64) {
		options = append(options, option{input: typing(text + "\n"), prior: prior})
	}
	for _, text := range slices.Concat(texts, strings.Fields("y n q h ? help quit 3 4 5")) {
		add(text, 1)
	}
	for _, character := range "abcdefgijklmoprstuvwxz6789" {
		add(string(character), 0.2)
	}
	for _, h := range s.view.hints {
		if (input{key: h.key}).isCharacter() {
			add(h.key.String(), 3)
		}
	}
	for _, word := range s.view.words[max(len(s.view.words)-mostWords, 0):] {
		add(strings.ToLower(word), 0.3)
		add(strings.ToLower(word)+" "+marker, 0.1)
		add(strings.ToLower(word)+" 1", 0.1)
	}
	return options
}

func (a *atlas) windowOptions(s situation) (options []option) {
	if s.view.frame.Size != a.size {
		options = append(options, option{input: input{action: resize, size: a.size}, prior: 40, hinted: true})
	}
	for _, size := range sizes {
		if size != s.view.frame.Size {
			options = append(options, option{input: input{action: resize, size: size}, prior: 0.15})
		}
	}
	return options
}

func mouseOptions(random *rand.Rand, s situation) (options []option) {
	f := s.view.frame
	if !f.Modes.Has(screen.MouseTracking) {
		return nil
	}
	at := screen.Point{Row: random.IntN(f.Size.Rows), Col: random.IntN(f.Size.Cols)}
	if spots := s.view.spots; len(spots) > 0 && random.IntN(2) == 0 {
		at = spots[random.IntN(len(spots))]
	}
	add := func(a action, prior float64) {
		// Where one lands matters more than what the others have done, so it counts as hinted.
		options = append(options, option{input: input{action: a, at: at}, prior: prior, hinted: true})
	}
	if s.mayClick {
		add(click, 15)
		add(doubleClick, 4)
		add(rightClick, 2)
	}
	if !f.Modes.Has(screen.MousePress) {
		add(wheelUp, 1)
		add(wheelDown, 1)
	}
	return options
}

// wayOut returns an input that has ended the program from a place, if there is one.
func (a *atlas) wayOut(random *rand.Rand, p *place) (input, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var ways []input
	for in, t := range p.tallies {
		if in.action <= typeText && 2*t.ended > t.given && !t.barred {
			ways = append(ways, in)
		}
	}
	if len(ways) == 0 {
		return input{}, false
	}
	slices.SortFunc(ways, func(a, b input) int { return strings.Compare(a.String(), b.String()) })
	return ways[random.IntN(len(ways))], true
}
