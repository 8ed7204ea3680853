package explore

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
)

const (
	// startTime is how long a program may take to ask for its first input.
	startTime = 10 * time.Second
	// answerTime is how long an answer may take before it is watched as a possible hang.
	answerTime = 400 * time.Millisecond
)

// status is how a program stands after an input.
type status uint8

const (
	answered status = iota
	ended
	stalled
	// misfit means that the input could not be given, as with a click while the mouse is off.
	misfit
)

// visit is one run of the program.
type visit struct {
	runner.Handover
	pace *pace
	// route has the inputs so far.
	route route

	// owners are the processes that read the terminal as the program itself, and known all that it had when it
	// last answered.
	owners, known []int
	// inChild says that another process has the terminal, such as an editor, and gaveToChild that one got the last
	// input.
	inChild, gaveToChild bool
	// before is the screen on which the last input was given, and refusedBefore counts the refusals until then.
	before        *screen.Frame
	refusedBefore int
	// refusalsCleared says that the fault in question has been seen with no new refusal before it.
	refusalsCleared bool
}

func answers(a ptydriver.Activity) bool {
	return a.State == ptydriver.Idle || a.State == ptydriver.Unknown && !a.Unread
}

func (v *visit) frame() *screen.Frame { return v.Session.Observe().Frame }

// give gives an input, and waits until the program could take another.
func (v *visit) give(ctx context.Context, in input) status {
	const giveTime = 3 * time.Second
	if v.Session.Observe().Exit != nil {
		return ended
	}
	v.before = v.frame()
	v.refusedBefore = len(v.Refused())
	v.gaveToChild = v.inChild
	v.route.inputs = append(v.route.inputs, in)
	v.Session.Timeout = giveTime
	miss, missed := errors.AsType[*ptydriver.Miss](in.give(ctx, v.Session))
	if missed && miss.Cause != ptydriver.Ended && miss.Cause != ptydriver.InputUnread {
		return misfit
	}
	return v.await(ctx, answerTime)
}

func (v *visit) await(ctx context.Context, timeout time.Duration) status {
	v.Session.Timeout = timeout
	a, err := v.Session.Ready(ctx)
	switch {
	case v.Session.Observe().Exit != nil:
		return ended
	case ctx.Err() != nil:
		return misfit
	case err != nil || !answers(a) && (len(v.route.inputs) > 0 || a.State == ptydriver.Busy):
		return stalled
	}
	v.noteReaders(a)
	return answered
}

// noteReaders tells a child from the program. A script that runs one dialog after another has no reader that stays.
func (v *visit) noteReaders(a ptydriver.Activity) {
	v.known = slices.Concat(a.Readers, a.Helpers)
	isOwner := func(pid int) bool { return slices.Contains(v.owners, pid) }
	lives := func(pid int) bool { return syscall.Kill(pid, 0) != syscall.ESRCH }
	v.inChild = len(a.Readers) > 0 && !slices.ContainsFunc(a.Readers, isOwner) && slices.ContainsFunc(v.owners, lives)
	if !v.inChild && len(a.Readers) > 0 {
		v.owners = a.Readers
	}
}

// pace learns whether the program draws some time after it has gone idle, as one with a frame rate does. It is safe
// for concurrent use.
type pace struct{ waits, lateFrames, skipped atomic.Int64 }

func (p *pace) worthWaiting() bool {
	const fewest, share, nowAndThen = 30, 15, 50
	waits := p.waits.Load()
	return waits < fewest || p.lateFrames.Load()*share > waits || p.skipped.Add(1)%nowAndThen == 0
}

// giveAndSee is give, for a caller that wants to see the answer.
func (v *visit) giveAndSee(ctx context.Context, in input) status {
	const frameTime = 25 * time.Millisecond
	s := v.give(ctx, in)
	changed := v.Device.Changed()
	// A resize changes the frame before the program has drawn.
	if s != answered || in.action != resize && !v.frame().SameCells(v.before) || !v.pace.worthWaiting() {
		return s
	}
	v.pace.waits.Add(1)
	select {
	case <-changed:
		v.pace.lateFrames.Add(1)
		return v.await(ctx, answerTime)
	case <-time.After(frameTime):
		return s
	}
}

// farHorizon is how far ahead timers are waited for, when a fault may come late.
const farHorizon = 3 * time.Second

// rest waits for what the program's timers and helpers may yet do.
func (v *visit) rest(ctx context.Context, late bool) status {
	const spare = 2 * time.Second
	if late {
		v.Session.Horizon = max(v.Session.Horizon, farHorizon)
	}
	wanted := ptydriver.Condition{Healthy: true, Timeout: max(v.Session.Horizon, ptydriver.DefaultHorizon) + spare}
	_, _ = v.Session.Expect(ctx, wanted) // await says how it went
	return v.await(ctx, answerTime)
}
