package ptydriver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// explain fills in what was expected, and what was there instead.
func (j *judge) explain(m *Miss, f finding) {
	m.Expected = j.describe(f.unmet)
	if m.Expected == "" {
		m.Expected = j.String()
	}
	seen := m.Seen
	switch f.unmet {
	case partPlace:
		m.Detail = f.untold.Error()
	case partAlso:
		f.also.explain(m, f.also.evaluate(seen))
	case partNot:
		if f.untold != nil {
			m.Detail = f.untold.Error()
		}
	case partRestored:
		if left := j.session.leftOver(seen); seen.Exit != nil && len(left) > 0 {
			m.Detail = "it left " + strings.Join(left, ", ")
		}
	case partHealthy:
		m.Detail = j.session.harmOf(seen).String()
	case partChecks:
		check, found := firstUnmet(j.checks, seen.Frame)
		m.Expected = check.Wanted
		m.Detail = found
	case partModes:
		m.Detail = "the terminal has " + describeModes(opposites(j.unmetModes(j.Modes, seen)))
	case partOutput:
		if end := j.session.outputFrom - seen.Dropped; end > 0 && bytes.Contains(seen.Output[:end], []byte(j.Output)) {
			m.Detail = "the output has it, but not after the previous output match"
		} else if seen.Frame != nil {
			m.Row = nearestRow(seen.Frame, j.Output)
		}
	default:
		j.explainView(m, f.unmet)
	}
}

// explainView looks where the condition did. The miss keeps the screen alone, so a row of the scrollback is quoted.
func (j *judge) explainView(m *Miss, unmet part) {
	seen := m.Seen
	m.Seen = j.view(seen)
	if frame := m.Seen.Frame; frame != nil {
		j.explainScreen(m, unmet)
		above := frame.Size.Rows - seen.Frame.Size.Rows
		if m.Row >= 0 && m.Row < above {
			m.Detail = strings.TrimPrefix(m.Detail+"; ", "; ") +
				fmt.Sprintf("row %d above the screen has %q", above-m.Row, frame.Rows[m.Row].Concealed().String())
		}
		m.Row = max(m.Row-above, -1)
	} else if j.In == TheStream {
		m.Detail = j.explainStream(m.Seen.Output, unmet)
	}
	m.Seen = seen
}

func (j *judge) explainStream(output []byte, unmet part) string {
	switch {
	case unmet == partText && j.Count != nil:
		return "it is there " + times(bytes.Count(output, []byte(j.Text)))
	case unmet == partRegex && j.Count != nil:
		return "it is there " + times(len(j.Regex.FindAllIndex(output, -1)))
	case unmet == partAbsent:
		text := []byte(j.presentIn(Observation{Output: output}))
		for line := range bytes.Lines(output) {
			if len(text) > 0 && bytes.Contains(line, text) {
				return fmt.Sprintf("it wrote %.200q", bytes.TrimSpace(line))
			}
		}
	}
	return ""
}

func (j *judge) explainScreen(m *Miss, unmet part) {
	frame := m.Seen.Frame
	switch unmet {
	case partText:
		j.explainSearch(m, findOnScreen(frame, j.Text, j.Within), findOnScreen(frame, j.Text, screen.Rect{}), j.Text)
	case partRegex:
		literal, _ := j.Regex.LiteralPrefix()
		j.explainSearch(m, frame.FindPattern(j.pattern, j.Within), frame.FindPattern(j.pattern, screen.Rect{}), literal)
	case partAbsent:
		m.Row = rowOf(findWithAnyTabs(frame, j.presentIn(m.Seen), j.Within))
	default:
	}
}

func (j *judge) explainSearch(m *Miss, inside, anywhere []screen.Match, text string) {
	accepted := j.accepted(m.Seen, inside)
	drawn := slices.DeleteFunc(slices.Clone(inside), func(match screen.Match) bool { return echoed(m.Seen, match) })
	switch {
	case len(accepted) > 0:
		m.Row = rowOf(accepted)
		m.Detail = "it is there " + times(len(accepted))
	case len(drawn) > 0:
		style, _ := j.wrongStyle(m.Seen, drawn[0])
		m.Row = rowOf(drawn)
		m.Detail = fmt.Sprintf("it is there, but %.200s", style)
		if j.Look.Line != nil && style.Attrs&screen.Underline != 0 {
			m.Detail += ", and the underline is " + style.Line.String()
		}
	case len(inside) > 0:
		m.Row = rowOf(inside)
		m.Detail = "it is there only as the terminal's echo of what was typed"
	case len(anywhere) > 0:
		m.Row = rowOf(anywhere)
		m.Detail = "it is on the screen, but elsewhere"
	case j.Regex == nil && j.In == TheScreen && len(m.Seen.Frame.WithScrollback().Find(text, screen.Rect{})) > 0:
		m.Row = nearestRow(m.Seen.Frame, text)
		m.Detail = "it has scrolled away; add scrollback: true to look there too"
	case j.Regex == nil && bytes.Contains(m.Seen.Output, []byte(text)):
		m.Row = nearestRow(m.Seen.Frame, text)
		m.Detail = "the program wrote it, but it is not on the screen now; an output condition reads the stream"
	default:
		m.Row = nearestRow(m.Seen.Frame, text)
	}
}

func opposites(modes []ModeIs) []ModeIs {
	for i := range modes {
		modes[i].On = !modes[i].On
	}
	return modes
}

func rowOf(matches []screen.Match) int {
	if len(matches) == 0 || len(matches[0].Cells) == 0 {
		return -1
	}
	return matches[0].Cells[0].Row
}

// nearestRow returns the row with the stretch that takes the fewest edits to
// become the text, or -1 if none is at least half right.
func nearestRow(frame *screen.Frame, text string) int {
	const longest = 200
	text, _, _ = strings.Cut(strings.ToLower(text), "\n")
	want := []rune(text)
	want = want[:min(len(want), longest)]
	best := -1
	fewest := len(want)/2 + 1
	for row, line := range frame.Lines() {
		edits := make([]int, len(want)+1)
		for i := range edits {
			edits[i] = i
		}
		for _, r := range strings.ToLower(line) {
			diagonal := 0
			for i, w := range want {
				if w != r {
					diagonal++
				}
				diagonal, edits[i+1] = edits[i+1], min(diagonal, edits[i]+1, edits[i+1]+1)
			}
			if len(want) > 0 && edits[len(want)] < fewest {
				best = row
				fewest = edits[len(want)]
			}
		}
	}
	return best
}

func listPlaces(matches []screen.Match) string {
	const most = 8
	var places []string
	for _, m := range matches[:min(len(matches), most)] {
		places = append(places, fmt.Sprintf("row %d, column %d", m.Cells[0].Row+1, m.Cells[0].Col+1))
	}
	if len(matches) > most {
		places = append(places, "and more")
	}
	return strings.Join(places, "; ")
}
