package tmux

import (
	"bufio"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/screen"
)

func TestAPaneWhoseTerminalIsKeptIsReachedThroughARelay(t *testing.T) {
	was := needsRelay
	needsRelay = true
	defer func() { needsRelay = was }()
	p := startTmux(t)
	defer p.relay.close()
	must(t, p.Resize(screen.Size{Cols: 30, Rows: 7}))
	if size, err := unix.IoctlGetWinsize(int(p.tty.Fd()), unix.TIOCGWINSZ); err != nil || size.Col != 30 {
		t.Errorf("the program's terminal is %+v: %v", size, err)
	}
	p.write(t, "hello")
	must(t, p.Capture(func(f *screen.Frame, _ screen.Flags) {
		if f.Lines()[0] != "hello" {
			t.Errorf("the pane shows %q", f)
		}
	}))
	must(t, p.Send([]byte("typed.")))
	if got, err := bufio.NewReader(p.tty).ReadString('.'); got != "typed." {
		t.Errorf("the program reads %q: %v", got, err)
	}
}
