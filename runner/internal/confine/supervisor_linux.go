//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/internal/intercept"
)

// Supervisor confines the programs of one attempt. Close it once their processes have ended.
type Supervisor struct {
	*intercept.Server
	refusals
	plan     Plan
	landlock int
}

var available = sync.OnceValue(func() error {
	const withRenames = 2
	if landlockVersion() < withRenames {
		return errors.New("the kernel lacks Landlock of version 2, which comes with Linux 5.19, or has it turned off")
	}
	folder, err := os.MkdirTemp("", "assay-confine-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(folder) }()
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	s, err := Start(Plan{Folders: []string{resolved}})
	if err != nil {
		return err
	}
	defer s.Close()
	return intercept.Try(wrapperName, s.orders())
})

// Available says what this system lacks to confine a program, or returns nil.
func Available() error { return available() }

// Start begins to wait for confined commands.
func Start(plan Plan) (_ *Supervisor, err error) {
	s := &Supervisor{plan: plan, landlock: landlockVersion()}
	if s.Server, err = intercept.Listen(s.decide); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Supervisor) orders() string {
	text, _ := json.Marshal(orders{Address: s.Address(), Folders: s.plan.Folders, Landlock: s.landlock}) // plain data
	return string(text)
}

// Wrap returns a command that becomes cmd, confined.
func (s *Supervisor) Wrap(cmd ptydriver.Command) ptydriver.Command {
	cmd.Args = append([]string{wrapperName, s.orders(), cmd.Path}, cmd.Args...)
	cmd.Path = intercept.Self
	return cmd
}

// check returns what a call would do outside the confinement, or "" if nothing.
type check func(*Supervisor, intercept.Call) string

// rule is a system call that the supervisor looks at.
type rule struct {
	number uint32
	check  check
	only   *intercept.Argument
}

// writes are barred by Landlock. The supervisor only notes them, so that a result can say what was refused.
var writes = append([]rule{
	{number: unix.SYS_OPENAT, check: opens(0, 1), only: intercept.HasFlag(2, forWriting)},
	{number: unix.SYS_MKDIRAT, check: makes(0, 1)},
	{number: unix.SYS_MKNODAT, check: makes(0, 1)},
	{number: unix.SYS_SYMLINKAT, check: makes(1, 2)},
	{number: unix.SYS_LINKAT, check: makes(2, 3)},
	{number: unix.SYS_UNLINKAT, check: removes(0, 1)},
	{number: unix.SYS_RENAMEAT, check: either(removes(0, 1), replaces(2, 3))},
	{number: unix.SYS_RENAMEAT2, check: either(removes(0, 1), replaces(2, 3))},
}, olderWrites...)

const forWriting = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// The requests with which chattr(1) changes a file.
const setFlags, setExtendedFlags = unix.FS_IOC_SETFLAGS, 0x401c5820

// supervised are barred by the supervisor.
var supervised = append([]rule{
	{number: unix.SYS_OPENAT, check: opensTerminal(0, 1), only: intercept.HasFlag(2, forWriting)},
	{number: unix.SYS_TRUNCATE, check: changes(noFolder, 0, followed)},
	{number: unix.SYS_FCHMODAT, check: changes(0, 1, followed)},
	{number: unix.SYS_FCHMODAT2, check: changes(0, 1, byFlags(3))},
	{number: unix.SYS_FCHOWNAT, check: changes(0, 1, byFlags(4))},
	{number: unix.SYS_UTIMENSAT, check: changes(0, 1, byFlags(3))},
	{number: unix.SYS_SETXATTR, check: changes(noFolder, 0, followed)},
	{number: unix.SYS_REMOVEXATTR, check: changes(noFolder, 0, followed)},
	{number: unix.SYS_LSETXATTR, check: changes(noFolder, 0, notFollowed)},
	{number: unix.SYS_LREMOVEXATTR, check: changes(noFolder, 0, notFollowed)},
	{number: unix.SYS_FCHMOD, check: changesOpenFile},
	{number: unix.SYS_FCHOWN, check: changesOpenFile},
	{number: unix.SYS_FSETXATTR, check: changesOpenFile},
	{number: unix.SYS_FREMOVEXATTR, check: changesOpenFile},
	{number: unix.SYS_IOCTL, check: changesOpenFile, only: intercept.IsAmong(1, setFlags, setExtendedFlags)},

	{number: unix.SYS_KILL, check: (*Supervisor).kills, only: intercept.IsSet(1)},
	{number: unix.SYS_TKILL, check: actsOn("signal")},
	{number: unix.SYS_TGKILL, check: actsOn("signal")},
	{number: unix.SYS_RT_SIGQUEUEINFO, check: actsOn("signal")},
	{number: unix.SYS_RT_TGSIGQUEUEINFO, check: actsOn("signal")},
	{number: unix.SYS_PIDFD_SEND_SIGNAL, check: (*Supervisor).killsByDescriptor, only: intercept.IsSet(1)},
	{number: unix.SYS_SETPRIORITY, check: setsPriority(unix.PRIO_PROCESS)},
	{number: unix.SYS_IOPRIO_SET, check: setsPriority(ioOfProcess)},
	{number: unix.SYS_SCHED_SETAFFINITY, check: actsOn("reschedule"), only: intercept.IsSet(0)},
	{number: unix.SYS_SCHED_SETSCHEDULER, check: actsOn("reschedule"), only: intercept.IsSet(0)},
	{number: unix.SYS_SCHED_SETPARAM, check: actsOn("reschedule"), only: intercept.IsSet(0)},
	{number: unix.SYS_SCHED_SETATTR, check: actsOn("reschedule"), only: intercept.IsSet(0)},
	{number: unix.SYS_PRLIMIT64, check: actsOn("limit"), only: intercept.IsSet(2)},

	{number: unix.SYS_CONNECT, check: reaches(1, 2)},
	{number: unix.SYS_SENDTO, check: reaches(4, 5), only: intercept.IsSet(5)},
	{number: unix.SYS_SENDMSG, check: (*Supervisor).sendsMessage},
	{number: unix.SYS_SENDMMSG, check: (*Supervisor).sendsMessages},
}, olderSupervised...)

// missing are ways round the supervisor, and things that the whole machine shares. Programs can do without them.
var missing = []uint32{
	unix.SYS_IO_URING_SETUP, unix.SYS_OPENAT2, unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR,
	unix.SYS_ADD_KEY, unix.SYS_KEYCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_MSGGET, unix.SYS_MSGCTL, unix.SYS_SEMGET, unix.SYS_SEMCTL, unix.SYS_SHMGET, unix.SYS_SHMCTL,
}

func filter() intercept.Filter {
	f := intercept.Filter{Missing: missing, NativeOnly: true}
	for _, r := range slices.Concat(writes, supervised) {
		f.Rules = append(f.Rules, intercept.Rule{Number: r.number, Only: r.only})
	}
	return f
}

func (s *Supervisor) decide(call intercept.Call) intercept.Answer {
	if s.notes(supervised, call) {
		return intercept.Answer{Refusal: unix.EPERM}
	}
	s.notes(writes, call)
	return intercept.Answer{}
}

// notes reports whether one of some rules finds that a call reaches outside, and remembers the call if so.
func (s *Supervisor) notes(rules []rule, call intercept.Call) bool {
	i := slices.IndexFunc(rules, func(r rule) bool { return r.number == call.Number })
	if i < 0 {
		return false
	}
	what := rules[i].check(s, call)
	// Python tries to keep its compiled modules beside their source, and does not mind if it cannot.
	if what != "" && !strings.Contains(what, "/__pycache__") {
		s.add(what)
	}
	return what != ""
}
