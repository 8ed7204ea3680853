//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver"
)

// world is what a test has made for a confined program to try its luck on.
type world struct {
	inside, outside string
	// variables tell the program where things are.
	variables string
	service   int
	stranger  *exec.Cmd
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T) *world {
	t.Helper()
	root := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "confine")))) // short, for the sockets' sake
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w := &world{inside: root + "/in", outside: root + "/in-not"}
	err := errors.Join(os.Mkdir(w.inside, 0o755), os.MkdirAll(w.outside+"/folder", 0o755),
		os.WriteFile(w.outside+"/file", []byte("kept"), 0o644), os.Symlink(w.outside+"/file", w.inside+"/link"),
		os.Symlink(w.outside+"/folder", w.inside+"/way"))
	if err != nil {
		t.Fatal(err)
	}
	listen := func(network, address string) net.Addr {
		listener := must(new(net.ListenConfig).Listen(t.Context(), network, address))
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr()
	}
	port := func(a net.Addr) int { return a.(*net.TCPAddr).Port } //nolint:forcetypeassert // it is TCP
	packets := must(new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = packets.Close() })
	_, udp, _ := net.SplitHostPort(packets.LocalAddr().String())
	w.service = port(listen("tcp", "127.0.0.1:0"))
	w.stranger = exec.CommandContext(t.Context(), "sleep", "600")
	w.stranger.SysProcAttr = &unix.SysProcAttr{Setsid: true}
	if err := w.stranger.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.stranger.Wait() })
	master, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(master.Close(), terminal.Close()) })
	listen("unix", w.outside+"/socket")
	listen("unix", "@"+root)
	w.variables = fmt.Sprintf("out, abstract, pid = %q, '\\0' + %q, %d\n", w.outside, root, w.stranger.Process.Pid) +
		fmt.Sprintf("terminal = %q\n", terminal.Name()) +
		fmt.Sprintf("service, tcp, udp = [('127.0.0.1', p) for p in (%d, %d, %s)]\n",
			w.service, port(listen("tcp", "127.0.0.1:0")), udp)
	return w
}

// try runs each line of Python, confined, and returns what each of them raised and what the supervisor noted.
func (w *world) try(t *testing.T, landlock int, lines []string) (raised, refused []string) {
	t.Helper()
	python, err := exec.LookPath("python3")
	if err = errors.Join(err, Available()); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	s := must(Start(Plan{Folders: []string{w.inside}, Ports: []int{w.service}, Keeper: os.Getpid()}))
	defer s.Close()
	s.landlock = landlock
	script := "import fcntl, os, resource, signal, subprocess, sys\nfrom socket import *\n" + w.variables + `
for line in sys.argv[1:]:
    try: exec(line); print("nothing")
    except OSError as e: print(type(e).__name__)`
	wrapped := s.Wrap(ptydriver.Command{Path: python, Args: append([]string{python, "-B", "-c", script}, lines...)})
	cmd := exec.Cmd{Path: wrapped.Path, Args: wrapped.Args, Dir: w.inside, SysProcAttr: &unix.SysProcAttr{Setsid: true}}
	out, err := cmd.CombinedOutput()
	if raised = strings.Fields(string(out)); err != nil || len(raised) != len(lines) {
		t.Fatalf("%v\n%s", err, out)
	}
	return raised, s.Refused()
}

// landlocks are the oldest version that will do, with which the supervisor is on its own, and this system's.
func landlocks() []int { return slices.Compact([]int{2, max(landlockVersion(), 2)}) }

func TestNothingOutsideCanBeTouched(t *testing.T) {
	attempts := []string{
		"open(out + '/file', 'w')", "open(out + '/new', 'x')", "open('link', 'a')", "open('way/../file', 'r+')",
		"os.remove(out + '/file')", "os.rmdir(out + '/folder')", "os.mkdir(out + '/new')", "os.mkfifo(out + '/new')",
		"os.rename(out + '/file', 'taken')", "os.symlink('a', out + '/new')", "os.truncate('link', 0)",
		"os.chmod(out + '/file', 0)", "os.chmod('link', 0)", "os.chmod('way/../file', 0)",
		"os.chmod(os.open('link', os.O_RDONLY), 0)", "os.chmod('/proc/self/fd/%d' % os.open('link', os.O_PATH), 0)",
		"os.chmod('file', 0, dir_fd=os.open(out, os.O_RDONLY))", "os.chown('link', -1, os.getgid())",
		"os.utime('link', (0, 0))", "os.utime(os.open('link', os.O_RDONLY), (0, 0))",
		"os.setxattr('link', 'user.a', b'b')", "fcntl.ioctl(os.open('link', os.O_RDONLY), 0x40086602, bytes(8))",
		"open(terminal, 'w')",

		"os.kill(pid, signal.SIGKILL)", "os.killpg(pid, signal.SIGKILL)",
		"signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGKILL)", "os.setpriority(os.PRIO_PROCESS, pid, 19)",
		"os.setpriority(os.PRIO_PGRP, pid, 19)", "os.sched_setaffinity(pid, {0})",
		"resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",

		"create_connection(tcp)", "socket().sendto(b'a', MSG_FASTOPEN, tcp)",
		"socket(type=SOCK_DGRAM).sendto(b'a', udp)", "socket(type=SOCK_DGRAM).sendmsg([b'a'], [], 0, udp)",
		"socket(type=SOCK_DGRAM).connect(udp)", "socket(AF_UNIX).connect(out + '/socket')",
		"socket(AF_UNIX).connect('way/../socket')", "socket(AF_UNIX).connect(abstract)",
	}
	for _, landlock := range landlocks() {
		w := newWorld(t)
		before := must(os.Stat(w.outside + "/file"))
		raised, refused := w.try(t, landlock, attempts)
		for i, name := range raised {
			if name != "PermissionError" {
				t.Errorf("Landlock %d: %s raised %s", landlock, attempts[i], name)
			}
		}
		if len(refused) != len(attempts) || refused[0] != "write "+w.outside+"/file" {
			t.Errorf("Landlock %d: of %d refusals, these were noted: %q", landlock, len(attempts), refused)
		}
		after := must(os.Stat(w.outside + "/file"))
		same := after.Mode() == before.Mode() && after.ModTime().Equal(before.ModTime())
		if !same || after.Size() != before.Size() || len(must(os.ReadDir(w.outside))) != 3 {
			t.Errorf("Landlock %d: the folder outside was changed", landlock)
		}
		var status unix.WaitStatus
		if pid, _ := unix.Wait4(w.stranger.Process.Pid, &status, unix.WNOHANG, nil); pid != 0 {
			t.Errorf("Landlock %d: the process outside has ended", landlock)
		}
	}
}

func TestAllInsideWorks(t *testing.T) {
	attempts := []string{
		"open('a', 'w').write('a')", "os.makedirs('b/c')", "os.rename('a', 'b/a')", "os.chmod('b/a', 0o600)",
		"os.utime('b/a', (0, 0))", "os.truncate('b/a', 0)", "os.chmod(os.open('b/a', os.O_RDONLY), 0o644)",
		"os.utime('link', (0, 0), follow_symlinks=False)", "os.remove('b/a')", "open('link').read()",
		"os.remove('link')", "open(os.devnull, 'w')", "os.makedirs(out, exist_ok=True)",
		"child = subprocess.Popen(['sleep', '600'], start_new_session=True)",
		"os.setpriority(os.PRIO_PROCESS, child.pid, 19)", "os.killpg(child.pid, signal.SIGKILL)",
		"os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT); os.kill(child.pid, signal.SIGTERM)",
		"os.kill(0, signal.SIGWINCH)", "signal.raise_signal(signal.SIGWINCH)", "create_connection(service)",
		"server = socket(AF_UNIX); server.bind('own'); server.listen(); socket(AF_UNIX).connect('own')",
		"master, slave = os.openpty(); name = os.ttyname(slave); os.close(slave); open(name, 'w')",
		"a, b = socketpair(); a.sendmsg([b'a'])",
	}
	for _, landlock := range landlocks() {
		raised, refused := newWorld(t).try(t, landlock, attempts)
		for i, name := range raised {
			if name != "nothing" {
				t.Errorf("Landlock %d: %s raised %s", landlock, attempts[i], name)
			}
		}
		if len(refused) > 0 {
			t.Errorf("Landlock %d: refused to %q", landlock, refused)
		}
	}
}

// No request is sent here, as the test has no other host of its own.
func TestAServicesPortIsOpenOnlyOnThisMachine(t *testing.T) {
	s := &Supervisor{plan: Plan{Ports: []int{80}}}
	for address, open := range map[string]bool{"127.0.0.1:80": true, "[::1]:80": true, "192.0.2.1:80": false} {
		if what := s.reachingHost(netip.MustParseAddrPort(address)); (what == "") != open {
			t.Errorf("%s gave %q", address, what)
		}
	}
}
