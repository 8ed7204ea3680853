package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// subject is the program that is explored, as a case that has yet to get its inputs.
type subject struct {
	name  string
	bench draft.Bench
	draft draft.Draft
	// opening has the steps that come before any input of ours.
	opening []string
	// size is that of the terminal after the opening. ownSize says that the draft can be given another.
	size    screen.Size
	ownSize bool
	notes   []string
}

// StartError says why nothing could be explored.
type StartError struct {
	// Verdict is blocked if the program could not be run, and unobserved if it took no input.
	Verdict event.Verdict
	Why     string
	// Frame is what the program showed, if it ran.
	Frame *screen.Frame
	// ended says that it had ended when the opening was over.
	ended bool
}

func (e *StartError) Error() string { return e.Why }

func newSubject(ctx context.Context, options Options) (s *subject, err error) {
	if options.From == "" {
		s, err = subjectOfCommand(options)
	} else {
		s, err = subjectOfCase(options)
	}
	if err != nil {
		return nil, err
	}
	if err := s.confine(options.Unconfined); err != nil {
		return nil, err
	}
	for all := len(s.opening); ; s.opening = s.opening[:len(s.opening)-1] {
		err := s.try(ctx)
		if failed, ok := errors.AsType[*StartError](err); ok && failed.ended && len(s.opening) > 0 {
			continue
		}
		if left := len(s.opening); left < all {
			s.notes = append(s.notes,
				fmt.Sprintf("%s ends the program, so only %d of its %d steps were done", options.From, left, all))
		}
		return s, err
	}
}

func subjectOfCommand(options Options) (*subject, error) {
	size := cmp.Or(options.Size, screen.Size{Cols: 80, Rows: 24})
	bench, d, err := record.Begin(record.Options{
		Dir: options.Dir, Command: options.Command, Setup: options.Setup, Here: options.Here, Size: size,
	})
	if err != nil {
		return nil, err
	}
	return &subject{name: programName(options.Command), bench: bench, draft: d, ownSize: true}, nil
}

// programName passes over an interpreter, and leaves out a file's extension.
func programName(command []string) string {
	words := strings.Fields(strings.Join(command, " "))
	name := filepath.Base(words[0])
	interpreters := []string{"python", "python3", "node", "ruby", "perl", "sh", "bash", "lua", "php"}
	if len(words) > 1 && slices.Contains(interpreters, name) && filepath.Ext(words[1]) != "" {
		name = filepath.Base(words[1])
	}
	return cmp.Or(record.NameOf(strings.TrimSuffix(name, filepath.Ext(name))), "program")
}

func subjectOfCase(options Options) (*subject, error) {
	project, err := runner.Load(options.Dir)
	if err != nil {
		return nil, err
	}
	selected, err := project.Select(cases.Filter{IDs: []string{options.From}})
	if err != nil {
		return nil, err
	}
	c := selected[0].Case
	switch {
	case len(selected) > 1:
		return nil, fmt.Errorf("%d cases match %q; name one, such as %s", len(selected), options.From, c.ID)
	case c.Trigger.Run == nil || c.Trigger.HasSurface() || c.Trigger.Adapter == "exec":
		return nil, errors.New(c.ID + " does not start a program on a terminal, so it cannot be explored")
	case c.UsesModel():
		return nil, errors.New(c.ID + " uses a model; explore the case that assay compile makes of it")
	}
	d, steps, err := draft.Like(c, "oracles", "controls", "replay", "fidelity", "covers", "constraints")
	s := &subject{name: c.Name, bench: draft.Bench{Project: project, Dir: c.Dir()}, draft: d}
	s.draft.ID = c.Name
	for _, step := range steps {
		s.opening = append(s.opening, draft.WithoutSnapshot(step.YAML))
	}
	return s, err
}

func (s *subject) confine(unconfined bool) error {
	c, err := s.caseAt(s.size)
	if err != nil || unconfined {
		return err
	}
	if err := runner.CanConfine(); err != nil {
		return &StartError{Verdict: event.Blocked, Why: "the program cannot be confined: " + err.Error() +
			".\nRandom keys can delete files, kill processes and send requests. " +
			"On a machine where that does no harm, add --unconfined"}
	}
	if !c.Trigger.Confined {
		s.draft.AddToTrigger("confined: true")
	}
	return nil
}

// draftAt returns the draft with the terminal starting at a size.
func (s *subject) draftAt(size screen.Size) draft.Draft {
	d := s.draft
	if s.ownSize && size != (screen.Size{}) {
		d.Trigger = slices.Clone(d.Trigger)
		at := slices.IndexFunc(d.Trigger, func(entry string) bool { return strings.HasPrefix(entry, "size: ") })
		d.Trigger[at] = "size: " + size.String()
	}
	return d
}

const healthy = "expect: {healthy: true}"

// caseAt returns a case whose steps but the last are the opening. Its program gets little time to end.
func (s *subject) caseAt(size screen.Size) (*cases.Case, error) {
	c, err := s.bench.Parse(s.draftAt(size), append(slices.Clip(s.opening), healthy)...)
	if err != nil {
		return nil, err
	}
	c.Trigger.Grace = 50 * time.Millisecond
	c.Trigger.Stop = nil
	c.Replay = ""
	c.Controls = nil
	return c, nil
}

// open performs the opening, and takes the terminal.
func open(ctx context.Context, d *runner.Driver, c *cases.Case) (runner.Handover, *StartError) {
	for number := 1; number < len(c.Steps); number++ {
		if o := d.Step(ctx, number); o.Verdict != event.Pass {
			return runner.Handover{}, &StartError{
				Verdict: event.Unobserved, Frame: o.Failure.Screen,
				Why: fmt.Sprintf("step %d of the case (%s) gave %s: %s",
					number, c.Steps[number-1].Summary, o.Verdict, o.Failure.Observed),
			}
		}
	}
	handover, ok := d.Take()
	if !ok {
		return handover, &StartError{Verdict: event.Blocked, Why: "the case does not end on a terminal"}
	}
	return handover, nil
}

// drive runs some cases, as often as it is told, on the pty adapter. It returns why one could not start.
func (s *subject) drive(ctx context.Context, all []*cases.Case, options runner.Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var selected []cases.Selected
	for _, c := range all {
		selected = append(selected, cases.Selected{Case: c, Named: true})
	}
	options.Workers = len(all)
	options.Adapters = []string{"pty"}
	options.NoDiagnostics = true
	run, err := runner.Start(ctx, s.bench.Project, selected, options)
	if err != nil {
		return err
	}
	const mostRunning = 3 // a service's port may be taken now and then
	blocked := 0
	for events := run.Next(); events != nil; events = run.Next() {
		for _, e := range events {
			switch e := e.(type) {
			case event.AttemptFinished:
				if blocked++; e.Reason == event.Touched {
					blocked = 0
				} else if blocked == mostRunning {
					stop(notStarted(e.Outcome))
				}
			case event.CaseFinished:
				if e.Reason != event.Touched {
					stop(notStarted(e.Outcome))
				}
			}
		}
	}
	return context.Cause(ctx)
}

func notStarted(o event.Outcome) *StartError {
	f := cmp.Or(o.Failure, &event.Failure{})
	why := []string{"the exploration cannot begin: " + f.Observed}
	for _, log := range f.Logs {
		why = append(why, log.Text)
	}
	return &StartError{Verdict: event.Blocked, Why: strings.Join(why, "\n")}
}

// try runs the program once, to see that it takes input.
func (s *subject) try(ctx context.Context) error {
	c, err := s.caseAt(s.size)
	if err != nil {
		return err
	}
	var failed *StartError
	err = s.drive(ctx, []*cases.Case{c}, runner.Options{Drive: func(ctx context.Context, d *runner.Driver) {
		var handover runner.Handover
		if handover, failed = open(ctx, d, c); failed == nil {
			failed = s.greet(ctx, handover, max(c.Timeout, startTime))
		}
	}})
	if err == nil && failed != nil {
		return failed
	}
	return err
}

// greet waits for the program to read the terminal. One that polls has to be given a key to show that it does.
func (s *subject) greet(ctx context.Context, h runner.Handover, timeout time.Duration) *StartError {
	h.Session.Timeout = timeout
	a, err := h.Session.Ready(ctx)
	s.size = h.Session.Observe().Frame.Size
	if err == nil && answers(a) { // it may yet turn out to be a usage error, after a query of the terminal
		_, _ = h.Session.Expect(ctx, ptydriver.Condition{Healthy: true, Timeout: time.Second})
	}
	if err == nil && !answers(a) {
		h.Session.Timeout = time.Second
		if err = h.Session.Hit(ctx, nudgeFor(h.Device.Line())); err == nil {
			a, err = h.Session.Ready(ctx)
		}
	}
	seen := h.Session.Observe()
	failed := &StartError{Verdict: event.Unobserved, Frame: h.HideSecretsOn(seen.Frame)}
	switch {
	case seen.Exit != nil:
		failed.Why = "the program " + seen.Exit.Describe() + " before it took any input"
		failed.ended = true
	case err != nil || a.Unread:
		failed.Why = "the program does not read the terminal"
	case !answers(a):
		s.settleByTime(h.Device.Line())
		return nil
	default:
		return nil
	}
	if refused := distinct(h.Refused()); len(refused) > 0 {
		failed.Why += "; the confinement did not let it " + h.HideSecrets(strings.Join(refused, ", or "))
	}
	return failed
}

// settleByTime is for a program that takes input, but never sleeps.
func (s *subject) settleByTime(line ptydriver.Line) {
	s.draft.AddToTrigger("settle: 30ms")
	if !line.Canonical {
		s.opening = append(s.opening, "expect: {mode: raw}")
	}
	s.notes = append(s.notes, "the program never goes idle, so quiet time decided when it had answered")
}

// nudgeFor returns a key that a program can read at once.
func nudgeFor(line ptydriver.Line) key.Key {
	if line.Canonical {
		return key.Key{Code: key.Enter}
	}
	return key.Key{Code: key.Down}
}

// distinct returns the first few different texts.
func distinct(texts []string) (kept []string) {
	const most = 5
	for _, text := range texts {
		if len(kept) < most && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
