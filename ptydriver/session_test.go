package ptydriver_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/ptydriver"
)

func Example() {
	ctx := context.Background()
	session, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{
		Args: []string{"sh", "-c", `printf "Name? "; read name; echo "Hello, $name!"`},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	_ = session.Type(ctx, "Ada\n")
	evidence, err := session.Expect(ctx, ptydriver.Condition{Text: "Hello, Ada!", Exit: &ptydriver.Exit{Code: 0}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(evidence.Seen.Frame)
	// Output:
	// Name? Ada
	// Hello, Ada!
}

func shell(t *testing.T, script string) *ptydriver.Session {
	t.Helper()
	s, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{Args: []string{"sh", "-c", script}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func mustHold(t *testing.T, s *ptydriver.Session, c ptydriver.Condition) ptydriver.Evidence {
	t.Helper()
	evidence, err := s.Expect(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func causeOf(err error) ptydriver.Cause {
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok {
		return miss.Cause
	}
	return 0
}

func TestEvidenceSaysWhatItRestsOn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says what a process waits for")
	}
	s := shell(t, "echo one; read a; read b; echo two")
	for _, step := range []struct {
		input     string
		condition ptydriver.Condition
		want      ptydriver.Basis
	}{
		{"", ptydriver.Condition{Text: "one"}, ptydriver.OnEvent},
		{"", ptydriver.Condition{Idle: true}, ptydriver.OnIdle},
		{"\n", ptydriver.Condition{Text: "one"}, ptydriver.OnSettled},
		{"\n", ptydriver.Condition{Absent: []string{"three"}}, ptydriver.OnExit},
	} {
		if err := s.Type(t.Context(), step.input); err != nil {
			t.Fatal(err)
		}
		if got := mustHold(t, s, step.condition).Basis; got != step.want {
			t.Errorf("%s held on %s, want %s", step.condition, got, step.want)
		}
	}
	if len(s.Caveats()) > 0 {
		t.Errorf("caveats: %v", s.Caveats())
	}
}

// silentDevice stands for a system that will not say what a program is doing.
type silentDevice struct{ ptydriver.Device }

func (d silentDevice) Probe() ptydriver.Activity {
	a := d.Device.Probe()
	if a.State != ptydriver.Exited {
		a.State = ptydriver.Unknown
	}
	return a
}

func TestQuietTimeDecidesWhereTheSystemWillNotSay(t *testing.T) {
	device, err := ptydriver.Open(ptydriver.Config{Command: ptydriver.Command{Args: []string{"sh", "-c", "echo up; read a; echo got $a; read b"}}})
	if err != nil {
		t.Fatal(err)
	}
	s := ptydriver.NewSession(silentDevice{device})
	defer func() { _ = s.Close() }()
	mustHold(t, s, ptydriver.Condition{Text: "up"})
	if err := s.Type(t.Context(), "x\n"); err != nil {
		t.Fatal(err)
	}
	mustHold(t, s, ptydriver.Condition{Text: "got x"})
	if basis := mustHold(t, s, ptydriver.Condition{Absent: []string{"Error"}}).Basis; basis != ptydriver.OnQuiet {
		t.Errorf("basis %s", basis)
	}
	if !slices.Contains(s.Caveats(), ptydriver.QuietTimeOnly) {
		t.Errorf("caveats: %v", s.Caveats())
	}
	if _, err := s.Expect(t.Context(), ptydriver.Condition{Text: "never", Timeout: 400 * time.Millisecond}); causeOf(err) != ptydriver.WentIdle {
		t.Errorf("a quiet wrong screen gives %v", err)
	}
}

func TestAWriteThatIsNeverReadMeetsItsDeadline(t *testing.T) {
	s := shell(t, "stty raw -echo; echo up; sleep 60")
	mustHold(t, s, ptydriver.Condition{Text: "up"})
	s.Timeout = 200 * time.Millisecond
	if err := s.Paste(t.Context(), strings.Repeat("x", 1<<20)); causeOf(err) != ptydriver.InputUnread {
		t.Errorf("got %v", err)
	}
}

func TestALargePasteArrivesWhole(t *testing.T) {
	s := shell(t, "stty raw -echo; echo up; head -c 300000 | wc -c")
	mustHold(t, s, ptydriver.Condition{Text: "up"})
	if err := s.Paste(t.Context(), strings.Repeat("x", 300000)); err != nil {
		t.Fatal(err)
	}
	mustHold(t, s, ptydriver.Condition{Text: "300000"})
}

func TestOutputThatWasDroppedProvesNothing(t *testing.T) {
	s := shell(t, "echo first; head -c "+strconv.Itoa(2*ptydriver.MaxOutput+1000)+" /dev/zero | tr '\\0' x")
	s.Timeout = 2 * time.Minute
	mustHold(t, s, ptydriver.Condition{Exit: &ptydriver.Exit{}})
	if _, err := s.Expect(t.Context(), ptydriver.Condition{Output: "first"}); causeOf(err) != ptydriver.OutputLost {
		t.Errorf("got cause %d", causeOf(err))
	}
}

func TestCloseEndsAProgramThatIgnoresSignals(t *testing.T) {
	s := shell(t, `trap "" TERM HUP; echo "$$."; while :; do sleep 1; done`)
	text := mustHold(t, s, ptydriver.Condition{Text: "."}).Seen.Frame.String()
	pid, err := strconv.Atoi(strings.TrimSuffix(text, "."))
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the program is still there: %v", err)
	}
}

func TestASignalIsShakenAsAKeyIs(t *testing.T) {
	s := shell(t, "trap : USR1; read a")
	gaps := 0
	s.KeyGap = func() time.Duration {
		gaps++
		return 0
	}
	if err := s.Signal(t.Context(), syscall.SIGUSR1); err != nil || gaps != 1 {
		t.Errorf("%d gaps were asked for: %v", gaps, err)
	}
}
