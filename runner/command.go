package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/pipes"
)

// runStep is the run step. A command that begins while the program is still at work may be meant
// to, but it cannot have the last word on that work.
func (a *attempt) runStep(ctx context.Context, run cases.Run, timeout time.Duration) (done, error) {
	a.checks++
	unfinished := a.finishTerminals(ctx, ptydriver.Intervention, timeout)
	a.noteInput(ctx, nil)
	d, err := inPhase(ctx, event.Dispatch, event.InRunner, func() (done, error) { return a.runCommand(ctx, run, timeout) })
	if unfinished == nil || a.lastInputStep == 0 {
		return d, err
	}
	a.constrain(ranTooSoon)
	h, _ := errors.AsType[*halt](err)
	wrong := h != nil && h.reason == event.CommandMismatch
	if !atWork(unfinished) || !wrong && (err != nil || a.checksLater()) {
		return d, err
	}
	early := haltOnMiss(unfinished)
	early.failure.Expected = "the program to finish with the last input before the command"
	early.failure.Detail = raiseDeadline
	return d, early
}

// checksLater reports whether a check follows the step in progress.
func (a *attempt) checksLater() bool {
	return len(a.Oracles) > 0 || slices.ContainsFunc(a.Steps[min(a.stepNumber, len(a.Steps)):], isCheck)
}

func isCheck(step cases.Step) bool {
	switch step.Action.(type) {
	case cases.Expect, cases.Snapshot, cases.Run, cases.Oracle:
		return true
	}
	return false
}

func (a *attempt) runCommand(ctx context.Context, run cases.Run, timeout time.Duration) (done, error) {
	var stdout, stderr pipes.Capture
	exit, err := a.execute(ctx, run, timeout, checks(run.Stdout) || checks(run.Stderr), stdout.Add, stderr.Add)
	want := ptydriver.Exit(run.Exit)
	expected := fmt.Sprintf("exit %s from: %s", want, run.Command)
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		err = &halt{reason: event.StillBusy, failure: event.Failure{Expected: expected, Observed: "the command is still running (" + timeout.String() + ")"}}
	case err != nil:
		return done{}, err
	case !exit.Is(want):
		complaint, _ := stderr.Bytes()
		if h := notFound(&exit, complaint); h != nil {
			return done{}, h
		}
		err = &halt{reason: event.CommandMismatch, failure: event.Failure{Expected: expected, Observed: "the command " + exit.Describe(), Exit: exit.String()}}
	default:
		if err = a.match("stdout", run.Stdout, &stdout); err == nil {
			err = a.match("stderr", run.Stderr, &stderr)
		}
	}
	out, _ := stdout.Bytes()
	errOut, _ := stderr.Bytes()
	d := done{logs: slices.Concat(tail("stdout", out), tail("stderr", errOut))}
	if h, ok := errors.AsType[*halt](err); ok {
		h.failure.Logs = d.logs
	}
	if err != nil {
		return d, err
	}
	var first *halt
	for i, m := range []cases.Match{run.Stdout, run.Stderr} {
		if m.Snapshot != nil {
			data, whole := []*pipes.Capture{&stdout, &stderr}[i].Bytes()
			first = graver(first, a.snapshotText(*m.Snapshot, data, whole))
		}
	}
	return wentOn(d, first)
}

func checks(m cases.Match) bool {
	return len(m.Contains)+len(m.Absent) > 0 || m.Equals != nil || !m.Regex.IsZero() || m.Snapshot != nil
}

// match checks one of a command's streams.
func (a *attempt) match(name string, m cases.Match, capture *pipes.Capture) error {
	data, whole := capture.Bytes()
	wrong := func(expected, observed string) error {
		if len(data) == 0 {
			observed = "it is empty"
		}
		return &halt{reason: event.CommandMismatch, failure: event.Failure{Expected: name + " " + expected, Observed: observed}}
	}
	// What was not found may have been in the part that was not kept.
	notFound := func(expected, observed string) error {
		if whole {
			return wrong(expected, observed)
		}
		return &halt{reason: event.OutputLost, failure: event.Failure{Expected: name + " " + expected, Observed: "it is too long for all of it to be searched"}}
	}
	contains, containsErr := a.allWanted(m.Contains)
	absent, absentErr := a.allWanted(m.Absent)
	re, regexErr := m.Regex.Compile(a.box.Values)
	if err := errors.Join(containsErr, absentErr, regexErr); err != nil {
		return err
	}
	for _, text := range contains {
		if !bytes.Contains(data, []byte(text)) {
			return notFound(fmt.Sprintf("to contain %q", text), "it does not")
		}
	}
	for _, text := range absent {
		if expected := fmt.Sprintf("not to contain %q", text); bytes.Contains(data, []byte(text)) {
			return wrong(expected, "it does")
		} else if !whole {
			return notFound(expected, "")
		}
	}
	if m.Equals != nil {
		text, err := m.Equals.Fill(a.box.Values)
		if err != nil {
			return err
		}
		if !whole || string(data) != text && (text == "" || string(data) != text+"\n") {
			return wrong(fmt.Sprintf("to equal %q", text), "it differs")
		}
	}
	if re != nil {
		found := re.FindAllSubmatchIndex(data, 1)
		if !whole && len(found) > 0 && found[0][0] == 0 { // where the stream was cut is not where it, a line or a word starts
			found = re.FindAllSubmatchIndex(data, 2)[1:]
		}
		if len(found) == 0 {
			return notFound("to match /"+m.Regex.String()+"/", "it does not")
		}
		a.capture(screen.NamedGroups(re, data, found[0]))
	}
	return nil
}
