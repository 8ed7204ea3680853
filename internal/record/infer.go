package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/ptydriver/screen"
)

// condition is a guess, and how telling it is.
type condition struct {
	draft.Guess
	score int
}

// The kinds of guess, from the least telling. Within a kind, a few hundred points order them.
const (
	cursorMoved = iota * 1000
	textGone
	restyled
	textBack
	lineAgain
	newText
	selectionMoved
	focusMoved
)

// restless reports whether any cell kept changing with no input.
func (s *scene) restless(p pick.Phrase) bool {
	return slices.ContainsFunc(p.Cells, func(at screen.Point) bool { return s.changes[at].times > 2 })
}

// read finds what a condition can rely on in a scene.
func (s *script) read(in *scene) *pick.Screen {
	if s.screens[in] == nil {
		s.screens[in] = pick.Read(in.Frame, slices.Concat(s.secrets, s.tape.particulars), func(word pick.Phrase) bool {
			return strings.ContainsFunc(word.Text, unicode.IsDigit) && in.restless(word) ||
				s.live && reading.MatchString(word.Text) ||
				len(s.secrets) > 0 && strings.ContainsFunc(word.Text, isMask) ||
				slices.ContainsFunc(s.secrets, func(secret string) bool { return sharesPiece(word.Text, secret) })
		})
	}
	return s.screens[in]
}

// sharesPiece reports whether a word shows some of a secret, as one that is cut short or partly starred does.
func sharesPiece(word, secret string) bool {
	const piece = 4
	for i := 0; i+piece <= len(secret); i++ {
		if strings.Contains(word, secret[i:i+piece]) {
			return true
		}
	}
	return false
}

func shows(f *screen.Frame, text string) int { return len(f.Find(text, screen.Rect{})) }

// wordAt returns the phrase on a cell, if that names the place.
func (s *script) wordAt(in *scene, at screen.Point) string {
	for _, p := range s.read(in).Phrases {
		if slices.Contains(p.Cells, at) && shows(in.Frame, p.Text) == 1 {
			return p.Text
		}
	}
	return ""
}

// deadline gives what was slow to come three times as long. It returns no key for what was quick.
func deadline(took time.Duration) []string {
	if took*3 <= cases.DefaultTimeout {
		return nil
	}
	return []string{fmt.Sprintf("timeout: %.0fs", (took * 3).Seconds())}
}

// gained says how a cell's style has come to stand out, as a condition's key.
func gained(was, is screen.Style) string {
	switch attrs := is.Attrs &^ was.Attrs; {
	case attrs&screen.Inverse != 0:
		return "inverse: true"
	case attrs&screen.Bold != 0:
		return "bold: true"
	case attrs&screen.Underline != 0:
		return "underline: true"
	case is.BG != was.BG && is.BG != 0:
		return "bg: " + spelling.Scalar(is.BG.String())
	case is.FG != was.FG && is.FG != 0:
		return "fg: " + spelling.Scalar(is.FG.String())
	}
	return ""
}

// effect compares the screens before and after a move.
type effect struct {
	*script
	move
	was, is *pick.Screen
	// ended says that the program then exited.
	ended bool
	found []condition
}

// checks returns the steps that check what a move did. The first has the guesses, the most telling first. Others
// follow where text that was typed earlier has turned up in a pane.
func (s *script) checks(m move, ended bool) (steps []draft.Step) {
	e := &effect{script: s, move: m, was: s.read(m.before), is: s.read(m.after), ended: ended}
	e.findText()
	if len(m.takes) > 0 && m.takes[0].Kind < Check && !ended {
		e.findStructure()
		e.findAbsences()
	}
	slices.SortStableFunc(e.found, func(a, b condition) int { return cmp.Compare(b.score, a.score) })
	var guesses []draft.Guess
	for _, c := range e.found {
		guesses = append(guesses, c.Guess)
	}
	steps = e.typedTextInPanes()
	if len(steps) > 0 {
		steps[0].Guesses = append(steps[0].Guesses, guesses...)
	} else if len(guesses) > 0 {
		steps = []draft.Step{{Guesses: guesses}}
	}
	for _, p := range e.is.Phrases {
		s.seen[p.Text] = true
	}
	return steps
}

// guess writes a condition about a phrase, with a deadline that suits how long the phrase took to come.
func (e *effect) guess(p pick.Phrase, in pick.Pane, keys ...string) draft.Guess {
	written := pick.Condition(in, e.spell, append(keys, deadline(e.took(p))...)...)
	return draft.Guess{Written: written, Text: p.Text, Cells: p.Cells}
}

func (e *effect) add(kind int, p pick.Phrase, in pick.Pane, keys ...string) {
	e.found = append(e.found, condition{e.guess(p, in, keys...), kind + e.merit(p)})
}

func (e *effect) took(p pick.Phrase) (took time.Duration) {
	for _, at := range p.Cells {
		took = max(took, e.after.changes[at].last)
	}
	return took
}

// merit orders the phrases of one kind of guess.
func (e *effect) merit(p pick.Phrase) int {
	const late, longEnough = 100 * time.Millisecond, 20
	typed := strings.TrimSpace(e.typed)
	merit := 100 + min(len(p.Cells), longEnough)
	for bonus, earned := range map[int]bool{
		40:   e.took(p) > late, // the answer, where what came first was "Loading"
		30:   typed != "" && strings.Contains(p.Text, typed),
		10:   p.Cells[0].Row == e.is.Cursor.Row && !e.is.Modes.Has(screen.CursorHidden),
		-100: e.after.restless(p),
	} {
		if earned {
			merit += bonus
		}
	}
	return merit
}

// findText looks for text that is new on the screen or in its pane, and for text that has come to stand out.
func (e *effect) findText() {
	leftAltScreen := e.ended && e.was.Modes.Has(screen.AltScreen) && !e.is.Modes.Has(screen.AltScreen)
	for _, p := range e.is.Phrases {
		pane, _ := e.is.PaneAt(p.Cells[0])
		text := e.is.Exactly(p, e.spell)
		if leftAltScreen && shows(e.was.Frame, p.Text) > 0 {
			e.add(newText, p, pane, text, "mode: {alt_screen: false}")
		} else if kind, isNew := e.novelty(p, pane); isNew {
			e.add(kind, p, pane, text)
		} else if style := e.styleGained(p); style != "" {
			e.add(restyled, p, pane, text, style)
		} else {
			e.findLine(p)
		}
	}
}

// findLine looks for a whole line that is new although its text is not, or that is there once more.
func (e *effect) findLine(p pick.Phrase) {
	line := e.is.Rows[p.Cells[0].Row].String()
	count := func(f *screen.Frame) (n int) {
		for _, row := range f.Rows {
			if len(row.Cells) > 0 && !row.Cells[0].Echo && row.String() == line {
				n++
			}
		}
		return n
	}
	if line != p.Text {
		return
	}
	was, is := count(e.beforeEnter()), count(e.is.Frame)
	pattern := "regex: " + e.spell(pick.WholeLine(line))
	if was == 0 {
		e.add(newText, p, pick.Pane{}, pattern)
	} else if is > was {
		e.add(lineAgain, p, pick.Pane{}, pattern, fmt.Sprint("count: ", is))
	}
}

// beforeEnter returns the screen before the move, or if that entered a line, the screen with the line typed.
func (e *effect) beforeEnter() *screen.Frame {
	if strings.HasSuffix(e.typed, "\n") && len(e.takes) > 1 {
		return e.takes[len(e.takes)-2].after.Frame
	}
	return e.was.Frame
}

func (e *effect) novelty(p pick.Phrase, in pick.Pane) (kind int, isNew bool) {
	var before pick.Pane
	if earlier, ok := e.was.Named(in.Name); ok && in.Name != "" {
		before = earlier
	}
	switch {
	case e.was.Count(p.Text, before) > 0:
		return 0, false
	case e.beforeEnter() != e.was.Frame && shows(e.beforeEnter(), p.Text) > 0:
		return 0, false // it is only the line that was typed
	case e.seen[p.Text]:
		return textBack, true // a dialog may only have uncovered it
	}
	return newText, true
}

func (e *effect) styleGained(p pick.Phrase) string {
	styleAt := func(at screen.Point) string { return gained(e.was.At(at).Style, e.is.At(at).Style) }
	style := styleAt(p.Cells[0])
	for _, at := range p.Cells {
		if e.was.At(at).Text != e.is.At(at).Text || styleAt(at) != style {
			return ""
		}
	}
	return style
}

// findStructure looks for a pane that has gained the focus, and for a selection that has changed.
func (e *effect) findStructure() {
	for _, pane := range e.is.Lists() {
		before, wasThere := e.was.Named(pane.Name)
		if pane.Name != "" && e.is.Focused(pane) && (!wasThere || !e.was.Focused(before)) {
			score := focusMoved
			if !wasThere && e.seenPanes[pane.Name] {
				score = restyled // a dialog has closed, which it also does when it is cancelled
			}
			e.found = append(e.found, condition{e.guess(pick.Phrase{}, pane, "focused: true"), score})
		}
		e.seenPanes[pane.Name] = true
		if !wasThere {
			continue
		}
		selected, err := before.Selection()
		for _, p := range e.is.Selected(pane) {
			hasIt := func(line string) bool { return strings.Contains(line, p.Text) }
			if err == nil && !slices.ContainsFunc(selected, hasIt) {
				e.add(selectionMoved, p, pane, "selected: "+e.spell(p.Text))
			}
		}
	}
	for _, pane := range e.was.Panes {
		e.seenPanes[pane.Name] = true
	}
}

// findAbsences looks for text that has gone, and for a cursor that has moved.
func (e *effect) findAbsences() {
	if e.takes[0].line.Canonical {
		return
	}
	for _, p := range e.was.Phrases {
		if shows(e.is.Frame, p.Text) == 0 && !e.before.restless(p) {
			guess := draft.Guess{Written: "{absent: " + e.spell(p.Text) + "}", Cells: p.Cells}
			e.found = append(e.found, condition{guess, textGone + len(p.Cells)})
		}
	}
	if at := e.is.Cursor; at != e.was.Cursor && !e.is.Modes.Has(screen.CursorHidden) && e.typed == "" {
		guess := draft.Guess{Written: fmt.Sprintf("{cursor: {row: %d, col: %d}}", at.Row+1, at.Col+1)}
		e.found = append(e.found, condition{guess, cursorMoved})
	}
}

// typedTextInPanes returns a check for each pane that the last typed text has newly reached. Such text is what
// the person was there to make, and one pane may only be a log of the attempt.
func (e *effect) typedTextInPanes() (steps []draft.Step) {
	const shortest, longest, most = 3, 40, 3
	text := strings.TrimSpace(e.lastTyped)
	if len(text) < shortest || len(text) > longest || e.ended || e.typed != "" && !strings.HasSuffix(e.typed, "\n") {
		return nil
	}
	for _, pane := range e.is.Panes {
		matches := e.is.Find(text, pane.Inside)
		before, wasThere := e.was.Named(pane.Name)
		if len(matches) == 0 || e.reached[pane.Name] || wasThere && e.was.Count(text, before) > 0 {
			continue
		}
		if innermost, _ := e.is.PaneAt(matches[0].Cells[0]); innermost.Pane == pane.Pane && len(steps) < most {
			e.reached[pane.Name] = true
			guess := e.guess(pick.Phrase{Text: text, Cells: matches[0].Cells}, pane, "text: "+e.spell(text))
			steps = append(steps, draft.Step{Guesses: []draft.Guess{guess}})
		}
	}
	return steps
}
