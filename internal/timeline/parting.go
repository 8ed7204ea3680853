package timeline

import (
	"fmt"
	"regexp"
	"strings"
)

var numbers = regexp.MustCompile(`\b[0-9a-f]*[0-9][0-9a-f]*\b|[0-9]+`)

// Shape returns a line with its numbers and ids made alike.
func Shape(line string) string { return numbers.ReplaceAllLiteralString(line, "#") }

// Parting is the first frame of a failing attempt that matters.
type Parting struct {
	// Moment is its index in the failing attempt.
	Moment int
	// Row is where it shows something that no passing attempt did, or -1 if it only lacks
	// something.
	Row  int
	Text string
}

// familiar is what passing attempts showed.
type familiar struct {
	lines map[string]bool
	// varying holds the shapes of lines that differ between the passes themselves, as those
	// with a time or a pid do.
	varying map[string]bool
	// follows holds each line with the one above it.
	follows map[[2]string]bool
}

func eachLine(t *Timeline, visit func(moment, row int, above, line string) (more bool)) {
	for i, m := range t.Moments {
		if i > 0 && m.Frame == t.Moments[i-1].Frame {
			continue
		}
		above := ""
		for y, row := range m.Frame.Rows {
			line := row.Concealed().String()
			if line == "" {
				continue
			}
			if !visit(i, y, above, line) {
				return
			}
			above = line
		}
	}
}

func learn(passes []*Timeline) familiar {
	f := familiar{lines: map[string]bool{}, varying: map[string]bool{}, follows: map[[2]string]bool{}}
	shownBy := map[string]int{}
	for _, pass := range passes {
		own := map[string]bool{}
		eachLine(pass, func(_, _ int, _, line string) bool {
			own[line] = true
			return true
		})
		for line := range own {
			shownBy[line]++
		}
	}
	for line, n := range shownBy {
		if f.lines[line] = true; n < len(passes) && Shape(line) != line {
			f.varying[Shape(line)] = true
		}
	}
	for _, pass := range passes {
		eachLine(pass, func(_, _ int, above, line string) bool {
			f.follows[[2]string{f.steady(above), f.steady(line)}] = true
			return true
		})
	}
	return f
}

// steady returns a line without the numbers that vary between passes.
func (f familiar) steady(line string) string {
	if shape := Shape(line); f.varying[shape] {
		return shape
	}
	return line
}

// whole reports whether passes showed all of a line.
func (f familiar) whole(line string) bool { return f.lines[line] || f.varying[Shape(line)] }

// knows also accepts a line that was still being written.
func (f familiar) knows(line string) bool {
	if f.whole(line) {
		return true
	}
	for known := range f.lines {
		if strings.HasPrefix(known, line) {
			return true
		}
	}
	return false
}

// Part finds the first frame of a failure that shows a line which no pass did, or else a line
// in a new place. With neither, the failure only lacks something, and it is the frame that was judged.
func Part(failure *Timeline, passes ...*Timeline) Parting {
	f := learn(passes)
	p := Parting{Moment: failure.Judged, Row: -1}
	for _, isNew := range []func(above, line string) bool{
		func(_, line string) bool { return !f.knows(line) },
		func(above, line string) bool {
			return f.whole(line) && (above == "" || f.whole(above)) && !f.follows[[2]string{f.steady(above), f.steady(line)}]
		},
	} {
		eachLine(failure, func(moment, row int, above, line string) bool {
			// Of a new line and a known one out of place on one frame, the upper comes first.
			if moment > p.Moment || moment == p.Moment && p.Row >= 0 && row >= p.Row {
				return false
			}
			if isNew(above, line) {
				p = Parting{Moment: moment, Row: row, Text: strings.TrimSpace(line)}
			}
			return true
		})
	}
	return p
}

// Describe puts a parting in words.
func (p Parting) Describe(failure *Timeline) string {
	m := failure.Moments[p.Moment]
	where := fmt.Sprintf("step %d, %dms in", max(m.Step, 1), m.At.Milliseconds())
	if p.Row < 0 {
		return where + ": the failure ends, and has shown no line that the passes lack"
	}
	return fmt.Sprintf("%s: row %d of the failure shows %q", where, p.Row+1, p.Text)
}
