package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// The kernel lets ctrl+z stop only a program that has a parent in its own session, as a shell's job
// has. A job leader is that parent: this binary, run again, which leads the session, starts the
// program in the foreground, and tells the keeper its pid and then how it ended.
const jobLeaderName = "assay-job"

// job is the keeper's end of a job leader.
type job struct {
	pid    int
	pipe   *os.File
	report *bufio.Reader
}

// startJob starts a program under a job leader, and returns the leader's pid.
func startJob(path string, args []string, attr *syscall.ProcAttr) (int, *job, error) {
	self, err := executable()
	if err != nil {
		return 0, nil, err
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	attr.Files = append(attr.Files, theirs.Fd())
	leader, err := syscall.ForkExec(self, append([]string{jobLeaderName, path}, args...), attr)
	_ = theirs.Close()
	j := &job{pipe: ours, report: bufio.NewReader(ours)}
	if err == nil {
		j.pid, err = j.next()
	}
	if err == nil && j.pid < 0 {
		err = syscall.Errno(-j.pid)
	}
	if err != nil {
		_ = ours.Close()
		return 0, nil, err
	}
	return leader, j, nil
}

func (j *job) next() (n int, err error) {
	if _, err := fmt.Fscanln(j.report, &n); err != nil {
		return 0, unix.EIO
	}
	return n, nil
}

// status returns how the program ended, given how its leader did.
func (j *job) status(leader syscall.WaitStatus) syscall.WaitStatus {
	defer func() { _ = j.pipe.Close() }()
	status, err := j.next()
	if err != nil {
		return leader
	}
	return syscall.WaitStatus(status)
}

// leadJob is all that a job leader does.
func leadJob(path string, args []string) {
	const reportFD = 3
	unix.CloseOnExec(reportFD)
	report := os.NewFile(reportFD, "keeper")
	// It outlives the program, whatever they are both sent.
	signal.Notify(make(chan os.Signal, 1), unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, unix.SIGHUP)

	attr := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Foreground: true}}
	pid, err := syscall.ForkExec(path, args, attr)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		_, _ = fmt.Fprintln(report, -int(errno))
		return
	}
	_, _ = fmt.Fprintln(report, pid)
	for fd := range 3 {
		_ = unix.Close(fd)
	}
	go func() { // only a session's leader is told of a hang-up
		<-hangUps
		_ = unix.Kill(-pid, unix.SIGHUP)
		_ = unix.Kill(-pid, unix.SIGCONT)
	}()
	var status syscall.WaitStatus
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	_, _ = fmt.Fprintln(report, int(status))
}
