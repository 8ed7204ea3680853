package callhold

import (
	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_AARCH64

// olderCalls are those that this architecture has only in another form.
var olderCalls []watchedCall
