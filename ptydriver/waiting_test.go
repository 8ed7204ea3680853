package ptydriver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// These tests run the waiting rules on a scripted program and a fake clock. What the kernel says of real
// programs is tested in internal/rest, and from end to end in the runner.

// scene is what a scripted program does at some time after the key.
type scene struct {
	at    time.Duration
	write string
	state State
	exit  *Exit
}

// scripted is a Device that shows a prompt, and plays its script once it gets input.
type scripted struct {
	script []scene

	mu       sync.Mutex
	emulator *screen.Emulator
	seen     Observation
	state    State
	changed  chan struct{}
	timers   []*time.Timer
}

func (d *scripted) play(s scene) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, _ = d.emulator.Write([]byte(s.write))
	d.seen.Take(d.emulator)
	d.seen.Frame = d.emulator.Frame()
	d.state = cmp.Or(s.state, Idle)
	if s.exit != nil {
		d.seen.Exit = s.exit
		d.state = Exited
	}
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *scripted) Observe() Observation {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

func (d *scripted) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changed
}

func (d *scripted) Probe() Activity {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Activity{State: d.state}
}

func (d *scripted) Send(context.Context, []byte) error {
	for _, s := range d.script {
		d.timers = append(d.timers, time.AfterFunc(s.at, func() { d.play(s) }))
	}
	return nil
}

func (d *scripted) Line() Line                  { return Line{} }
func (d *scripted) Resize(screen.Size) error    { return nil }
func (d *scripted) Signal(syscall.Signal) error { return nil }

func (d *scripted) Close() error {
	for _, timer := range d.timers {
		timer.Stop()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.emulator.Close()
	return nil
}

func afterKey(t *testing.T, script []scene, c Condition) (Evidence, error) {
	t.Helper()
	emulator, err := screen.New(screen.CVT, screen.Size{Cols: 40, Rows: 4})
	if err != nil {
		t.Fatal(err)
	}
	device := &scripted{script: script, emulator: emulator, changed: make(chan struct{})}
	session := NewSession(device)
	defer func() { _ = session.Close() }()
	device.play(scene{write: "ready\r\n"})
	if err := session.Press(t.Context(), key.Key{Code: 's'}); err != nil {
		t.Fatal(err)
	}
	return session.Expect(t.Context(), c)
}

func TestWaitingRules(t *testing.T) {
	shortSleep = time.Sleep
	defer func() { shortSleep = nap }()
	const ms, erase = time.Millisecond, "\x1b[2J"
	noError := Condition{Absent: []string{"Error"}}
	blankRow := Check{Wanted: "a blank second row", Denies: true, Unmet: func(f *screen.Frame) string {
		return f.Rows[1].String()
	}}
	for _, test := range []struct {
		name      string
		script    []scene
		condition Condition
		basis     Basis
		cause     Cause
	}{
		{"new text holds at once", []scene{{at: ms, write: "Saved", state: Busy}}, Condition{Text: "Saved"}, OnEvent,
			0},
		{"old text holds at rest", nil, Condition{Text: "ready"}, OnSettled, 0},
		{"old text may yet go", []scene{{at: 600 * ms, write: erase}}, Condition{Text: "ready"}, "", WentIdle},
		{"an absence holds at rest", []scene{{at: ms, write: "Saved"}}, noError, OnSettled, 0},
		{"an absence is watched for the horizon", []scene{{at: 900 * ms, write: "Error"}}, noError, "", WentIdle},
		{
			"an absence beside new text is watched too", []scene{
				{at: ms, write: "Saved "}, {at: 500 * ms, write: "Error"},
			},
			Condition{Text: "Saved", Absent: []string{"Error"}}, "", WentIdle,
		},
		{"an absence is not judged during work", []scene{{state: Busy}}, noError, "", StillBusy},
		{
			"a count may yet grow", []scene{{at: ms, write: "a "}, {at: 500 * ms, write: "a "}},
			Condition{Text: "a ", Count: new(1)}, "", WentIdle,
		},
		{"a miss during work is no fail", []scene{{state: Busy}}, Condition{Text: "Saved"}, "", StillBusy},
		{"a miss after the end is one", []scene{{exit: &Exit{}}}, Condition{Text: "Saved"}, "", Ended},
		{"a wrong exit", []scene{{exit: &Exit{Code: 2}}}, Condition{Exit: &Exit{}}, "", Ended},
		{
			"a hold must last", []scene{{at: ms, write: "Saved"}, {at: 300 * ms, write: erase}},
			Condition{Text: "Saved", Hold: time.Second}, "", DidNotHold,
		},
		{
			"nothing is judged inside an update", []scene{{at: ms, write: "\x1b[?2026hSaved"}},
			Condition{Text: "Saved"}, "", UpdateOpen,
		},
		{"a new title", []scene{{at: ms, write: "\x1b]2;Notes\a"}}, Condition{Title: new("Notes")}, OnEvent, 0},
		{"a check that denies holds at rest", nil, Condition{Checks: []Check{blankRow}}, OnSettled, 0},
		{
			"a check that denies is watched, beside new text too",
			[]scene{{at: ms, write: "\x1b[HSaved"}, {at: 500 * ms, write: "\r\nlate"}},
			Condition{Text: "Saved", Checks: []Check{blankRow}}, "", WentIdle,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				evidence, err := afterKey(t, test.script, test.condition)
				var cause Cause
				if miss, ok := errors.AsType[*Miss](err); ok {
					cause = miss.Cause
				}
				if evidence.Basis != test.basis || cause != test.cause {
					t.Errorf("basis %q and cause %d (%v), want %q and %d", evidence.Basis, cause, err, test.basis,
						test.cause)
				}
			})
		})
	}
}

func TestOnlyAnEvenPaceIsProgress(t *testing.T) {
	const s = time.Second
	for paces, want := range map[[3]time.Duration]bool{{s, s, 2 * s}: true, {s / 10, s, 9 * s}: false} {
		synctest.Test(t, func(t *testing.T) {
			var f front
			for col, pace := range paces {
				time.Sleep(pace) // on the fake clock
				f.reach(screen.Point{Col: col + 1})
			}
			if f.growing() != want {
				t.Errorf("steps after %v: growing is %v", paces, !want)
			}
		})
	}
}
