package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/page"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/terminal"
	"github.com/assay/assay/runner/internal/verdict"
)

// targets are an attempt's terminals, and its page if it has one. Only this type knows which kinds of
// target there are.
type targets struct {
	run     *Run
	setting target.Setting
	// existing says that the trigger's target was running before the attempt.
	existing bool

	// all are in the order in which they were opened. terminals and page are the same ones, by kind.
	all       []target.Target
	terminals []*terminal.Terminal
	page      *page.Page
	// current is the one that steps act on. It is nil until there is one.
	current target.Target
	// lastInputStep is the last step that gave a terminal input, or 0.
	lastInputStep int
}

// stepNeeds says what a step calls for on its target, in a case whose trigger has that subject.
func stepNeeds(step cases.Step, subject cases.Subject) target.Needs {
	switch {
	case !step.UsesTarget():
		return target.Needs{}
	case step.OnPage:
		return page.Needs(step, subject)
	}
	return terminal.Needs(step)
}

// acquire opens the trigger's target, if it has one. Trouble here comes before the steps, and is blocked.
func (ts *targets) acquire(ctx context.Context) *verdict.Halt {
	c := ts.setting.Case
	pos := c.Pos
	var err error
	switch trigger := c.Trigger; {
	case trigger.HasSurface():
		pos = cmp.Or(trigger.Page.Pos, pos)
		err = ts.openPage(ctx)
	case trigger.Run != nil:
		pos = trigger.Run.Pos
		err = ts.openTerminal(ctx, terminal.Spec{Start: cases.Start{Command: *trigger.Run, As: cases.MainTerminal}})
	case ts.existing:
		err = ts.openTerminal(ctx, terminal.Spec{Start: cases.Start{As: cases.MainTerminal}, Existing: true})
	}
	if err == nil {
		return nil
	}
	h := verdict.Of(err, event.SystemRefused).At(pos)
	if h.Because(event.OutcomeUnknown, event.StillWaiting) {
		h.Reason = event.Unreachable
	}
	return h
}

func (ts *targets) openPage(ctx context.Context) (err error) {
	setting := ts.setting
	if ts.existing || setting.Case.Trigger.Subject == cases.AMachine {
		if setting.Session, err = ts.session(); err != nil {
			return err
		}
	}
	observers := ts.run.chooser.observers(setting.Case)
	p, err := page.Open(ctx, setting, page.Spec{Host: ts.run.chooser.host, Observed: page.Observed{
		Pixels:  slices.Contains(observers, "pixels"),
		Console: slices.Contains(observers, "console"),
		Network: slices.Contains(observers, "network"),
	}})
	if err != nil {
		return err
	}
	ts.page = p
	ts.add(p)
	return p.Begin(ctx)
}

func (ts *targets) openTerminal(ctx context.Context, spec terminal.Spec) (err error) {
	setting := ts.setting
	if spec.Existing {
		if setting.Session, err = ts.session(); err != nil {
			return err
		}
	}
	if setting.Case.Trigger.HasSurface() {
		pty := ts.run.chooser.besidePage()
		setting.Backend = pty
		setting.Info = pty.Info()
	}
	spec.Number = len(ts.terminals) + 1
	spec.ByHand = ts.run.options.Take != nil || ts.run.options.Drive != nil
	t, err := terminal.Open(ctx, setting, spec)
	if err != nil {
		return err
	}
	ts.terminals = append(ts.terminals, t)
	ts.add(t)
	return nil
}

func (ts *targets) add(t target.Target) {
	ts.all = append(ts.all, t)
	ts.current = t
}

// session fills in what names an existing session, or a machine.
func (ts *targets) session() (backend.Session, error) {
	c := ts.setting.Case
	spec := c.Trigger.Session
	f := ts.setting.Workspace.Filler()
	session := backend.Session{
		Endpoint: f.Text(spec.Endpoint), Tab: f.Text(spec.Tab), KeepStorage: spec.KeepStorage,
		Pane: f.Text(spec.Pane), Socket: f.Text(spec.Socket), Display: f.Text(spec.Display),
		Password: f.Text(spec.Password), Serial: f.Text(spec.Device), App: f.Text(spec.App),
		Waiting: func() { ts.run.notice("%s waits for its session, which another run is using", c.ID) },
	}
	if c.Trigger.Subject == cases.APage {
		session.Endpoint = cmp.Or(ts.run.options.Endpoint, session.Endpoint)
	}
	if ts.existing {
		ts.setting.Record.Constrain(verdict.ExistingSession)
	}
	return session, f.Err
}

// perform does a step that is about a target.
func (ts *targets) perform(ctx context.Context, step cases.Step, timeout time.Duration) (target.Result, error) {
	if start, ok := step.Action.(cases.Start); ok {
		ts.noteInput(ctx, nil)
		return target.Result{}, ts.openTerminal(ctx, terminal.Spec{Start: start})
	}
	if to, ok := step.Action.(cases.Switch); ok && !step.OnPage {
		return target.Result{}, ts.switchTo(to.To)
	}
	t := ts.turnTo(step)
	if step.IsInput() {
		ts.noteInput(ctx, t)
		if !step.OnPage {
			ts.lastInputStep = ts.setting.Record.Step
		}
	}
	return t.Perform(ctx, step, timeout)
}

func (ts *targets) switchTo(name string) error {
	i := slices.IndexFunc(ts.terminals, func(t *terminal.Terminal) bool { return t.Name() == name })
	if i < 0 {
		return fmt.Errorf("the terminal %s was never started", name)
	}
	ts.leaveFor(ts.terminals[i])
	return nil
}

// leaveFor makes a target the current one. Input that is still on its way to the last one is delivered first, or
// that program would look idle to the next check.
func (ts *targets) leaveFor(next target.Target) {
	if left, ok := ts.current.(*terminal.Terminal); ok && ts.current != next {
		left.Deliver()
	}
	ts.current = next
}

// turnTo returns the target that a step acts on, which is then the current one.
func (ts *targets) turnTo(step cases.Step) target.Target {
	if step.OnPage {
		ts.leaveFor(ts.page)
	}
	return ts.current
}

// noteInput tells all targets but one that there is about to be input, since input to one program may
// reach another.
func (ts *targets) noteInput(ctx context.Context, except target.Target) {
	for _, t := range ts.all {
		if t != except {
			t.NoteInput(ctx)
		}
	}
}

// finish lets every target finish with the last input. It returns what the first that has not finished
// is doing. Unread input comes before anything else.
func (ts *targets) finish(ctx context.Context, sequel target.Sequel, timeout time.Duration) (busy *verdict.Halt) {
	for _, t := range ts.all {
		if h := t.Finish(ctx, sequel, timeout); busy == nil || h.Because(event.InputUnread) {
			busy = h
		}
	}
	return busy
}

func (ts *targets) lost() *verdict.Halt {
	for _, t := range ts.terminals {
		if h := t.Lost(); h != nil {
			return h
		}
	}
	return nil
}

func (ts *targets) show(ctx context.Context, report target.Report) {
	if ts.current != nil {
		ts.current.Show(ctx, report)
	}
}

// handover returns the current terminal, for someone who takes the place of the steps.
func (ts *targets) handover() (Handover, bool) {
	t, ok := ts.current.(*terminal.Terminal)
	if !ok {
		return Handover{}, false
	}
	session, device := t.Driver()
	workspace, secrets := ts.setting.Workspace, ts.setting.Record.Secrets
	return Handover{
		Session: session, Device: device, Particulars: workspace.Box.Particulars(), Refused: workspace.Refused,
		HideSecrets: secrets.Showable, HideSecretsOn: secrets.Frame,
	}, true
}

// rewind turns back to the trigger's target, and takes a page to where the case began.
func (ts *targets) rewind(ctx context.Context) error {
	ts.current = ts.all[0]
	if ts.page != nil {
		return ts.page.Rewind(ctx)
	}
	return nil
}

// ownProgram returns the terminal of the program that the trigger started, or nil.
func (ts *targets) ownProgram() *terminal.Terminal {
	if len(ts.terminals) == 0 || ts.existing || ts.page != nil {
		return nil
	}
	return ts.terminals[0]
}

func (ts *targets) conclude() (endings []verdict.Ending) {
	for _, t := range ts.all {
		endings = append(endings, t.Conclude())
	}
	return endings
}

// leave lets go of them before the attempt's processes are ended. The page comes first, as it takes time.
func (ts *targets) leave(ctx context.Context) {
	for _, t := range ts.all {
		t.Leave(ctx)
	}
}

func (ts *targets) close() {
	for _, t := range ts.all {
		t.Close()
	}
}
