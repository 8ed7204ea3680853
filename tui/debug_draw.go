package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// debugBoxes are the debugger's panes. Some lines of remarks go below them.
type debugBoxes struct{ steps, screen widget.Box }

const debugRemarks = 3

// boxes gives the screen all the room that it needs, as far as the steps stay readable.
func (p *debugPage) boxes() debugBoxes {
	const narrowest, widest, border = 28, 64, 2
	area := p.w.area()
	width := area.W - p.edit().Case().Trigger.Size.Cols - border
	width = min(max(width, narrowest), widest, area.W/2)
	if p.zoom {
		width = 0
	}
	height := area.H - debugRemarks
	return debugBoxes{
		steps:  widget.Box{Y: area.Y, W: width, H: height},
		screen: widget.Box{X: width, Y: area.Y, W: area.W - width, H: height},
	}
}

func (p *debugPage) draw(area widget.Box) []string {
	boxes := p.boxes()
	body := p.drawScreen(boxes.screen)
	if !p.zoom {
		rows := len(p.steps()) + 1
		pane := widget.Pane{Title: p.title(), Focused: !p.pointing}
		lines := p.list.Draw(rows, boxes.steps.Inside(), !p.pointing, p.drawStep)
		body = widget.Beside(pane.Draw(boxes.steps, lines), body)
	}
	for _, line := range p.remarks(area.W - 2) {
		body = append(body, " "+line)
	}
	return body
}

func (p *debugPage) drawStep(i int) string {
	mark := " "
	switch {
	case i < p.next() && p.done[i] == "":
		mark = ink.Faint("·")
	case i < p.next():
		mark = ink.Mark(p.done[i])
	case i > p.next():
	case p.state == debugFinished:
		mark = ink.Mark(event.Pass)
	case p.stopped != nil && p.state != debugLost:
		mark = ink.Mark(p.stopped.Verdict)
	default:
		mark = ink.Accent("▶")
	}
	if i < len(p.steps()) {
		step := p.steps()[i]
		nested := ""
		if len(step.Via) > 0 || step.Optional {
			nested = ink.Faint("↳ ")
		}
		return fmt.Sprintf("%s%s %s%s", mark, ink.Faint(fmt.Sprintf("%3d", i+1)), nested, ink.Plain(step.Summary))
	}
	if n := len(p.edit().Case().Oracles); n > 0 {
		return mark + ink.Faint("    the end, and "+ink.Count(n, "oracle"))
	}
	return mark + ink.Faint("    the end")
}

func (p *debugPage) drawScreen(box widget.Box) []string {
	pane := widget.Pane{Title: cmp.Or(p.screen.current, "screen"), Focused: p.pointing}
	f := p.screen.frame()
	if f == nil {
		return pane.Draw(box, nil)
	}
	pane.Title += " " + f.Size.String()
	var marked []screen.Point
	if p.trying != nil && p.trying.glimpse != nil {
		for _, match := range p.trying.glimpse.Matches {
			marked = append(marked, match.Cells...)
		}
	} else if p.trying == nil && p.pointing {
		marked = []screen.Point{p.screen.pointer}
	}
	const yellow = 3
	f = f.Edit(marked, func(c screen.Cell) screen.Cell {
		hidden := c.Style.Attrs & screen.Hidden
		c.Style = screen.Style{FG: screen.Palette(yellow), Attrs: screen.Inverse | screen.Underline | hidden}
		return c
	})
	var lines []string
	lines, pane.Position = p.view.DrawFrame(f, box.Inside())
	return pane.Draw(box, lines)
}

// remarks say where things stand, and what to do next.
func (p *debugPage) remarks(width int) []string {
	if p.trying != nil {
		return p.trying.remarks(width)
	}
	if p.pointing {
		offer := ink.Faint("Nothing steady is under the pointer.")
		if offers := p.pointed(); len(offers) > 0 {
			offer = ink.Plain("expect: " + offers[0])
		}
		return []string{ink.Faint("Click, or point with h, j, k and l. Enter makes a check of it."), offer}
	}
	if p.stopped != nil {
		return p.tellStop(width)
	}
	var lines []string
	switch {
	case p.state == debugStarting:
		lines = []string{ink.Faint("Starting the program…")}
	case p.state == debugWorking:
		lines = []string{ink.Faint("At work…")}
	case p.state == debugFinished:
		lines = []string{ink.Plain("Reached the end. That is no verdict: r runs the saved case for one.")}
	case p.next() == len(p.steps()):
		lines = []string{ink.Plain("Add a step: i types into the program, tab points at it, = and I write one.")}
	default:
		lines = []string{ink.Plain(fmt.Sprintf("Before step %d. Enter runs to the selected step.", p.next()+1))}
	}
	if p.strayed {
		lines = append(lines, ink.Doubt("The program is not where the steps alone would leave it. 0 starts over."))
	}
	return lines
}

func (p *debugPage) tellStop(width int) []string {
	f := cmp.Or(p.stopped.Failure, &event.Failure{Observed: p.stopped.Reason.Info().Meaning})
	head := fmt.Sprintf("Step %d stopped", p.next()+1)
	if p.state == debugLost {
		head = "No program"
	} else if p.next() == len(p.steps()) {
		head = "The end stopped"
	}
	if f.Expected != "" {
		head += ": expected " + f.Expected
	}
	words := slices.Concat([]string{f.Observed, f.Detail}, f.Changes)
	if f.Nearest != "" {
		words = append(words, "nearest: "+f.Nearest)
	}
	for _, log := range f.Logs {
		words = append(words, log.Text[strings.LastIndex(log.Text, "\n")+1:])
	}
	story := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "; ")
	return append([]string{ink.Of(cmp.Or(p.stopped.Verdict, event.Blocked))(head)}, styled(ink.Plain, story, width)...)
}
