package record

import (
	"context"
	"os"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
)

// Kind is a kind of input.
type Kind uint8

// The kinds. Those from Check on are marks, which the program knows nothing of.
const (
	Press Kind = iota
	Paste
	Click
	ScrollUp
	ScrollDown
	Drag
	Resize
	Check
	// Match is a check for a pattern.
	Match
	Snapshot
	// nothing only waits for its turn, and is not kept.
	nothing
)

// Input is something that the person did.
type Input struct {
	Kind Kind
	Key  key.Key
	// Text is what was pasted, what to check for, or the snapshot's name.
	Text string
	// At is where the pointer is, and To where a drag ends.
	At, To screen.Point
	Size   screen.Size

	// patient gives the program longer to answer the input before this one.
	patient bool
}

// Mouse makes clicks and drags of what the left button does.
type Mouse struct {
	from screen.Point
	down bool
}

// Down says that the button went down.
func (m *Mouse) Down(at screen.Point) { *m = Mouse{from: at, down: true} }

// Up returns the click or the drag that ends here, if the button was down.
func (m *Mouse) Up(at screen.Point) []Input {
	if !m.down {
		return nil
	}
	m.down = false
	if at == m.from {
		return []Input{{Kind: Click, At: at}}
	}
	return []Input{{Kind: Drag, At: m.from, To: at}}
}

// scene is what a program had come to show, between one input and the next.
type scene struct {
	*screen.Frame
	began time.Time
	// changes has each cell that changed in that time.
	changes map[screen.Point]change
}

type change struct {
	times int
	// last counts from the input.
	last time.Duration
}

// take is an input, and the scene that followed.
type take struct {
	Input
	line  ptydriver.Line
	after *scene
	// masked says that it went into a field which the program hides by itself.
	masked bool
}

// hidden reports whether it was given to a prompt for a password.
func (t take) hidden() bool { return t.masked || t.line.Canonical && !t.line.Echo }

type tape struct {
	opening *scene
	takes   []take
	exit    *ptydriver.Exit
	// exitAfter counts from the last input.
	exitAfter   time.Duration
	particulars []string
}

// mayYetDraw reports whether the last key may be the start of text, which a program that draws on a
// timer shows only after it has gone idle. A key that is held down is not waited for.
func (t *tape) mayYetDraw(next Input) bool {
	if len(t.takes) == 0 {
		return false
	}
	last := t.takes[len(t.takes)-1]
	return last.Kind == Press && character(last.Key) != "" && !last.line.Canonical && last.Key != next.Key
}

func newScene(f *screen.Frame) *scene {
	return &scene{Frame: f, began: time.Now(), changes: map[screen.Point]change{}}
}

func (s *scene) become(f *screen.Frame) {
	for row := range f.Size.Rows {
		if f == s.Frame || row < len(s.Rows) && f.Rows[row].Equal(s.Rows[row]) {
			continue
		}
		for col := range f.Size.Cols {
			if at := (screen.Point{Row: row, Col: col}); f.At(at).Text != s.At(at).Text {
				s.changes[at] = change{s.changes[at].times + 1, time.Since(s.began)}
			}
		}
	}
	s.Frame = f
}

func listen(ctx context.Context, target runner.Handover, inputs <-chan Input, show func(*screen.Frame)) *tape {
	// A key that comes close behind another waits this long for the program's answer to that.
	const usualPatience, longPatience, frameGap = 150 * time.Millisecond, 2 * time.Second, 10 * time.Millisecond
	session, device := target.Session, target.Device
	session.Timeout = time.Second
	now := newScene(screen.NewFrame(device.Observe().Frame.Size))
	t := &tape{opening: now, particulars: target.Particulars}
	if host, err := os.Hostname(); err == nil {
		t.particulars = append(t.particulars, "@"+host)
	}
	look := func() {
		seen := device.Observe()
		now.become(seen.Frame)
		t.exit, t.exitAfter = seen.Exit, time.Since(now.began)
		show(seen.Frame)
	}
	var changed <-chan struct{}
	for due := time.After(0); t.exit == nil; {
		select {
		case <-ctx.Done():
			return t
		case <-changed:
			changed, due = nil, time.After(frameGap)
		case <-due:
			changed = device.Changed()
			look()
		case input, more := <-inputs:
			patience := usualPatience
			if input.patient {
				patience = longPatience
			}
			await := func(c ptydriver.Condition) {
				c.Timeout = max(patience-time.Since(now.began), frameGap)
				_, _ = session.Expect(ctx, c) // it is no check
				look()
			}
			await(ptydriver.Condition{Idle: true})
			if len(now.changes) == 0 && t.mayYetDraw(input) {
				await(ptydriver.Condition{Settled: true})
			}
			if !more || t.exit != nil {
				return t
			}
			if line := device.Line(); input.Kind != nothing && give(ctx, session, input) == nil {
				now = newScene(now.Frame)
				t.takes = append(t.takes, take{Input: input, line: line, after: now})
			}
		}
	}
	return t
}

func give(ctx context.Context, s *ptydriver.Session, input Input) error {
	switch input.Kind {
	case Press:
		return s.Hit(ctx, input.Key)
	case Paste:
		return s.Paste(ctx, input.Text)
	case Click:
		return s.Click(ctx, input.At, ptydriver.Left, 0)
	case ScrollUp:
		return s.Scroll(ctx, input.At, ptydriver.WheelUp)
	case ScrollDown:
		return s.Scroll(ctx, input.At, ptydriver.WheelDown)
	case Drag:
		return s.Drag(ctx, input.At, input.To)
	case Resize:
		return s.Resize(ctx, input.Size)
	case Check, Match, Snapshot, nothing:
	}
	return nil
}
