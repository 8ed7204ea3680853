package confine

import (
	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/intercept"
)

// These are the calls that newer architectures have only in another form.
var (
	olderWrites = []rule{
		{number: unix.SYS_OPEN, check: opens(noFolder, 0), only: intercept.HasFlag(1, forWriting)},
		{number: unix.SYS_CREAT, check: opens(noFolder, 0)},
		{number: unix.SYS_MKDIR, check: makes(noFolder, 0)},
		{number: unix.SYS_SYMLINK, check: makes(noFolder, 1)},
		{number: unix.SYS_LINK, check: makes(noFolder, 1)},
		{number: unix.SYS_UNLINK, check: removes(noFolder, 0)},
		{number: unix.SYS_RMDIR, check: removes(noFolder, 0)},
		{number: unix.SYS_RENAME, check: either(removes(noFolder, 0), replaces(noFolder, 1))},
	}
	olderSupervised = []rule{
		{number: unix.SYS_OPEN, check: opensTerminal(noFolder, 0), only: intercept.HasFlag(1, forWriting)},
		{number: unix.SYS_CREAT, check: opensTerminal(noFolder, 0)},
		{number: unix.SYS_CHMOD, check: changes(noFolder, 0, followed)},
		{number: unix.SYS_CHOWN, check: changes(noFolder, 0, followed)},
		{number: unix.SYS_LCHOWN, check: changes(noFolder, 0, notFollowed)},
		{number: unix.SYS_UTIME, check: changes(noFolder, 0, followed)},
		{number: unix.SYS_UTIMES, check: changes(noFolder, 0, followed)},
		{number: unix.SYS_FUTIMESAT, check: changes(0, 1, followed)},
	}
)
