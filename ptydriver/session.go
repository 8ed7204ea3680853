package ptydriver

import (
	"context"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
	"github.com/assay/assay/ptydriver/internal/rest"
	"github.com/assay/assay/ptydriver/screen"
)

const (
	// DefaultTimeout is how long input and conditions wait unless told otherwise.
	DefaultTimeout = 5 * time.Second
	// DefaultHorizon is how far ahead a timer counts unless told otherwise.
	DefaultHorizon = time.Second
)

// Session gives input to a device and judges conditions on it, by the rules in
// the package comment. One goroutine at a time may use it.
type Session struct {
	// Timeout bounds each wait. Zero means DefaultTimeout.
	Timeout time.Duration
	// Horizon is how far ahead a timer keeps the program from being at rest, from when it first
	// went idle after the last input. Zero means DefaultHorizon.
	Horizon time.Duration
	// Settle, if set, makes a screen that stays unchanged for this long count
	// as idle, whatever the operating system says. It is for programs that spin
	// without ever sleeping.
	Settle time.Duration
	// KeyGap, if set, is asked how long to wait before each key or other input. Text
	// then goes key by key in line mode too.
	KeyGap func() time.Duration
	// OnProbe, if set, hears what the program was found doing.
	OnProbe func(Activity)
	// OnNote, if set, hears remarks that change no result, such as what a long wait was for.
	OnNote func(note string)

	device  Device
	tracker *rest.Tracker
	script  script
	lastInput
	pacing
	fate
	// outputFrom is where in the stream the next output match may start.
	outputFrom int
	// bellsBefore is how often the bell had rung when the last step of input began.
	bellsBefore int
	caveats     []Caveat
}

// lastInput is what a session knows of the last input, or of the start if there has been none.
type lastInput struct {
	// before is what had been shown at inputAt, when it was given.
	before  Observation
	inputAt time.Time
	// indirect says that it was not given through this terminal; see NoteInput.
	indirect bool
	// settledOn is the frame on which the program has settled since.
	settledOn *screen.Frame
	// answeredAnew says that a condition has since held on something new.
	answeredAnew bool
	// severalLines says that it was more than one line, so that a program may read some and discard the rest.
	severalLines bool
	// lineChecked says that a check has since been about the typed text itself.
	lineChecked bool
}

// Start opens a pseudo-terminal, starts a program on it and returns a session.
func Start(cfg Config) (*Session, error) {
	device, err := Open(cfg)
	if err != nil {
		return nil, err
	}
	return NewSession(device), nil
}

// NewSession takes charge of a device whose program has just started.
func NewSession(device Device) *Session {
	now := time.Now()
	s := &Session{device: device, tracker: rest.New(now), lastInput: lastInput{inputAt: now}}
	if frame := device.Observe().Frame; frame != nil {
		s.before.Frame = screen.NewFrame(frame.Size)
	}
	s.probe() // what other processes do now is not the program's doing
	return s
}

// Observe returns what the program has shown so far. Any goroutine may call it.
func (s *Session) Observe() Observation { return s.device.Observe() }

// Close closes the device.
func (s *Session) Close() error {
	s.script.close()
	return s.device.Close()
}

// NoteInput tells the session that the program is about to be affected some
// other way, such as by a command that changes its files. What is on the screen
// now will not count as its answer.
func (s *Session) NoteInput() {
	s.probe()
	seen := s.device.Observe()
	s.tracker.Input()
	s.bellsBefore = bellsOf(seen)
	s.lastInput = lastInput{before: seen, inputAt: time.Now(), indirect: true, lineChecked: s.lineChecked}
	if seen.Exit == nil {
		s.exposed = true
	}
}

// Caveat is a way in which the evidence is weaker than usual.
type Caveat string

// The caveats.
const (
	QuietTimeOnly Caveat = "Idleness was judged by quiet time alone"
	RunStateOnly  Caveat = "Idleness was judged by run state and quiet time, as what the program waits for is hidden"
	InputNotIdle  Caveat = "Input was sent to a program that never went idle"
	OldOutput     Caveat = "An output condition matched text that was written before the last input"
	HoldCutShort  Caveat = "The program ended before a hold was over, and left the condition true"
	EscapeOpen    Caveat = "An absence was judged inside an escape sequence that had not ended, and that hides what follows it"
	StreamOpen    Caveat = "Output was judged while a process that was left behind could still add to it"
	HorizonOnly   Caveat = "A check was watched only until the horizon, while something could still wake the program"
	TimerBeyond   Caveat = "A check was judged while a timer was due beyond the horizon"
	ScreenStale   Caveat = "A snapshot was taken of a screen that the last input had not changed, while more could come"
	ErrorCode     Caveat = "The program counted as healthy though it ended with an error code, as it reported no crash"
	CrashShown    Caveat = "The program counted as healthy though it printed the report of a crash, as it went on"
	NoAnswer      Caveat = "The program counted as healthy though the last input drew nothing; a thread may be stuck"

	inputDiscarded    Caveat = "The program discarded some input without reading it"
	pipelineUntold    Caveat = "A command of a pipeline ended, and it could not be seen whether it crashed"
	severalLines      Caveat = "Several lines were sent at once, and the program may not have read them all"
	crashReported     Caveat = "The output tells of a crash, which may be that of a command of the script"
	commandKilled     Caveat = "A command of the script was killed by SIGKILL, which the shell's exit code hides"
	crashLeftToScript Caveat = "A command of the script crashed, and the script may or may not have dealt with that"
)

// Caveats lists what has weakened the evidence so far.
func (s *Session) Caveats() []Caveat { return s.caveats }

func (s *Session) caveat(c Caveat) {
	if !slices.Contains(s.caveats, c) {
		s.caveats = append(s.caveats, c)
	}
}

// noteBlind says by which lesser means idleness has been judged.
func (s *Session) noteBlind() {
	if s.byRunState && s.Settle == 0 {
		s.caveat(RunStateOnly)
	} else {
		s.caveat(QuietTimeOnly)
	}
}

func (s *Session) timeout() time.Duration {
	if s.Timeout > 0 {
		return s.Timeout
	}
	return DefaultTimeout
}

func (s *Session) horizon() time.Duration {
	if s.Horizon > 0 {
		return s.Horizon
	}
	return DefaultHorizon
}

// probe asks what the program is doing. Where quiet time alone is to decide,
// any program that has taken its input is Unknown.
func (s *Session) probe() Activity {
	a := s.device.Probe()
	// A device that wraps another may have hidden the state.
	if a.State == Unknown {
		a.sample = nil
	}
	if a.sample != nil {
		s.tracker.See(a.sample, probe.System{Target: a.target})
		s.script.see(a.sample, a.target.Pid)
		if a.State == Busy {
			a.sumUp(s.tracker.Ignores)
		}
		s.followPolling(&a)
	}
	if a.likelyDiscarded {
		s.caveat(inputDiscarded)
	}
	s.byRunState = a.byRunState || s.byRunState && a.State == Exited
	if s.OnProbe != nil {
		s.OnProbe(a)
	}
	if s.Settle > 0 && a.State != Exited {
		a.State = Unknown
	}
	return a
}

// outlook says what may yet happen after a probe. It is empty where quiet time decides.
func (s *Session) outlook(a Activity, q rest.Question) rest.Outlook {
	if a.sample == nil || a.State == Unknown {
		return rest.Outlook{}
	}
	q.Idle = a.State == Idle
	q.Held = a.Unread && !a.onlyReplies && a.State != Exited || a.State == Waiting && a.Stopped && !s.stopSent
	return s.tracker.Outlook(q)
}

// shortSleep is a variable so that tests can run on a fake clock.
var shortSleep = nap

// pause waits until the device changes or d has passed.
func pause(ctx context.Context, changed <-chan struct{}, d time.Duration) error {
	if d < time.Millisecond {
		shortSleep(d)
		return context.Cause(ctx)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-changed:
	case <-timer.C:
	}
	return context.Cause(ctx)
}
