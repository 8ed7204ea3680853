package tmux

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// holderArgument is the only argument of a private pane's placeholder.
const holderArgument = "--assay-hold-pane"

// A pane lasts as long as its process, and tmux drops the last output of one that exits at once.
// So a private pane runs this binary, which gives its terminal up and waits. The real program
// is then started on that terminal by its caller, who sees its exit and its children.
func init() {
	if len(os.Args) != 2 || os.Args[1] != holderArgument {
		return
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
