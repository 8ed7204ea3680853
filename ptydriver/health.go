package ptydriver

import (
	"context"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/crash"
	"github.com/assay/assay/ptydriver/internal/probe"
)

// Harm is what was wrong with the way that a program ended.
type Harm struct {
	// Crash is what its runtime reported, or else the signal that killed it. It is empty if it did not crash.
	Crash string
	// Place is the line of source that the report names, if any.
	Place string
	// LeftOver lists how it left the terminal changed.
	LeftOver []string
}

// Harm says what was wrong with the program's ending. It is empty while the program runs.
func (s *Session) Harm() Harm { return s.harmOf(s.device.Observe()) }

func (s *Session) harmOf(seen Observation) Harm {
	if seen.Exit == nil {
		return Harm{}
	}
	h := Harm{LeftOver: s.leftOver(seen)}
	output := seen.since(s.before)
	if s.before.Exit != nil || s.indirect {
		output = seen.Output
	}
	report, found := crash.Find(output)
	switch exit := *seen.Exit; {
	case found && !report.Interrupted() && (exit.Code != 0 || report.Caught):
		h.Crash = report.Message
		h.Place = report.Place
	case exit.Killed() && !s.caused(exit):
		h.Crash = "it " + exit.Describe()
	case exit.Signal != 0: // a shell puts the line back as it was, when a signal has ended its job
		h.LeftOver = slices.DeleteFunc(h.LeftOver, func(left string) bool { return slices.Contains(ofTheLine, left) })
	}
	return h
}

const lineChanged = "signal keys or newline translation off"

var ofTheLine = []string{ModeIs{ModeEcho, false}.String(), ModeIs{ModeRaw, true}.String(), lineChanged}

// leftOver lists how the terminal differs from the way that the program found it.
func (s *Session) leftOver(seen Observation) []string {
	var left []string
	line := s.device.Line()
	for _, m := range asFound {
		if !m.is(modesOf(seen), line) {
			left = append(left, ModeIs{m.Mode, !m.On}.String())
		}
	}
	if line.Canonical && (line.Signals == "" || !line.Translates) {
		left = append(left, lineChanged)
	}
	return append(left, modesOf(seen).LeftOver()...)
}

// String is empty if there was no harm.
func (h Harm) String() string {
	switch {
	case h.Place != "":
		return h.Crash + ", at " + h.Place
	case h.Crash != "" || len(h.LeftOver) == 0:
		return h.Crash
	}
	return "it left " + strings.Join(h.LeftOver, ", ")
}

// answering returns the grounds on which the program is at rest, apart from what it draws, or "" if it is not.
func (w *watch) answering() Basis {
	if w.blind || !w.ready() || !w.knowsWakers() {
		return w.rested()
	}
	return w.restedByOutlook()
}

// Ready waits as the next key would, and returns what the program is doing then. If it is still not idle at the
// timeout, that is no error.
func (s *Session) Ready(ctx context.Context) (Activity, error) {
	if _, err := s.ready(ctx, nil); err != nil {
		return s.probe(), err
	}
	return s.readyOn, nil
}

// acceptHealthyExit lets a program answer input by ending with an error code, as a picker does when it is cancelled.
// A condition that also claims something else, or an ending that came with no input, still has to name the code.
func (x *expectation) acceptHealthyExit() {
	const notFound = 127
	s := x.session
	exit := s.UnexpectedExit()
	onlyHealthy := x.whole.Healthy && !x.whole.readsScreen()
	if onlyHealthy && s.given && x.seen.Exit != nil && exit != nil && exit.Code != notFound {
		s.exitChecked = true
		s.caveat(ErrorCode)
	}
}

// doubtHealth says when a program that waits for input may still have come to harm. One thread can go on reading
// keys after another has died, or is stuck on a lock.
func (x *expectation) doubtHealth() {
	s := x.session
	if !x.whole.Healthy || x.seen.Exit != nil || !s.given {
		return
	}
	output := x.seen.since(s.before)
	if _, found := crash.Find(output); found {
		s.caveat(CrashShown)
	}
	onLock := func(p probe.Process) bool { return p.Reads() && p.Has(probe.OnLock) }
	if sample := x.activity.sample; sample != nil && len(output) == 0 && slices.ContainsFunc(sample.Processes, onLock) {
		s.caveat(NoAnswer)
	}
}
