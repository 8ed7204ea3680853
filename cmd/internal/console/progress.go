package console

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Progress keeps a few lines at the bottom of a terminal that show what is
// running. It changes no terminal mode, so a killed run leaves none behind.
type Progress struct {
	out  io.Writer
	size func() (cols, rows int)
	stop chan struct{}
	done sync.WaitGroup

	mu       sync.Mutex
	drawn    int
	began    time.Time
	total    int
	finished int
	counts   map[event.Verdict]int
	building string
	running  []activity
}

type activity struct {
	id, which, step string
	steps           int
	since           time.Time
}

// NewProgress starts drawing on a terminal whose size it can ask for.
func NewProgress(out io.Writer, size func() (cols, rows int)) *Progress {
	const interval = 100 * time.Millisecond
	p := &Progress{out: out, size: size, stop: make(chan struct{}), began: time.Now(), counts: map[event.Verdict]int{}}
	p.done.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.mu.Lock()
				p.replace(p.lines())
				p.mu.Unlock()
			case <-p.stop:
				return
			}
		}
	})
	return p
}

// Close takes the lines away.
func (p *Progress) Close() {
	close(p.stop)
	p.done.Wait()
	p.replace(nil)
}

// Handle takes the next event, and passes it to a reporter that may print on the
// same terminal.
func (p *Progress) Handle(e event.Event, report func(event.Event)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	prints := false
	switch e := e.(type) {
	case event.RunStarted:
		p.total = len(e.Cases)
	case event.BuildStarted:
		p.building = e.Command
	case event.AttemptStarted:
		p.building, p.running = "", append(p.running, activity{id: e.Case, which: whichAttempt(e), step: "starting", steps: e.Steps, since: time.Now()})
	case event.StepStarted:
		if i := p.find(e.Case); i >= 0 {
			p.running[i].step = fmt.Sprintf("%d/%d %s", e.Step.Number, p.running[i].steps, e.Step.Summary)
		}
	case event.AttemptFinished:
		if i := p.find(e.Case); i >= 0 {
			p.running = slices.Delete(p.running, i, i+1)
		}
	case event.CaseFinished:
		p.finished++
		p.counts[e.Verdict]++
		prints = true
	case event.Notice, event.RunFinished:
		prints = true
	}
	if prints {
		p.replace(nil)
	}
	report(e)
}

func whichAttempt(e event.AttemptStarted) string {
	switch {
	case e.Disturbance != nil:
		return fmt.Sprintf(" #%d, %s", e.Attempt, e.Disturbance.Describe())
	case e.Attempt > 1:
		return fmt.Sprintf(" #%d", e.Attempt)
	}
	return ""
}

func (p *Progress) find(id string) int {
	return slices.IndexFunc(p.running, func(a activity) bool { return a.id == id })
}

func (p *Progress) lines() []string {
	if p.finished == p.total {
		return nil
	}
	cols, rows := p.size()
	var lines []string
	if p.building != "" {
		lines = append(lines, ink.Accent("▸ building")+"  "+ink.Faint(p.building))
	}
	for _, a := range p.running[:min(len(p.running), max(rows/3, 1))] {
		lines = append(lines, fmt.Sprintf("%s %s  %s  %s", ink.Accent("▸"), ink.Plain(a.id+a.which), ink.Faint(ink.Duration(time.Since(a.since))), ink.Faint(a.step)))
	}
	status := []string{fmt.Sprintf("%d of %d done", p.finished, p.total)}
	for _, v := range event.Verdicts() {
		if p.counts[v] > 0 {
			status = append(status, fmt.Sprintf("%s %d", ink.Mark(v), p.counts[v]))
		}
	}
	lines = append(lines, strings.Join(append(status, ink.Faint(ink.Duration(time.Since(p.began)))), "  "))
	for i := range lines {
		lines[i] = ink.Clip(lines[i], cols-1) // a line that wrapped could not be taken back
	}
	return lines
}

func (p *Progress) replace(lines []string) {
	var b strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA", p.drawn)
	}
	for _, line := range lines {
		b.WriteString(line + "\x1b[K\n")
	}
	if p.drawn > len(lines) {
		b.WriteString("\x1b[J")
	}
	if p.drawn = len(lines); b.Len() > 0 {
		_, _ = io.WriteString(p.out, b.String()) // progress is not worth failing for
	}
}
