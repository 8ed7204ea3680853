//go:build linux && !amd64

package probe

// Newer architectures have only ppoll, pselect6 and epoll_pwait.
const (
	sysPoll = -2 - iota
	sysSelect
	sysEpollWait
	sysPause
)
