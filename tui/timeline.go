package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
	"github.com/assay/assay/tui/internal/widget"
)

// timelinePage scrubs through a stored attempt, alone or beside one that passed.
type timelinePage struct {
	w       *workbench
	from    page
	id      string
	compare bool
	// attempts are those that it can show, the newest first.
	attempts, passes []history.Attempt

	index       int
	shown, pass *take
	parting     timeline.Parting
	at          int

	// playing is the direction of play, or 0. plays tells one play's ticks from the next's.
	playing, plays int
	view           widget.View
	panning, zoom  bool
	aspect         aspect
}

// aspect is what is shown of a moment.
type aspect uint8

const (
	asScreen aspect = iota
	asPicture
	asStructure
	asPhases
	asLanes
	aspects
)

func (p *timelinePage) picture() string { return p.shown.Moments[p.at].Picture }

// nextAspect passes over those that the attempt has nothing for.
func (p *timelinePage) nextAspect() {
	p.aspect = (p.aspect + 1) % aspects
	pictured := slices.ContainsFunc(p.shown.Moments, func(m timeline.Moment) bool { return m.Picture != "" })
	structured := p.aspect == asStructure && layout.Of(p.shown.Moments[p.at].Frame).Tree() != ""
	if p.aspect == asPicture && !pictured || p.aspect == asStructure && !structured ||
		p.aspect == asLanes && len(p.shown.Calls) == 0 {
		p.nextAspect()
	}
}

func (p *timelinePage) sync() tea.Cmd { return nil }
func (p *timelinePage) zoomed() bool  { return false }

func (p *timelinePage) stop() { p.playing, p.plays = 0, p.plays+1 }

// seek goes to a moment, and brings into view what is new in it, or differs from the pass.
func (p *timelinePage) seek(at int) {
	p.at = max(min(at, len(p.shown.Moments)-1), 0)
	other := p.shown.Moments[max(p.at-1, 0)].Frame
	if p.compare {
		other = p.pass.Moments[p.pass.Beside(p.shown.Timeline, p.at)].Frame
	}
	cells, window := differing(p.shown.Moments[p.at].Frame, other), p.boxes()[0].Inside()
	if i := slices.IndexFunc(cells, func(c screen.Point) bool { return c.Row == p.parting.Row }); p.compare && p.at == p.parting.Moment && i > 0 {
		cells = cells[i:]
	}
	window.X, window.Y = p.view.X, p.view.Y
	if len(cells) > 0 && !window.Contains(cells[0].Col, cells[0].Row) {
		p.view = widget.View{Y: max(cells[0].Row-window.H/2, 0)}
		if cells[0].Col >= window.W {
			p.view.X = cells[0].Col - window.W/2
		}
	}
}

func (p *timelinePage) move(dx, dy int) {
	if p.panning {
		p.view.MoveOn(p.shown.Moments[p.at].Frame, dx*panStep, dy, p.boxes()[0].Inside())
		return
	}
	p.stop()
	at, moments := p.at+dx, p.shown.Moments
	// A step is shown by its last moment.
	for ; dy > 0 && at < len(moments)-1; dy-- {
		_, last := p.shown.InStep(moments[at+1].Step)
		at = max(last, at+1)
	}
	for ; dy < 0 && at > 0; dy++ {
		first, _ := p.shown.InStep(moments[at].Step)
		at = min(first, at) - 1
	}
	p.seek(at)
}

func (p *timelinePage) play(direction int) tea.Cmd {
	was := p.playing
	if p.stop(); was == direction {
		return nil
	}
	if next := p.at + direction; next < 0 || next >= len(p.shown.Moments) {
		p.seek(len(p.shown.Moments) - 1 - p.at)
	}
	p.playing = direction
	return p.nextFrame()
}

// nextFrame keeps the attempt's own pace, but slowly enough to see and without long waits.
func (p *timelinePage) nextFrame() tea.Cmd {
	const shortest, longest = 60 * time.Millisecond, time.Second
	next, tick := p.at+p.playing, playMsg{p, p.plays}
	if next < 0 || next >= len(p.shown.Moments) {
		p.stop()
		return nil
	}
	wait := (p.shown.Moments[next].At - p.shown.Moments[p.at].At).Abs()
	return tea.Tick(min(max(wait, shortest), longest), func(time.Time) tea.Msg { return tick })
}

type playMsg struct {
	page *timelinePage
	play int
}

func (m playMsg) apply(w *workbench) tea.Cmd {
	if w.page != m.page || m.play != m.page.plays {
		return nil
	}
	m.page.seek(m.page.at + m.page.playing)
	return m.page.nextFrame()
}

func (p *timelinePage) bindings() []binding {
	turn := func(c *command, by int, none string) binding {
		index := p.index + by
		return binding{command: c, do: func() tea.Cmd {
			p.index = index
			return func() tea.Msg { return p.read(index) }
		}}.unless(index < 0 || index >= len(p.attempts), none)
	}
	return append([]binding{
		{command: cmdPlay, do: func() tea.Cmd { return p.play(1) }},
		{command: cmdRewind, do: func() tea.Cmd { return p.play(-1) }},
		turn(cmdOlder, 1, "This is the oldest attempt."), turn(cmdNewer, -1, "This is the newest attempt."),
		bind(cmdBack, func() { p.w.page = p.from }),
		bind(cmdView, p.nextAspect),
		bind(cmdNext, func() {
			p.stop()
			p.seek(p.parting.Moment)
		}).unless(!p.compare, "There is nothing beside it to differ from."),
		bind(cmdPane, func() { p.panning = !p.panning }),
		bind(cmdZoom, func() { p.zoom = !p.zoom }),
	}, movement(p.boxes()[0].Inside().H, p.move)...)
}

func (p *timelinePage) point(_, _, wheel int) {
	if p.panning {
		p.move(0, wheel)
	} else {
		p.move(max(min(wheel, 1), -1), 0)
	}
}

// boxes places the attempt's screen, and what goes beside it.
func (p *timelinePage) boxes() [2]widget.Box {
	const linesAround, panel = 3, 28
	area := p.w.area()
	beside := min(panel, area.W/2)
	if p.compare {
		beside = area.W / 2
	}
	if p.zoom || !p.compare && len(p.shown.Recordings) == 0 { // a page has no input or state to list
		beside = 0
	}
	return [2]widget.Box{{W: area.W - beside, H: area.H - linesAround}, {W: beside, H: area.H - linesAround}}
}

func (p *timelinePage) draw(area widget.Box) []string {
	const barWidth = 12
	m, boxes, name := p.shown.Moments[p.at], p.boxes(), "Timeline"
	var body []string
	if p.compare {
		name = "Compare"
		beside := p.pass.Moments[p.pass.Beside(p.shown.Timeline, p.at)]
		cells := differing(m.Frame, beside.Frame)
		if body = p.drawScreen(p.shown, m, cells, boxes[0]); !p.zoom {
			body = widget.Beside(p.drawScreen(p.pass, beside, cells, boxes[1]), body)
		}
	} else if body = p.drawScreen(p.shown, m, nil, boxes[0]); boxes[1].W > 0 {
		body = widget.Beside(body, widget.Pane{Title: "Input and state"}.Draw(boxes[1], p.happenings(boxes[1].Inside())))
	}
	head := widget.Spread(" "+ink.Accent(name)+" "+ink.Strong(p.id), ink.Faint(fmt.Sprintf("%d of %d stored ", len(p.attempts)-p.index, len(p.attempts))), area.W)
	step := "starting"
	if m.Step > 0 && m.Step <= len(p.shown.Steps) {
		s := p.shown.Steps[m.Step-1]
		step = fmt.Sprintf("%s step %d %s", ink.Mark(s.Verdict), m.Step, ink.Plain(s.Summary))
	}
	scrubber := fmt.Sprintf(" %s %d/%d  %s", widget.Bar(p.at+1, len(p.shown.Moments), barWidth), p.at+1, len(p.shown.Moments), step)
	return slices.Concat([]string{head}, body, []string{scrubber, " " + p.remark()})
}

// remark is the one thing most worth saying about this moment.
func (p *timelinePage) remark() string {
	switch f := p.shown.Failure; {
	case p.panning:
		return ink.Faint("h, j, k and l pan the screen and its scrollback; tab goes back to the frames")
	case p.aspect == asLanes:
		return ink.Faint("Each mark is a system call, in the order of their effect; v goes to the screens")
	case p.aspect == asStructure:
		return ink.Plain(layout.Of(p.shown.Moments[p.at].Frame).Summary())
	case len(p.shown.Gaps) > 0:
		return ink.Doubt(p.shown.Gaps[0])
	case p.compare && p.at == p.parting.Moment && p.pass.stored.Version != p.shown.stored.Version:
		return ink.Doubt("On other code; they part at " + p.parting.Describe(p.shown.Timeline))
	case p.compare && p.at == p.parting.Moment:
		return ink.Doubt("They part at " + p.parting.Describe(p.shown.Timeline))
	case f != nil && p.at == p.shown.Judged:
		return ink.Of(p.shown.Verdict)(string(p.shown.Reason)+": ") + ink.Plain(f.Observed)
	case f != nil && p.at > p.shown.Judged:
		return ink.Faint("This came after the failure was judged")
	}
	return ink.Faint("h and l go by frames, j and k by steps")
}

func (p *timelinePage) drawScreen(t *take, m timeline.Moment, marked []screen.Point, box widget.Box) []string {
	colour := map[bool]screen.Color{true: screen.Palette(2), false: screen.Palette(1)}[t == p.pass]
	frame := m.Frame.Edit(marked, func(c screen.Cell) screen.Cell {
		c.Style = screen.Style{FG: colour, Attrs: screen.Inverse | c.Style.Attrs&screen.Hidden}
		return c
	})
	pane := widget.Pane{
		Title:   strings.TrimSpace(fmt.Sprintf("%s, run %s #%d %s", t.Verdict, runs.Short(t.stored.Run.ID), t.Number, t.stored.Disturbance)),
		Status:  ink.Plain(cmp.Or(m.Source, "no output")) + " " + ink.Faint(ink.Duration(m.At)),
		Focused: p.panning,
	}
	if m.State != "" {
		pane.Status += " " + ink.Accent(m.State)
	}
	var lines []string
	switch inside := box.Inside(); p.aspect {
	case asPicture:
		if lines = p.w.gallery.lines(m.Picture, inside.W, inside.H); m.Picture == "" {
			lines = styled(ink.Faint, "This step kept no picture. The pixels observer keeps one for each.", inside.W)
		}
	case asLanes:
		lines = drawLanes(t.Calls, flake.Swapped(p.shown.Attempt), inside)
		pane.Status = ""
	case asStructure:
		lines, pane.Position = p.view.Draw(widget.FrameLines(withStructure(m.Frame)), inside)
	case asPhases:
		summary := t.Diagnostics
		if m.Step > 0 && m.Step <= len(t.Steps) {
			summary = t.Steps[m.Step-1].Diagnostics
		}
		lines = story.Teller{Width: inside.W}.Phases(summary)
	default:
		lines, pane.Position = p.view.DrawFrame(frame, inside)
	}
	return pane.Draw(box, lines)
}

// happenings lists the input and the program's states, with those still to come faint.
func (p *timelinePage) happenings(inside widget.Box) []string {
	var lines []string
	state, past := "", 0
	for i, m := range p.shown.Moments {
		text, style := m.Input, ink.Plain
		if text != "" {
			text = "› " + text
		} else if m.State != "" && m.State != state {
			text, style = m.State, ink.Accent
		}
		if state = m.State; text == "" {
			continue
		}
		if i > p.at {
			style = ink.Faint
		} else {
			past++
		}
		lines = append(lines, ink.Faint(fmt.Sprintf("%7s ", ink.Duration(m.At)))+style(text))
	}
	return lines[max(min(past-inside.H/2, len(lines)-inside.H), 0):]
}

// differing returns the cells in which two frames do not look the same.
func differing(a, b *screen.Frame) []screen.Point {
	var cells []screen.Point
	for row := range max(a.Size.Rows, b.Size.Rows) {
		for col := range max(a.Size.Cols, b.Size.Cols) {
			if at := (screen.Point{Row: row, Col: col}); a.At(at).Seen() != b.At(at).Seen() {
				cells = append(cells, at)
			}
		}
	}
	return cells
}
