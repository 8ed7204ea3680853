package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/verdict"
)

// Printed is what the command of a run step wrote.
type Printed struct{ stdout, stderr pipes.Capture }

// Logs returns the end of each stream.
func (p *Printed) Logs() []event.Log {
	stdout, _ := p.stdout.Bytes()
	stderr, _ := p.stderr.Bytes()
	return slices.Concat(verdict.Tail("stdout", stdout), verdict.Tail("stderr", stderr))
}

// CheckCommand runs the command of a run step, and checks its exit and its output. It leaves the
// snapshots to CompareOutput.
func (w *Workspace) CheckCommand(ctx context.Context, run cases.Run, timeout time.Duration) (*Printed, *verdict.Halt) {
	p := &Printed{}
	exit, err := w.execute(ctx, run, timeout, checks(run.Stdout) || checks(run.Stderr),
		pipes.Paced(p.stdout.Add, w.shaker.Hooks().Pace), pipes.Paced(p.stderr.Add, w.shaker.Hooks().Pace))
	want := ptydriver.Exit(run.Exit)
	expected := fmt.Sprintf("exit %s from: %s", want, run.Command)
	var h *verdict.Halt
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		h = verdict.Stop(event.StillBusy, "the command is still running ("+timeout.String()+")").Expecting(expected)
	case errors.Is(err, sandbox.ErrNoFolder):
		h = verdict.Stop(event.CommandMismatch, err.Error()).Expecting(expected)
	case err != nil:
		return &Printed{}, verdict.Of(err, event.Internal)
	case !exit.Is(want):
		complaint, _ := p.stderr.Bytes()
		if missing := verdict.NotFound(&exit, complaint); missing != nil {
			return &Printed{}, missing
		}
		h = verdict.Stop(event.CommandMismatch, "the command "+exit.Describe()).Expecting(expected)
		h.Failure.Exit = exit.String()
	default:
		h = w.match(streamOf("stdout", &p.stdout), run.Stdout)
		if h == nil {
			h = w.match(streamOf("stderr", &p.stderr), run.Stderr)
		}
	}
	if h != nil {
		h.Failure.Logs = p.Logs()
	}
	return p, h
}

// CompareOutput holds each stream of a run step to its baseline, if it has one.
func (w *Workspace) CompareOutput(run cases.Run, p *Printed) *verdict.Halt {
	stdout := w.compareStream(run.Stdout.Snapshot, &p.stdout)
	stderr := w.compareStream(run.Stderr.Snapshot, &p.stderr)
	return verdict.Graver(stdout, stderr)
}

func (w *Workspace) compareStream(s *cases.Snapshot, capture *pipes.Capture) *verdict.Halt {
	if s == nil {
		return nil
	}
	masks, err := w.SnapshotMasks(*s)
	if err != nil {
		return verdict.Of(err, event.Internal)
	}
	data, whole := capture.Bytes()
	return w.record.CompareText(s.Name, data, whole, masks)
}

func checks(m cases.Match) bool {
	return len(m.Contains)+len(m.Absent) > 0 || m.Equals != nil || !m.Regex.IsZero() || m.Snapshot != nil
}

// stream is one of a command's streams. Unless it is whole, its beginning was dropped.
type stream struct {
	name  string
	data  []byte
	whole bool
}

func streamOf(name string, capture *pipes.Capture) stream {
	data, whole := capture.Bytes()
	return stream{name, data, whole}
}

func (s stream) wrong(expected, observed string) *verdict.Halt {
	if len(s.data) == 0 {
		observed = "it is empty"
	}
	return verdict.Stop(event.CommandMismatch, observed).Expecting(s.name + " " + expected)
}

// notFound is for what the stream lacks, which may have been in the part that was dropped.
func (s stream) notFound(expected string) *verdict.Halt {
	if s.whole {
		return s.wrong(expected, "it does not")
	}
	return verdict.Stop(event.OutputLost, "it is too long for all of it to be searched").
		Expecting(s.name + " " + expected)
}

func (s stream) equals(text string) bool {
	return s.whole && (string(s.data) == text || text != "" && string(s.data) == text+"\n")
}

// find returns the first match of a pattern, or nil.
func (s stream) find(re *regexp.Regexp) []int {
	found := re.FindAllSubmatchIndex(s.data, 2)
	// Where the stream was cut is not where it, a line or a word starts.
	if !s.whole && len(found) > 0 && found[0][0] == 0 {
		found = found[1:]
	}
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

func (w *Workspace) match(s stream, m cases.Match) *verdict.Halt {
	f := w.Filler()
	contains := f.AllSought(m.Contains)
	absent := f.AllSought(m.Absent)
	equals := f.Optional(m.Equals)
	re := f.Pattern(m.Regex)
	if f.Err != nil {
		return verdict.Of(f.Err, event.Internal)
	}
	for _, text := range contains {
		if !bytes.Contains(s.data, []byte(text)) {
			return s.notFound(fmt.Sprintf("to contain %q", text))
		}
	}
	for _, text := range absent {
		expected := fmt.Sprintf("not to contain %q", text)
		if bytes.Contains(s.data, []byte(text)) {
			return s.wrong(expected, "it does")
		}
		if !s.whole {
			return s.notFound(expected)
		}
	}
	if equals != nil && !s.equals(*equals) {
		return s.wrong(fmt.Sprintf("to equal %q", *equals), "it differs")
	}
	if re != nil {
		found := s.find(re)
		if found == nil {
			return s.notFound("to match /" + m.Regex.String() + "/")
		}
		w.Capture(pattern.NamedGroups(re, s.data, found))
	}
	return nil
}
