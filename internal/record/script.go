package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/ptydriver/screen"
)

// script is a tape in the terms of a case.
type script struct {
	tape  *tape
	steps []draft.Step
	// secrets are in the order of their names.
	secrets   []string
	snapshots []string

	// live says that the screen shows data that changes by itself.
	live    bool
	screens map[*scene]*pick.Screen
	// seen and seenPanes have the phrases and the panes of the moves so far.
	seen, seenPanes map[string]bool
	// lastTyped is the latest text that is no secret, and reached has the panes that have shown it since.
	lastTyped string
	reached   map[string]bool
}

func secretName(i int) string {
	if i == 0 {
		return "PASSWORD"
	}
	return fmt.Sprint("PASSWORD_", i+1)
}

// spell writes text for a case file, with the name of any secret in place of its value.
func (s *script) spell(text string) string {
	order := slices.SortedFunc(slices.Values(s.secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range order {
		pairs = append(pairs, draft.Escape(secret), "${{ secrets."+secretName(slices.Index(s.secrets, secret))+" }}")
	}
	return spelling.Scalar(strings.NewReplacer(pairs...).Replace(draft.Escape(text)))
}

// move is the takes that make one step.
type move struct {
	takes []take
	// typed is set if they are text.
	typed         string
	before, after *scene
}

func scriptOf(t *tape) *script {
	s := &script{tape: t, screens: map[*scene]*pick.Screen{}, seen: map[string]bool{}, seenPanes: map[string]bool{}}
	s.live = t.showsLiveData()
	t.markHidden()
	moves := s.moves()
	s.guess(move{before: newScene(screen.NewFrame(t.opening.Size)), after: t.opening}, moves)
	for i, m := range moves {
		s.steps = append(s.steps, draft.Step{Written: s.write(m)})
		if text := cmp.Or(m.typed, m.pasted()); text != "" && !m.takes[0].hidden() {
			s.lastTyped = text
			s.reached = map[string]bool{}
		}
		s.guess(m, moves[i+1:])
	}
	if t.exit != nil {
		keys := append([]string{"exit: " + t.exit.String()}, deadline(t.exitAfter)...)
		s.steps = append(s.steps, draft.Step{Written: "expect: " + pick.Condition(pick.Pane{}, s.spell, keys...)})
	}
	return s
}

// guess adds a condition for what a move changed, unless the person's own check comes next.
func (s *script) guess(m move, rest []move) {
	if len(rest) > 0 && (rest[0].takes[0].Kind == Check || rest[0].takes[0].Kind == Match) {
		return
	}
	s.steps = append(s.steps, s.checks(m, len(rest) == 0 && s.tape.exit != nil)...)
}

func (m move) pasted() string {
	if m.takes[0].Kind != Paste {
		return ""
	}
	return m.takes[0].Text
}

func (s *script) moves() (moves []move) {
	before := s.tape.opening
	for rest := s.tape.takes; len(rest) > 0; {
		n, typed := typing(before, rest)
		if n > 0 && rest[0].hidden() {
			if secret := strings.TrimSuffix(typed, "\n"); secret != "" && !slices.Contains(s.secrets, secret) {
				s.secrets = append(s.secrets, secret)
			}
		}
		if n == 0 { // a key goes with the next if it is the same, or if it showed nothing
			for n = 1; n < len(rest) && rest[0].Kind == Press && rest[n].Kind == Press; n++ {
				after := rest[n-1].after
				cursorMoved := after.Cursor != before.Cursor && !after.Modes.Has(screen.CursorHidden)
				showed := cursorMoved || !after.SameCells(before.Frame)
				if more, _ := typing(after, rest[n:]); more > 0 || rest[n].Key != rest[n-1].Key && showed {
					break
				}
			}
			n = max(n, gesture(rest))
			moves = append(moves, move{rest[:n], "", before, rest[n-1].after})
		} else if typed != "" {
			moves = append(moves, move{rest[:n], typed, before, rest[n-1].after})
		}
		before, rest = rest[n-1].after, rest[n:]
	}
	return moves
}

// gesture returns how many takes at the start are one double or triple click, or one pull at the window's edge.
// Separate steps would be replayed as separate clicks.
func gesture(takes []take) (n int) {
	const longestGap = 400 * time.Millisecond
	first := takes[0]
	if first.Kind != Click && first.Kind != Resize {
		return 0
	}
	for n = 1; n < len(takes) && takes[n].Kind == first.Kind && takes[n].At == first.At; n++ {
		if takes[n].after.began.Sub(takes[n-1].after.began) > longestGap {
			break
		}
	}
	return n
}

// character returns what a key types, or "".
func character(k key.Key) string {
	switch {
	case k.Mods&^key.Shift != 0 || k.Code >= key.Up || !unicode.IsGraphic(rune(k.Code)):
		return ""
	case k.Mods != 0:
		return string(unicode.ToUpper(rune(k.Code)))
	}
	return string(rune(k.Code))
}

// typing returns how many takes at the start are the typing of a line, and its text as corrected.
// Outside line mode a letter may be a command, so text begins with one that is drawn as typed.
func typing(before *scene, takes []take) (n int, text string) {
	if takes[0].masked {
		for n < len(takes) && takes[n].masked {
			n++
		}
		return n, fieldText(takes[:n])
	}
	plain := func(code key.Code) key.Key { return key.Key{Code: code} }
	for ; n < len(takes) && takes[n].hidden() == takes[0].hidden(); before, n = takes[n].after, n+1 {
		t, runes := takes[n], []rune(text)
		switch char := character(t.Key); {
		case t.Kind == Paste && t.hidden():
			if text += strings.ReplaceAll(t.Text, "\r", "\n"); strings.HasSuffix(text, "\n") {
				return n + 1, text
			}
		case t.Kind != Press:
			return n, text
		case char != "" && (n > 0 || t.line.Canonical || drawn(char, before, t.after)):
			text += char
		case t.Key == plain(key.Enter) && n > 0 && (t.line.Canonical || !answered(takes[:n])):
			return n + 1, text + "\n"
		case t.Key == plain(key.Backspace) && len(runes) > 0 && (t.line.Canonical || len(runes) > 1):
			text = string(runes[:len(runes)-1])
		case t.Key == key.Key{Code: 'u', Mods: key.Ctrl} && t.line.Canonical && n > 0:
			text = ""
		default:
			return n, text
		}
	}
	return n, text
}

// answered reports whether typing changed more than its own row, as it does in a list that it filters.
func answered(takes []take) bool {
	rows := map[int]bool{}
	for _, t := range takes {
		for at := range t.after.changes {
			rows[at.Row] = true
		}
	}
	return len(rows) > 1
}

// drawn reports whether a character has appeared before the cursor, be that the terminal's or a painted one.
func drawn(char string, before, after *scene) bool {
	for at := range after.changes {
		next := screen.Point{Row: at.Row, Col: at.Col + screen.RuneWidth([]rune(char)[0])}
		painted := after.At(next).Style.Attrs&^after.At(at).Style.Attrs&screen.Inverse != 0
		if after.At(at).Text == char && before.At(at).Text != char && (after.Cursor == next || painted) {
			return true
		}
	}
	return false
}

func (s *script) clickOf(m move, cell string) string {
	text := s.wordAt(m.before, m.takes[0].At)
	target := cell
	if text != "" {
		target = "text: " + s.spell(text)
	}
	switch {
	case len(m.takes) > 1:
		return fmt.Sprintf("{%s, times: %d}", target, len(m.takes))
	case text != "":
		return s.spell(text)
	}
	return "{" + target + "}"
}

// target names a cell by its text, if a step would then point at that very cell.
func (s *script) target(in *scene, at screen.Point) string {
	if text := s.wordAt(in, at); text != "" {
		if cells := in.Find(text, screen.Rect{})[0].Cells; cells[len(cells)/2] == at {
			return s.spell(text)
		}
	}
	return fmt.Sprintf("{at: {row: %d, col: %d}}", at.Row+1, at.Col+1)
}

// patternOf gives a pattern that was slow to match a deadline of its own.
func (s *script) patternOf(m move) string {
	var took time.Duration
	for _, c := range m.before.changes {
		took = max(took, c.last)
	}
	keys := append([]string{"regex: " + s.spell(m.takes[0].Text)}, deadline(took)...)
	return pick.Condition(pick.Pane{}, s.spell, keys...)
}

func (s *script) write(m move) string {
	first := m.takes[0]
	cell := fmt.Sprintf("at: {row: %d, col: %d}", first.At.Row+1, first.At.Col+1)
	switch {
	case m.typed != "":
		return "type: " + s.spell(m.typed)
	case first.Kind == Paste:
		return "paste: " + s.spell(first.Text)
	case first.Kind == Click:
		return "click: " + s.clickOf(m, cell)
	case first.Kind == ScrollUp:
		return "scroll: {direction: up, " + cell + "}"
	case first.Kind == ScrollDown:
		return "scroll: {direction: down, " + cell + "}"
	case first.Kind == Drag:
		return fmt.Sprintf("drag: {from: %s, to: %s}", s.target(m.before, first.At), s.target(m.before, first.To))
	case first.Kind == Resize:
		return "resize: " + m.takes[len(m.takes)-1].Size.String()
	case first.Kind == Match:
		return "expect: " + s.patternOf(m)
	case first.Kind == Check:
		return "expect: " + s.spell(first.Text)
	case first.Kind == Snapshot:
		stem := cmp.Or(NameOf(first.Text), "screen")
		name := stem
		for n := 2; slices.Contains(s.snapshots, name); n++ {
			name = fmt.Sprint(stem, "-", n)
		}
		s.snapshots = append(s.snapshots, name)
		return "snapshot: " + spelling.Scalar(name)
	}
	var keys []key.Key
	for _, t := range m.takes {
		keys = append(keys, t.Key)
	}
	return pressOf(keys)
}

// StepsOf writes keys as steps. Several characters in a row are text.
func StepsOf(keys []key.Key, spell func(string) string) (steps []string) {
	for len(keys) > 0 {
		text, n := "", 0
		for ; n < len(keys) && character(keys[n]) != ""; n++ {
			text += character(keys[n])
		}
		if n > 1 {
			steps = append(steps, "type: "+spell(text))
		} else {
			for n = 1; n < len(keys) && keys[n] == keys[0]; {
				n++
			}
			steps = append(steps, pressOf(keys[:n]))
		}
		keys = keys[n:]
	}
	return steps
}

func pressOf(pressed []key.Key) string {
	const mostListed = 3
	var keys []string
	for _, k := range pressed {
		keys = append(keys, k.String())
	}
	if len(keys) == 1 {
		return "press: " + draft.Literal(keys[0])
	}
	if len(keys) > mostListed && len(slices.Compact(slices.Clone(keys))) == 1 {
		return fmt.Sprintf("press: {key: %s, times: %d}", draft.Literal(keys[0]), len(keys))
	}
	return "press: " + list(keys...)
}
