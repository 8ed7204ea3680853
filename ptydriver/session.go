package ptydriver

import (
	"context"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// DefaultTimeout is how long input and conditions wait unless told otherwise.
const DefaultTimeout = 5 * time.Second

// Session gives input to a device and judges conditions on it, by the rules in
// the package comment. One goroutine at a time may use it.
type Session struct {
	// Timeout bounds each wait. Zero means DefaultTimeout.
	Timeout time.Duration
	// Settle, if set, makes a screen that stays unchanged for this long count
	// as idle, whatever the operating system says. It is for programs that poll
	// the terminal and never block on it.
	Settle time.Duration
	// KeyGap, if set, is asked how long to wait before each key or other input. Text
	// then goes key by key in line mode too.
	KeyGap func() time.Duration
	// OnProbe, if set, hears what the program was found doing.
	OnProbe func(Activity)

	device Device
	// before is what had been shown when the last input was given.
	before Observation
	// outputFrom is where in the stream the next output match may start.
	outputFrom int
	// settledOn is the frame on which the program settled since the last input.
	settledOn *screen.Frame
	// escapeSent says that the last input was a lone Escape.
	escapeSent bool
	// neverIdle says that the last wait before input ran out.
	neverIdle bool
	// midStep says that this action has already given some input.
	midStep bool
	// begun says that the program is known to be past starting up.
	begun bool
	// helpers are those that the program had when it was last ready for input, and
	// helpersKnown says that it has been.
	helpers      []int
	helpersKnown bool
	// exitChecked says that a condition has accepted how the program ended.
	exitChecked bool
	caveats     []Caveat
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
	s := &Session{device: device}
	if frame := device.Observe().Frame; frame != nil {
		s.before.Frame = screen.NewFrame(frame.Size)
	}
	return s
}

// Observe returns what the program has shown so far. Any goroutine may call it.
func (s *Session) Observe() Observation { return s.device.Observe() }

// Close closes the device.
func (s *Session) Close() error { return s.device.Close() }

// NoteInput tells the session that the program is about to be affected some
// other way, such as by a command that changes its files. What is on the screen
// now will not count as its answer.
func (s *Session) NoteInput() { s.before, s.settledOn = s.device.Observe(), nil }

// UncheckedExit returns how the program ended, if it has and no condition has asked.
func (s *Session) UncheckedExit() *Exit {
	if s.exitChecked {
		return nil
	}
	return s.device.Observe().Exit
}

// Caveat is a way in which the evidence is weaker than usual.
type Caveat string

// The caveats.
const (
	QuietTimeOnly Caveat = "Idleness was judged by quiet time alone"
	InputNotIdle  Caveat = "Input was sent to a program that never went idle"
	OldOutput     Caveat = "An output condition matched text that was written before the last input"
	HoldCutShort  Caveat = "The program ended before a hold was over, and left the condition true"
	EscapeOpen    Caveat = "An absence was judged inside an escape sequence that had not ended, and that hides what follows it"
	StreamOpen    Caveat = "Output was judged while a process that was left behind could still add to it"
)

// Caveats lists what has weakened the evidence so far.
func (s *Session) Caveats() []Caveat { return s.caveats }

func (s *Session) caveat(c Caveat) {
	if !slices.Contains(s.caveats, c) {
		s.caveats = append(s.caveats, c)
	}
}

func (s *Session) timeout() time.Duration {
	if s.Timeout > 0 {
		return s.Timeout
	}
	return DefaultTimeout
}

// probe asks what the program is doing. Where quiet time alone is to decide,
// any program that has taken its input is Unknown.
func (s *Session) probe() Activity {
	a := s.device.Probe()
	if s.OnProbe != nil {
		s.OnProbe(a)
	}
	if s.Settle > 0 && a.State != Exited {
		a.State = Unknown
	}
	return a
}

// pause waits until the device changes or d has passed.
func pause(ctx context.Context, changed <-chan struct{}, d time.Duration) error {
	if d < time.Millisecond {
		nap(d)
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
