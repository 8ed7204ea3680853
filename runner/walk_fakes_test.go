package runner_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/pilot"
)

// A spy stands between the runner and a backend, and notes all that reaches the backend. It gives its
// notes up as the error of Close, which puts them among the notes of the result.

const spyMark = "the spy saw"

type trace struct {
	mu    sync.Mutex
	lines []string
}

func (t *trace) addf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

func (t *trace) asError() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Errorf("%s %q", spyMark, t.lines)
}

// spyBackend runs programs for real, on pipes or on a pty, and makes up everything that has a surface.
type spyBackend struct{ backend.Backend }

func (b spyBackend) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	t := &trace{}
	session := spec.Session
	session.Waiting = nil
	t.addf("%s %+v", b.Info().Name, session)
	if len(spec.Args) > 0 {
		given := slices.DeleteFunc(slices.Clone(spec.Env), func(entry string) bool {
			return !strings.HasPrefix(entry, "TZ=") && !strings.HasPrefix(entry, "WALK=")
		})
		t.addf("%q %q", spec.Args[1:], given)
	}
	if !b.Info().Can(backend.Programs) {
		t.addf("%+v", spec.Page)
		return backend.Target{Surface: spySurface{t}}, nil
	}
	t.addf("%v %s %v", spec.Size, spec.Engine, spec.Emulation)
	var target backend.Target
	var err error
	if session.Pane == "" {
		target, err = b.Backend.Acquire(ctx, spec)
	} else {
		spec.Command = ptydriver.Command{Args: []string{"sh", "-c", walkScript}}
		target.Terminal, err = ptydriver.Open(spec.Config)
	}
	target.Terminal = spyDevice{target.Terminal, t}
	return target, err
}

// walkScript turns the mouse on, shows some text, and reads until it gets an empty line.
const walkScript = `stty -icanon -echo 2>/dev/null; printf '\033[?1003;1004h\033[?1006hOne Two 42'; ` +
	`while read -r line && [ -n "$line" ]; do :; done`

type spyDevice struct {
	ptydriver.Device
	*trace
}

func (d spyDevice) HangUp() error {
	d.addf("hang up")
	return nil
}

func (d spyDevice) Send(ctx context.Context, input []byte) error {
	d.addf("%q", input)
	return d.Device.Send(ctx, input)
}

func (d spyDevice) Resize(size screen.Size) error {
	d.addf("resize %v", size)
	return d.Device.Resize(size)
}

func (d spyDevice) Signal(sig syscall.Signal) error {
	d.addf("signal %v", sig)
	return nil
}

func (d spyDevice) Close() error { return errors.Join(d.Device.Close(), d.asError()) }

// spySurface is a page that never changes.
type spySurface struct{ *trace }

func (spySurface) Observe(_ context.Context, selectors []string) (*backend.View, error) {
	element := func(role, name string, row float64, children ...*backend.Node) *backend.Node {
		return &backend.Node{
			Ref: name, Role: role, Name: name, Labels: []string{name}, Block: true,
			Box: backend.Box{Y: 10 * row, W: 30, H: 8}, Children: append(children, &backend.Node{Text: name}),
		}
	}
	one := element("button", "One", 0)
	if i := slices.Index(selectors, ".one"); i >= 0 {
		one.Matches = []int{i}
	}
	field := element("textbox", "Field", 2)
	field.Value = new("")
	box := element("checkbox", "Box", 3)
	box.Checked = "true"
	list := element("combobox", "List", 4, element("option", "Small", 4), element("option", "Large", 4))
	root := &backend.Node{Children: []*backend.Node{one, element("button", "Two", 1), field, box, list, {Text: "42"}}}
	return &backend.View{
		Root: root, URL: "http://walk.test/", Tab: 1, Tabs: 2,
		Requests: []backend.Request{{Method: "GET", URL: "http://walk.test/", Status: 200, Done: true}},
	}, nil
}

func (spySurface) Reach(_ context.Context, ref string) (backend.Reach, error) {
	return backend.Reach{Spot: backend.Spot{Ref: ref}}, nil
}

func (s spySurface) Act(_ context.Context, action backend.Action) error {
	s.addf("%+v", action)
	return nil
}

func (spySurface) Picture(context.Context) ([]byte, error) { return noise(1, 64), nil }

func (s spySurface) Close(context.Context) error { return s.asError() }

// noise returns a square picture in which no two parts are alike.
func noise(seed uint64, side int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	picture := image.NewGray(image.Rect(0, 0, side, side))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(random.UintN(256))
	}
	return pngfile.Encode(picture)
}

// spyPilot ends each step at once, and gives as its reason a digest of all that it was told.
type spyPilot struct{}

func (spyPilot) Next(_ context.Context, turn pilot.Turn) (pilot.Call, error) {
	left, _, _ := strings.Cut(turn.Left, " and ") // the time is not the same in every run
	told := sha256.Sum256(fmt.Append(turn.Picture, turn.Task, turn.Observation, turn.Verbs, left))
	return pilot.Call{Name: "conclude", Args: fmt.Appendf(nil, `{"outcome": "achieved", "why": "%x"}`, told)}, nil
}
