package pipes

import "golang.org/x/sys/unix"

const bytesQueued = unix.TIOCINQ
