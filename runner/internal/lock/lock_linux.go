package lock

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// try binds an abstract socket. It leaves no file, and has the same reach as loopback does,
// whatever the user and TMPDIR.
func try(name string) (io.Closer, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	socket := os.NewFile(uintptr(fd), name)
	if err = unix.Bind(fd, &unix.SockaddrUnix{Name: "@" + name}); errors.Is(err, unix.EADDRINUSE) {
		err = errTaken
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}
