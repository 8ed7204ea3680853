package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptible returns a context that a signal to stop ends. A second one ends assay at once; its
// keepers then kill what is left. A hangup is never that second one, and nor is a signal on the heels
// of the first: a closing terminal, and timeout(1), each send two.
func interruptible() (context.Context, func()) {
	const echo = 50 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	caught := make(chan os.Signal, 4)
	signal.Notify(caught, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as nohup leaves it
		signal.Notify(caught, syscall.SIGHUP)
	}
	// With this a closed output pipe is a write error, and cleanup still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		if _, open := <-caught; open {
			cancel()
		}
		first := time.Now()
		for next := range caught {
			if next != syscall.SIGHUP && time.Since(first) > echo {
				os.Exit(int(exitInterrupted))
			}
		}
	}()
	return ctx, func() {
		signal.Stop(caught)
		close(caught)
	}
}
