package terminal

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/target"
)

// Show implements target.Target.
func (t *Terminal) Show(_ context.Context, r target.Report) {
	frame := r.Result.Frame
	if h := r.Halt; h != nil {
		if r.Step.UsesModel() || h.Failure.Oracle > 0 { // neither was judged on a screen
			h.Failure.Screen = t.device.Observe().Frame
		}
		if h.Failure.Screen != nil {
			frame = h.Failure.Screen
			h.Failure.Terminal = cmp.Or(h.Failure.Terminal, t.Name())
		}
	}
	t.noteExit()
	r.Finished.Terminal = t.Name()
	if frame == nil {
		frame = t.device.Observe().Frame
	}
	if frame != t.stored { // a step stores its frame only if that is new
		t.stored = frame
		r.Finished.Frame = t.Record.Secrets.Frame(frame)
	}
}

func (t *Terminal) noteState(state ptydriver.State) {
	const most = 2000
	states := t.activity.States
	n := len(states)
	if n == 0 || states[n-1].State != string(state) && (n < most || state == ptydriver.Exited) {
		t.activity.States = append(t.activity.States, event.State{AtUS: t.Record.Elapsed(), State: string(state)})
	}
}

func (t *Terminal) noteExit() {
	if exit := t.device.Observe().Exit; exit != nil {
		t.noteState(ptydriver.Exited)
		t.activity.Exit = exit.String()
	}
}

// showScreens emits the screen as it changes, and once more when ctx ends.
func (t *Terminal) showScreens(ctx context.Context) {
	ticker := time.NewTicker(time.Second / 30)
	defer ticker.Stop()
	var shown screenState
	for ctx.Err() == nil {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		shown = t.showIfChanged(shown)
	}
	t.showIfChanged(shown)
}

// screenState tells one screen from another. A program without a screen has only its output.
type screenState struct {
	frame  *screen.Frame
	output int
}

func (t *Terminal) showIfChanged(shown screenState) screenState {
	seen := t.device.Observe()
	now := screenState{frame: seen.Frame}
	if seen.Frame == nil {
		now.output = 1 + seen.Dropped + len(seen.Output)
	}
	if now == shown {
		return now
	}
	if seen.Frame == nil {
		seen.Frame = frameOfOutput(seen.Output, screen.Size(t.spec.Size))
	}
	t.Record.Run.Emit(event.Screen{Ref: t.Record.Ref, Terminal: t.Name(), Frame: t.Record.Secrets.Passing(seen.Frame)})
	return now
}

// frameOfOutput shows the end of a stream, for a program that has no screen.
func frameOfOutput(output []byte, size screen.Size) *screen.Frame {
	emulator, err := screen.New(screen.CVT, size)
	if err != nil {
		return nil
	}
	defer emulator.Close()
	end := output[max(len(output)-size.Cols*size.Rows, 0):]
	_, _ = emulator.Write([]byte(strings.ReplaceAll(string(end), "\n", "\r\n"))) // never fails
	return emulator.Frame()
}
