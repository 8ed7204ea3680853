package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// debugTarget is one live attempt that the debugger drives. It does what it is asked to in order, and sends back
// what came of that.
type debugTarget struct {
	jobs chan debugJob
	news chan debugNews
	// ctx ends when the target is closed, and ended is closed once it has cleaned up.
	ctx   context.Context
	close context.CancelFunc
	ended chan struct{}
}

// debugJob runs beside the workbench, and so must not touch it.
type debugJob func(context.Context, *runner.Driver) debugNews

// debugNews changes the debugger, in the workbench's own turn.
type debugNews func(*debugPage)

// startTarget starts a case, once the target before it, which may be nil, has cleaned up.
func (w *workbench) startTarget(project *cases.Project, c *cases.Case, before *debugTarget) *debugTarget {
	const typeAhead = 4096
	t := &debugTarget{jobs: make(chan debugJob, typeAhead), news: make(chan debugNews), ended: make(chan struct{})}
	t.ctx, t.close = context.WithCancel(w.ctx)
	w.working.Go(func() {
		defer close(t.ended)
		if before != nil {
			<-before.ended
		}
		options := runner.Options{Screens: true, Drive: t.drive}
		run, err := runner.Start(t.ctx, project, []cases.Selected{{Case: c, Named: true}}, options)
		outcome := event.Outcome{Verdict: event.Blocked}
		if err != nil {
			outcome.Failure = &event.Failure{Observed: err.Error()}
		} else {
			outcome = run.Wait(t.show).Cases[0].Outcome
		}
		t.tell(func(p *debugPage) { p.lost(outcome) })
	})
	return t
}

func (t *debugTarget) drive(ctx context.Context, d *runner.Driver) {
	particulars, existing := d.Particulars(), d.Existing()
	t.tell(func(p *debugPage) { p.started(particulars, existing) })
	for {
		select {
		case job := <-t.jobs:
			t.tell(job(ctx, d))
		case <-ctx.Done():
			return
		}
	}
}

func (t *debugTarget) show(e event.Event) {
	switch e := e.(type) {
	case event.Screen:
		t.tell(func(p *debugPage) { p.screen.show(e.Terminal, e.Frame) })
	case event.StepFinished:
		t.tell(func(p *debugPage) { p.screen.turnTo(e) })
	}
}

func (t *debugTarget) tell(news debugNews) {
	if news != nil {
		select {
		case t.news <- news:
		case <-t.ctx.Done():
		}
	}
}

// ask never waits. With too much typed ahead, the job is dropped.
func (t *debugTarget) ask(job debugJob) {
	select {
	case t.jobs <- job:
	default:
	}
}

func (t *debugTarget) listen() tea.Cmd {
	return func() tea.Msg {
		select {
		case news := <-t.news:
			return debugMsg{t, news}
		case <-t.ctx.Done():
			return nil
		}
	}
}

type debugMsg struct {
	target *debugTarget
	news   debugNews
}

func (m debugMsg) apply(w *workbench) tea.Cmd {
	if w.debug == nil || w.debug.target != m.target {
		return nil
	}
	m.news(w.debug)
	return m.target.listen()
}

// debugScreen is what the target shows, and the pointer on it.
type debugScreen struct {
	// frames are by terminal, and current is the one that steps act on.
	frames  map[string]*screen.Frame
	current string
	pointer screen.Point
}

func (s *debugScreen) frame() *screen.Frame { return s.frames[s.current] }

func (s *debugScreen) show(terminal string, f *screen.Frame) {
	if s.frames == nil {
		s.frames = map[string]*screen.Frame{}
		s.current = terminal
	}
	s.frames[terminal] = f
}

func (s *debugScreen) turnTo(e event.StepFinished) {
	if e.Page != nil && e.Page.Tree != "" {
		s.show(e.Terminal, e.Page.Frame())
	}
	if e.Terminal != "" {
		s.current = e.Terminal
	}
}
