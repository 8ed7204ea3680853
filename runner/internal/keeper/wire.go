package keeper

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A message is its length, then words with NUL between them. Files travel with
// its first byte. Both ends are the same binary, so there is no version.
const (
	msgStart    = "start"   // path, folder, argument count, arguments, environment
	msgStartJob = "job"     // the same, under a job leader
	msgStarted  = "started" // pid of the session's leader, pid of the program
	msgFailed   = "failed"  // errno
	msgExited   = "exited"  // pid, wait status, whether no descendant is left
	msgSweep    = "sweep"   // grace period
	msgSwept    = "swept"   // for each process: pid, command, leaked, killed
	msgFreeze   = "freeze"
	msgThaw     = "thaw"
	msgPing     = "ping" // which is also its answer
	msgQuit     = "quit"

	flagYes    = "y"
	headerSize = 4
)

func flag(b bool) string {
	if b {
		return flagYes
	}
	return ""
}

func number(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}

func send(socket *os.File, words []string, files ...*os.File) error {
	body := strings.Join(words, "\x00")
	data := append(binary.BigEndian.AppendUint32(make([]byte, 0, headerSize+len(body)), uint32(len(body))), body...)
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			fds[i] = int(f.Fd()) // which also makes it blocking, as programs expect
		}
		conn, err := socket.SyscallConn()
		if err != nil {
			return err
		}
		var sent int
		var sendErr error
		err = conn.Write(func(fd uintptr) bool {
			for sendErr = unix.EINTR; sendErr == unix.EINTR; {
				sent, sendErr = unix.SendmsgN(int(fd), data, unix.UnixRights(fds...), nil, 0)
			}
			return sendErr != unix.EAGAIN
		})
		if err := errors.Join(err, sendErr); err != nil || sent == len(data) {
			return err
		}
		data = data[sent:]
	}
	_, err := socket.Write(data)
	return err
}

// inbox cuts a stream into messages.
type inbox struct {
	from    io.Reader
	pending []byte
	buf     []byte
}

func newInbox(from io.Reader) *inbox { return &inbox{from: from, buf: make([]byte, 16<<10)} }

func (in *inbox) next() ([]string, error) {
	for {
		if len(in.pending) >= headerSize {
			if end := headerSize + int(binary.BigEndian.Uint32(in.pending)); len(in.pending) >= end {
				words := strings.Split(string(in.pending[headerSize:end]), "\x00")
				in.pending = in.pending[:copy(in.pending, in.pending[end:])]
				return words, nil
			}
		}
		n, err := in.from.Read(in.buf)
		if err != nil {
			return nil, err
		}
		in.pending = append(in.pending, in.buf[:n]...)
	}
}

// fileReader reads a socket and collects the files that come with the data.
type fileReader struct {
	socket int
	fds    []int
}

func (r *fileReader) Read(p []byte) (int, error) {
	const mostFiles = 3
	oob := make([]byte, unix.CmsgSpace(4*mostFiles))
	n, oobn, _, _, err := unix.Recvmsg(r.socket, p, oob, 0)
	switch {
	case err == unix.EINTR:
		return 0, nil
	case err != nil || n == 0:
		return 0, errors.Join(io.EOF, err)
	}
	messages, _ := unix.ParseSocketControlMessage(oob[:oobn])
	for i := range messages {
		fds, _ := unix.ParseUnixRights(&messages[i])
		for _, fd := range fds {
			unix.CloseOnExec(fd)
		}
		r.fds = append(r.fds, fds...)
	}
	return n, nil
}
