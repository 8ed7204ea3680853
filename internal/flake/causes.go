package flake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// cause is one reason why a case flakes.
type cause struct {
	name event.Cause
	// find returns the remedy if this is the cause, and otherwise "". It says its evidence as it goes.
	find func(*inquiry) string
}

// causes are tried in order, and the first that is found is the diagnosis. What an experiment showed
// comes before what the attempts merely look like.
var causes = []cause{
	{event.UnknownCause, (*inquiry).onlyReplayed},
	{event.ReplyTiming, (*inquiry).replyTiming},
	{event.InputTiming, (*inquiry).inputTiming},
	{event.Clock, (*inquiry).clock},
	{event.SharedState, (*inquiry).badCompany},
	{event.AlwaysFails, (*inquiry).alwaysFails},
	{event.SharedState, (*inquiry).leftBehind},
	{event.SharedState, (*inquiry).portInUse},
	{event.TightDeadline, (*inquiry).ownTimeout},
	{event.Crash, (*inquiry).crashes},
	{event.OutputOrder, (*inquiry).outOfOrder},
	{event.VolatileContent, (*inquiry).timeVaries},
	{event.Race, (*inquiry).race},
	{event.Race, (*inquiry).brokenPipe},
	{event.InputTiming, (*inquiry).droppedInput},
	{event.Wrapping, (*inquiry).wraps},
	{event.TightDeadline, (*inquiry).tooSlow},
	{event.VolatileContent, (*inquiry).varies},
	{event.UnknownCause, (*inquiry).unknown},
}

// onlyReplayed names no cause for a replay, which has no control to set against.
func (q *inquiry) onlyReplayed() string {
	if q.Options.Replay == nil {
		return ""
	}
	q.say("with %s, %d of %d attempts failed", q.Options.Replay.Describe(), len(q.all.failures()), len(q.all))
	return "A replay has no control, so it names no cause; --shake does."
}

// shownBy reports whether that way of shaking was shown to matter.
func (q *inquiry) shownBy(way event.Shake) bool { return q.matters != nil && q.matters.shake() == way }

func (q *inquiry) replyTiming() string {
	if !q.shownBy(event.LateReply) {
		return ""
	}
	return "The program depends on how soon the terminal answers its query. Have it wait for the answer, " +
		"or for that to a primary-attributes query sent after it; " +
		"or give it the value through trigger.env so that it need not ask."
}

func (q *inquiry) inputTiming() string {
	switch {
	case !q.shownBy(event.KeyGap):
		return ""
	case q.matters.helps != nil:
		return q.inputTooEarly()
	}
	return "Input that comes late changes what the program does. It waits only so long, as for an answer or for the " +
		"rest of a key sequence. Lengthen that wait for the case. Keys that belong together can go in one paste."
}

func (q *inquiry) inputTooEarly() string {
	if step := q.lastInputStep(); step > 0 {
		q.amendment = &cases.Amendment{Step: step, SettleFirst: true}
	}
	return fmt.Sprintf("Input reaches the program before it is ready for it. Before step %d, "+
		"expect something that shows that it is ready, or add expect: {settled: true}.",
		cmp.Or(q.lastInputStep(), q.step))
}

// droppedInput follows up an input that had no effect. A cure for a rare failure takes more attempts to show
// than shaking makes, so it tries a gap before inputs in turn with none.
func (q *inquiry) droppedInput() string {
	const patience, most, unlikely, gapMS = 20 * time.Second, 100, 0.005, 50
	step := q.lastInputStep()
	if !q.Shake || q.matters != nil || step == 0 || len(q.passed) == 0 || len(q.control.failures()) == 0 ||
		!q.everyFailure(func(t *timeline.Timeline) bool { return q.ignored(t, step) }) {
		return ""
	}
	var gapped sample
	plain := slices.Clone(q.control)
	for began := time.Now(); time.Since(began) < patience && len(gapped) < most && !q.lab.Stopped(); {
		gapped = append(gapped, q.try(&event.Disturbance{Shake: event.KeyGap, DelayMS: gapMS})...)
		if len(gapped.failures()) > 0 {
			break
		}
		plain = append(plain, q.try(nil)...)
		if fisher(len(gapped), len(gapped), len(plain.passes()), len(plain)) < unlikely {
			q.say("with %dms before inputs, all %d attempts passed; without, %d of %d did",
				gapMS, len(gapped), len(plain.passes()), len(plain))
			return q.inputTooEarly()
		}
	}
	return ""
}

// badCompany finds that other cases, or copies of this one, make it fail.
func (q *inquiry) badCompany() string {
	switch {
	case q.shownBy(event.After):
		return fmt.Sprintf("It fails %s, which must leave something outside its own folder. "+
			"Keep such state under ${{ work }} or ${{ home }}, or remove it in that case's cleanup.",
			q.Smallest.Describe())
	case q.shownBy(event.Beside) && !q.mayShare():
		q.say("copies share no file or socket, so they may only have kept the processors busy")
	case q.shownBy(event.Beside) && q.failures[0].Reason != event.StillBusy: // that is only a lack of processors
		q.amendment = q.fixedPort()
		return "Copies of it get in each other's way, over something such as a fixed port, path or lock. " +
			"Take a port from a service, and put files under ${{ work }} or name them with ${{ handle }}."
	}
	return ""
}

// mayShare reports whether copies of the case could meet at something. They cannot if a watched pass used no
// socket, and changed no file outside the attempt's own folders.
func (q *inquiry) mayShare() bool {
	return q.watched == nil || len(q.c.Setup) > 0 || slices.ContainsFunc(q.watched.Calls, func(c event.Call) bool {
		return c.Verb == event.Binds || c.Object == event.ASocket || onFile(c) && !ownFolder.MatchString(c.Shared)
	})
}

var ownFolder = regexp.MustCompile(`/(?:work|home)\d{6}(?:/|$)`)

func (q *inquiry) alwaysFails() string {
	const fewest = 2
	if len(q.control.passes()) > 0 {
		return ""
	}
	if len(q.all.passes()) > 0 || len(q.all) < fewest && q.UntilFail {
		return ""
	}
	q.say("all %d attempts failed", len(q.all))
	if f := q.failures[0].Failure; f != nil {
		q.say("%s: %s", q.failures[0].Signature(), f.Observed)
	}
	if q.failures[0].Reason == event.NoBaseline {
		return "This is no flake. Its snapshot has no baseline yet; approve one with `assay review`."
	}
	if q.failures[0].Reason == event.BaselineDiffers {
		return "This is no flake. Review its snapshot; `assay baseline stability` shows whether that needs a mask."
	}
	return "This is no flake. Mend the program or the case; `assay run` tells the whole failure."
}

// leftBehind finds a control whose order is no accident: each attempt is changed by the one before.
func (q *inquiry) leftBehind() string {
	const fewest = 10
	n := len(q.control)
	passes := len(q.control.passes())
	turns := 0
	for i := 1; i < n; i++ {
		if (q.control[i].Verdict == event.Pass) != (q.control[i-1].Verdict == event.Pass) {
			turns++
		}
	}
	switch cycle := cycleOf(q.control); {
	case n < fewest:
		return ""
	case turns > 0 && cycle > 0:
		q.say("its %d undisturbed attempts passed and failed in a strict cycle of %d", n, cycle)
	// By chance, the passes all come first in one order of (n choose passes).
	case turns == 1 && q.control[0].Verdict == event.Pass && n-passes >= fewest-1 && len(q.all.passes()) == passes:
		q.say("the first %d of its attempts passed, and all %d after them failed", passes, len(q.all)-passes)
	default:
		return ""
	}
	return "An attempt leaves something that changes the next. " +
		"Keep it under ${{ work }} or ${{ home }}, or remove it in cleanup."
}

// cycleOf returns the length of a pattern that the attempts repeat too often for chance, or 0.
func cycleOf(attempts sample) int {
	const longest, repeats = 5, 5
	for length := 2; length <= longest && length*repeats <= len(attempts); length++ {
		if slices.EqualFunc(attempts[length:], attempts[:len(attempts)-length], func(a, b *runs.Attempt) bool {
			return a.Verdict == b.Verdict
		}) {
			return length
		}
	}
	return 0
}

func (q *inquiry) unknown() string {
	failures := q.all.failures()
	q.say("%d of %d attempts failed, most of them as: %s", len(failures), len(q.all), clusters(failures)[0].Signature)
	if f := q.failures[0].Failure; f != nil && f.Expected != "" {
		q.say("attempt %d expected %s, but %s", q.failures[0].Number, f.Expected, f.Observed)
	}
	if !q.Shake {
		return "Add --shake to try timing and company, or compare a pass with a failure in the workbench."
	}
	return "Compare a pass with a failure in the workbench, or raise -n for more failures to go by."
}
