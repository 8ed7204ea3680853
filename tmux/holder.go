package tmux

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// One of these is the only argument of a private pane's placeholder. With the second it keeps its terminal.
const holderArgument, keepingArgument = "--assay-hold-pane", "--assay-keep-pane"

// needsRelay is a variable so that a test can try a relay anywhere.
var needsRelay = runtime.GOOS == "darwin"

// A pane lasts as long as its process, and tmux drops the last output of one that exits at once.
// So a private pane runs this binary, which gives its terminal up and waits. The real program
// is then started on that terminal by its caller, who sees its exit and its children.
func init() {
	if len(os.Args) != 2 || os.Args[1] != holderArgument && os.Args[1] != keepingArgument {
		return
	}
	if os.Args[1] == keepingArgument {
		_, _ = unix.Write(1, []byte{0})
		for { // until the hang-up ends it
			time.Sleep(time.Hour)
		}
	}
	signal.Ignore(unix.SIGHUP)
	if unix.IoctlSetInt(0, unix.TIOCNOTTY, 0) != nil {
		syscall.Exit(1)
	}
	_, _ = unix.Write(1, []byte{0}) // it draws nothing, and says that the terminal is free
	for hangUp := []unix.PollFd{{Fd: 0}}; ; {
		if n, err := unix.Poll(hangUp, -1); n > 0 || err != unix.EINTR {
			syscall.Exit(0)
		}
	}
}
