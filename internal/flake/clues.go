package flake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// This file reads what the failures have stored, without another attempt.

// readClues says what the failures show, whatever the cause.
func (q *inquiry) readClues() {
	if len(q.passed) == 0 {
		return
	}
	if line := q.errorShown(); line != "" && q.Cause == event.UnknownCause {
		q.say("failures show an error that no pass does: %q", line)
	}
	if q.everyFailure(q.overwritten) {
		q.say("failures drew %q, and then drew over it", q.expectedText())
	}
	step := q.lastInputStep()
	if step > 0 && q.everyFailure(func(t *timeline.Timeline) bool { return q.ignored(t, step) }) {
		q.say("in failures the program took the input of step %d, and drew nothing in answer", step)
	} else if q.everyFailure(q.cutShort) {
		q.say("the output of failures is that of a pass, cut short")
	}
}

func (q *inquiry) everyFailure(test func(*timeline.Timeline) bool) bool {
	return !slices.ContainsFunc(q.failed, func(t *timeline.Timeline) bool { return !test(t) })
}

var errorWords = regexp.MustCompile(`(?i)\b(?:\w*error|fail(?:s|ed|ure)?|fatal|panic|\w*exception|traceback|denied|` +
	`cannot|can't|could not|unable|refused|invalid|not found|no such|timed out|abort(?:ed)?|broken|corrupt\w*)\b`)

// errorShown returns a line of a failure that reads as an error in a way that no pass does, or "".
func (q *inquiry) errorShown() string {
	inPasses := map[string]bool{}
	for _, t := range q.passed {
		for _, w := range errorWords.FindAllString(t.Output, -1) {
			inPasses[w] = true
		}
	}
	for _, t := range q.failed {
		for _, line := range slices.Concat(q.judged(t), linesOf(t.Output)) {
			if slices.ContainsFunc(errorWords.FindAllString(line, -1), func(w string) bool { return !inPasses[w] }) {
				return line
			}
		}
	}
	return ""
}

// overwritten reports whether the expected text was written, and was gone when the step ended.
func (q *inquiry) overwritten(t *timeline.Timeline) bool {
	wanted := q.expectedText()
	return wanted != "" && strings.Contains(t.Output, wanted) &&
		!strings.Contains(strings.Join(q.judged(t), "\n"), wanted)
}

// lastInputStep is the last step before the failure that gave input, or 0.
func (q *inquiry) lastInputStep() int {
	for step := min(q.step, len(q.c.Steps)); step > 0; step-- {
		if q.c.Steps[step-1].IsInput() {
			return step
		}
	}
	return 0
}

// ignored reports whether an idle program shows just what it did before an input.
func (q *inquiry) ignored(t *timeline.Timeline, step int) bool {
	first, _ := t.InStep(step)
	_, last := t.InStep(q.step)
	return t.Reason == event.Mismatch && t.Moments[first].Frame.SameCells(t.Moments[last].Frame) &&
		!slices.Equal(q.judged(t), q.judged(q.passed[0]))
}

func (q *inquiry) cutShort(t *timeline.Timeline) bool {
	whole := q.passed[0].Output
	return t.Reason == event.Exited && t.Output != "" && len(t.Output) < len(whole) &&
		strings.HasPrefix(whole, t.Output)
}

// timeoutWords leaves out the bare word, which the code in a stack trace often has.
var timeoutWords = regexp.MustCompile(`(?im)timed[ -]?out|timeout(?:error|expired|exception)|deadline exceeded|` +
	`took too long|(?:^|: )timeout(?: after| expired| reached| waiting|[.!]?$)`)

// ownTimeout finds that a delay only ran out a time limit that the program itself has. A race can end in such
// a message too, but long after the delay.
func (q *inquiry) ownTimeout() string {
	const slackMS, codeOfTimeout = 100, "124"
	if q.matters == nil || q.matters.harms == nil || len(q.passed) == 0 ||
		!q.matters.way.Stalls && !q.shownBy(event.HoldCall) {
		return ""
	}
	count := func(t *timeline.Timeline) int { return len(timeoutWords.FindAllString(t.Output, -1)) }
	pass := q.passed[0]
	if !q.everyFailure(func(t *timeline.Timeline) bool {
		return count(t) > count(pass) || slices.Contains(exits(t.Attempt), codeOfTimeout)
	}) {
		return ""
	}
	soon := pass.DurationMS + 2*q.matters.harms.DelayMS + slackMS
	if q.everyFailure(func(t *timeline.Timeline) bool { return lastOutputMS(t) > soon }) {
		return ""
	}
	q.say("failures tell of a timeout, which ran out during the delay")
	return "The program has a time limit of its own, which a slow machine can run out. That is no race. " +
		"Lengthen the limit for the case."
}

// lastOutputMS is when an attempt's screen last changed.
func lastOutputMS(t *timeline.Timeline) int64 {
	last := len(t.Moments) - 1
	for last > 0 && t.Moments[last-1].Frame.SameCells(t.Moments[last].Frame) {
		last--
	}
	return t.Moments[last].At.Milliseconds()
}

var addressInUse = regexp.MustCompile(`(?i)address (?:is )?already in use|EADDRINUSE|port \d+ is (?:already )?in use`)

func (q *inquiry) portInUse() string {
	complains := func(t *timeline.Timeline) bool { return addressInUse.MatchString(t.Output) }
	if !q.everyFailure(complains) || slices.ContainsFunc(q.passed, complains) {
		return ""
	}
	lines := linesOf(q.failed[0].Output)
	q.say("failures say: %q", lines[max(slices.IndexFunc(lines, addressInUse.MatchString), 0)])
	return "It needs a port that something else sometimes has. Have the program take a free port, " +
		"or run what listens as a service, which gets one as $PORT."
}

var portNumber = regexp.MustCompile(`\b[1-9]\d{3,4}\b`)

// fixedPort returns the amendment that frees a service from a port that is written in its command, or nil.
func (q *inquiry) fixedPort() *cases.Amendment {
	for _, service := range q.c.Services {
		words := []string{service.Command.String()}
		for _, variable := range service.Env {
			words = append(words, variable.Value.String())
		}
		if port, err := strconv.Atoi(portNumber.FindString(strings.Join(words, " "))); err == nil {
			return &cases.Amendment{Service: service.Name, Port: port}
		}
	}
	return nil
}

func isBrokenPipe(exit string) bool { return isSignal(exit, syscall.SIGPIPE) }

// isSignal reports whether an exit is death by a signal, or a shell's report of that.
func isSignal(exit string, sig syscall.Signal) bool {
	return exit == unix.SignalName(sig) || exit == strconv.Itoa(128+int(sig))
}

func (q *inquiry) brokenPipe() string {
	if len(q.passes) == 0 || !slices.ContainsFunc(exits(q.failures[0]), isBrokenPipe) {
		return ""
	}
	q.say("failures end with SIGPIPE: one process wrote to a pipe after another had closed it")
	return "A reader such as head or grep -q sometimes ends before its writer. Mend the program: have the " +
		"reader take all its input, or the writer put up with a closed pipe."
}

// caused reports whether an exit is by a signal that the case itself sends.
func (q *inquiry) caused(exit string) bool {
	return slices.ContainsFunc(q.c.Steps, func(step cases.Step) bool {
		switch action := step.Action.(type) {
		case cases.Signal:
			return isSignal(exit, action.Signal)
		case cases.Press:
			return slices.Contains(action.Keys, key.Key{Code: 'c', Mods: key.Ctrl}) && isSignal(exit, syscall.SIGINT) ||
				slices.Contains(action.Keys, key.Key{Code: '\\', Mods: key.Ctrl}) && isSignal(exit, syscall.SIGQUIT)
		}
		return false
	})
}
