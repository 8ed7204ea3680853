package rest

import (
	"testing"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// The traps in testdata try these rules on real programs. Here the clock is ours, so the edges can
// be tried too.

const ms = time.Millisecond

// machine is a made-up system, with a tracker that looks at it every 10 ms.
type machine struct {
	*Tracker
	now         time.Time
	files       map[int][]probe.File
	connections map[uint64]probe.Connection
	arguments   map[int][]string
}

func newMachine() *machine {
	now := time.Unix(1000, 0)
	return &machine{Tracker: New(now), now: now}
}

func (m *machine) Files(pid int) []probe.File               { return m.files[pid] }
func (m *machine) Connections() map[uint64]probe.Connection { return m.connections }
func (m *machine) HasTimers(int) bool                       { return false }
func (m *machine) Arguments(pid int) []string               { return m.arguments[pid] }
func (m *machine) Group(int) int                            { return 1 }
func (m *machine) Computed(int) time.Duration               { return 0 }

// pass lets time go by with these processes as they are, and returns the last outlook.
func (m *machine) pass(d time.Duration, processes ...probe.Process) (o Outlook) {
	for end := m.now.Add(d); m.now.Before(end); {
		m.now = m.now.Add(10 * ms)
		m.See(&probe.Sample{Began: m.now, Ended: m.now, Processes: processes, Whole: true}, m)
		o = m.Outlook(Question{Idle: m.Running() == "", Horizon: time.Second, Deadline: m.now.Add(5 * time.Second)})
	}
	return o
}

// reader is the program in its nth wait on the terminal.
func reader(n uint64, timeout time.Duration, files ...probe.File) probe.Process {
	wait := probe.Wait{Kind: probe.OnFiles, Terminal: true, Timeout: timeout, Files: files}
	return probe.Process{Pid: 1, Name: "app", Threads: []probe.Thread{{ID: 1, Switches: n, Wait: wait}}}
}

func child(pid int, name string, wait probe.Wait) probe.Process {
	return probe.Process{Pid: pid, Parent: 1, Name: name, Threads: []probe.Thread{{ID: pid, Switches: 1, Wait: wait}}}
}

func sleeper(pid int, d time.Duration) probe.Process {
	return child(pid, "sleep", probe.Wait{Kind: probe.OnSleep, Timeout: d})
}

func afterInput() *machine {
	m := newMachine()
	m.pass(10*ms, reader(0, 0))
	m.Input()
	return m
}

func wantOutlook(t *testing.T, got, want Outlook) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhichTimersCount(t *testing.T) {
	for timeout, want := range map[time.Duration]Outlook{
		0:           {},
		time.Second: {Due: "app has a timer due"},
		1200 * ms:   {Later: "app has a timer of 1.2s"},
		time.Minute: {},
	} {
		wantOutlook(t, afterInput().pass(10*ms, reader(1, timeout)), want)
	}
}

func TestAChainIsFollowedOneTimerPastTheHorizon(t *testing.T) {
	m := afterInput()
	m.pass(700*ms, reader(1, 700*ms))
	wantOutlook(t, m.pass(700*ms, reader(2, 700*ms)), Outlook{Due: "app has a timer due"})
	wantOutlook(t, m.pass(10*ms, reader(3, 700*ms)), Outlook{Unseen: "app keeps setting timers, which may hide others"})
}

func TestTheHorizonStandsStillDuringWork(t *testing.T) {
	m := afterInput()
	m.pass(10*ms, reader(1, 0))
	wantOutlook(t, m.pass(3*time.Second, reader(1, 0), sleeper(2, 3*time.Second)), Outlook{
		Work: "sleep is sleeping", Due: "sleep has a timer due",
	})
	wantOutlook(t, m.pass(10*ms, reader(2, 900*ms)), Outlook{Due: "app has a timer due"})
}

func TestAGapBetweenLooksCountsOnlyUntilATimerWentOff(t *testing.T) {
	m := afterInput()
	m.pass(900*ms, reader(1, 900*ms))
	for wait := range uint64(2) {
		m.now = m.now.Add(time.Second) // the machine stalls, or the program works unseen
		m.pass(10*ms, reader(1+wait, 900*ms))
	}
	wantOutlook(t, m.pass(10*ms, reader(2, 900*ms)), Outlook{Due: "app has a timer due"})
}

func TestALoopOfSleepsIsAChoreOnlyForTheInputThatStartedIt(t *testing.T) {
	m := afterInput()
	var o Outlook
	for pid := 2; pid < 6; pid++ {
		o = m.pass(100*ms, reader(1, 0), sleeper(pid, 100*ms))
	}
	wantOutlook(t, o, Outlook{Chore: "sleep is sleeping", Due: "sleep has a timer due"})
	m.Input()
	wantOutlook(t, m.pass(100*ms, reader(2, 0), sleeper(6, 100*ms)), Outlook{Due: "sleep has a timer due"})
}

func TestAChoreThatEndsHasUsedNoneOfTheHorizon(t *testing.T) {
	m := afterInput()
	for pid := 2; pid < 8; pid++ {
		m.pass(400*ms, reader(1, 0), sleeper(pid, 400*ms))
	}
	wantOutlook(t, m.pass(10*ms, reader(2, 900*ms)), Outlook{Due: "app has a timer due"})
}

func TestAServiceWorksUntilItHasAnswered(t *testing.T) {
	ours, theirs := probe.File{Kind: probe.Socket, Inode: 7}, probe.File{Kind: probe.Socket, Inode: 8}
	service := child(2, "api", probe.Wait{Kind: probe.OnFiles, Timeout: 5 * time.Second, Files: []probe.File{theirs}})
	service.Parent, service.Outside = 0, true
	m := afterInput()
	m.files = map[int][]probe.File{1: {ours}, 2: {theirs}}
	m.connections = map[uint64]probe.Connection{
		7: {TCP: true, Peer: 8, Sent: 9}, 8: {TCP: true, Peer: 7, Accepted: true},
	}
	wantOutlook(t, m.pass(10*ms, reader(1, 0, ours), service), Outlook{Work: "api has a request"})
	m.connections = map[uint64]probe.Connection{
		7: {TCP: true, Peer: 8, Sent: 9, Received: 2}, 8: {TCP: true, Peer: 7, Accepted: true, Sent: 2},
	}
	wantOutlook(t, m.pass(10*ms, reader(2, 0, ours), service), Outlook{})
}

func TestABusyProcessThatSharesAPipeIsNoBystander(t *testing.T) {
	pipe := []probe.File{{Kind: probe.Pipe, Inode: 5}}
	busy := probe.Process{Pid: 2, Parent: 1, Name: "find", Running: true}
	for want, files := range map[Outlook]map[int][]probe.File{{Bystander: "find"}: nil,
		{Work: "find is computing"}: {1: pipe, 2: pipe}} {
		m := newMachine()
		m.files = files
		m.pass(10*ms, reader(0, 0), busy)
		m.DismissStarters()
		m.Input()
		wantOutlook(t, m.pass(10*ms, reader(0, 0), busy), want)
	}
}

func TestAShellCountsUnlessTheProgramIsItsLastCommand(t *testing.T) {
	for script, want := range map[string]bool{
		"less notes": true, "seq 9 > n && LESS=-R /usr/bin/less n": true,
		"less notes; echo over": false, "less notes || echo over": false, "trap 'echo over' EXIT; less notes": false,
	} {
		m := newMachine()
		m.arguments = map[int][]string{9: {"/bin/sh", "-c", script}, 1: {"less", "notes"}}
		shell, pager := child(9, "sh", probe.Wait{Kind: probe.OnChild}), reader(0, 0)
		shell.Parent, pager.Parent = 0, 9
		m.pass(10*ms, shell, pager)
		if got := m.OnlyKeyboard(m.now); got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}
