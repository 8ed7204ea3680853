package adapters

import (
	"syscall"
	"testing"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/keeper"
)

// clause is what a backend promises by declaring a capability: after act, the
// script meets the condition.
type clause struct {
	name   string
	needs  backend.Capability
	script string
	act    func(t *testing.T, s *ptydriver.Session) error
	then   ptydriver.Condition
}

var contract = []clause{
	{"nothing written before an exit is lost", backend.Streams, "seq 20000; printf END; exit 3", nil,
		ptydriver.Condition{Output: "20000\nEND", Exit: &ptydriver.Exit{Code: 3}}},
	{"an exit does not wait for children", backend.Streams, `trap "" HUP; sleep 60 & exit 0`, nil, ptydriver.Condition{Exit: &ptydriver.Exit{}}},
	{"output has no escapes", backend.Streams, `printf 'a\033[1mb\n' >&2`, nil, ptydriver.Condition{Output: "ab"}},
	{"typed text stays text", backend.Typing, `read -r a; echo "[$a]"`,
		func(t *testing.T, s *ptydriver.Session) error { return s.Type(t.Context(), "C-c $(é);\n") }, ptydriver.Condition{Text: "[C-c $(é);]"}},
	{"input can end", backend.Typing, "cat; echo ended",
		func(t *testing.T, s *ptydriver.Session) error {
			return s.Press(t.Context(), key.Key{Code: 'd', Mods: key.Ctrl})
		}, ptydriver.Condition{Text: "ended"}},
	{"named keys arrive", backend.Keyboard, "stty raw -echo; cat -v",
		func(t *testing.T, s *ptydriver.Session) error { return s.Press(t.Context(), key.Key{Code: key.Up}) }, ptydriver.Condition{Text: "^[[A"}},
	{"signals arrive", backend.Signals, "exec sleep 60",
		func(t *testing.T, s *ptydriver.Session) error { return s.Signal(t.Context(), syscall.SIGUSR1) },
		ptydriver.Condition{Exit: &ptydriver.Exit{Signal: syscall.SIGUSR1}}},
	{"cells have places and styles", backend.Cells, `printf '\033[3;2H\033[1mx'`, nil,
		ptydriver.Condition{Text: "x", Within: screen.Rect{Row: 2, Rows: 1}, Look: ptydriver.Look{With: screen.Bold}, CursorCol: new(2)}},
	{"a reader is idle", backend.ProcessState, "read a", nil, ptydriver.Condition{Idle: true}},
	{"the program sees a new size", backend.Resizing, `trap "stty size" WINCH; while :; do read a; done`,
		func(t *testing.T, s *ptydriver.Session) error {
			return s.Resize(t.Context(), screen.Size{Cols: 50, Rows: 9})
		}, ptydriver.Condition{Text: "9 50"}},
	{"clicks arrive", backend.Pointer, `stty raw -echo; printf '\033[?1000h\033[?1006h'; cat -v`,
		func(t *testing.T, s *ptydriver.Session) error {
			return s.Click(t.Context(), screen.Point{Row: 1, Col: 2}, ptydriver.Left, 0)
		},
		ptydriver.Condition{Text: "^[[<0;3;2M"}},
}

func TestContract(t *testing.T) {
	processes, err := keeper.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer processes.Close()
	for _, b := range All() {
		if err := b.Available(); err != nil {
			t.Fatal(err)
		}
		for _, c := range contract {
			if !b.Info().Can(c.needs) {
				continue
			}
			t.Run(b.Info().Name+"/"+c.name, func(t *testing.T) {
				command := ptydriver.Command{Path: "/bin/sh", Args: []string{"sh", "-c", c.script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: t.TempDir()}
				target, err := b.Acquire(t.Context(), backend.Spec{
					Config: ptydriver.Config{Command: command, Size: screen.Size{Cols: 80, Rows: 24}}, Input: c.act != nil, Processes: processes,
				})
				if err != nil {
					t.Fatal(err)
				}
				s := ptydriver.NewSession(target.Terminal)
				if c.act != nil {
					err = c.act(t, s)
				}
				if err == nil {
					_, err = s.Expect(t.Context(), c.then)
				}
				if err != nil {
					t.Error(err)
				}
				for range 2 { // closing twice is allowed
					if err := s.Close(); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
}
