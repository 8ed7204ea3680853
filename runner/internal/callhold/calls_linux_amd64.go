package callhold

import (
	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/intercept"
)

// olderCalls are those that newer architectures have only in another form.
var olderCalls = []watchedCall{
	{
		number: unix.SYS_OPEN, verb: event.Creates, describe: pathAt(noFolder, 0),
		only: intercept.HasFlag(1, unix.O_CREAT),
	},
	{number: unix.SYS_RENAME, verb: event.Replaces, describe: pathAt(noFolder, 1)},
	{number: unix.SYS_UNLINK, verb: event.Removes, describe: pathAt(noFolder, 0)},
	{number: unix.SYS_MKDIR, verb: event.Creates, describe: pathAt(noFolder, 0)},
	{number: unix.SYS_POLL, verb: event.Waits, describe: nothing, only: intercept.IsPositive(2)},
	{number: unix.SYS_EPOLL_WAIT, verb: event.Waits, describe: nothing, only: intercept.IsPositive(3)},
	{number: unix.SYS_SELECT, verb: event.Waits, describe: longerThan(0, 4), only: intercept.IsSet(4)},
}
