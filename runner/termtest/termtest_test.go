package termtest_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/termtest"
)

func ExampleStart() {
	_ = func(t *testing.T) { // func TestGreeting(t *testing.T)
		session := termtest.Start(t, "./greeter")
		termtest.Expect(t, session, ptydriver.Condition{Text: "Name?"})
		if err := session.Type(t.Context(), "Ada\n"); err != nil {
			t.Fatal(err)
		}
		termtest.Snapshot(t, session, "greeting")
	}
}

// spy is a test whose failures are only noted.
type spy struct {
	testing.TB
	log      strings.Builder
	cleanups []func()
}

func (s *spy) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }
func (s *spy) Error(args ...any)                 { fmt.Fprint(&s.log, args...) }
func (s *spy) Errorf(format string, args ...any) { fmt.Fprintf(&s.log, format, args...) }

func (s *spy) Fatal(args ...any) {
	s.Error(args...)
	runtime.Goexit()
}

// logOf runs a script, gives it a line, checks a condition, and returns the failures.
func logOf(t *testing.T, script string, c ptydriver.Condition) string {
	t.Helper()
	s := &spy{TB: t}
	var test sync.WaitGroup
	test.Go(func() {
		session := termtest.Start(s, "sh", "-c", script)
		if err := session.Type(t.Context(), "Ada\n"); err != nil {
			s.Fatal(err)
		}
		termtest.Expect(s, session, c)
	})
	test.Wait()
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	return s.log.String()
}

func TestOnlyAPassPasses(t *testing.T) {
	greeting := ptydriver.Condition{Text: "Hello, Ada"}
	for _, test := range []struct {
		script    string
		condition ptydriver.Condition
		want      string
	}{
		{`read a; echo "Hello, $a"; read b`, greeting, ""},
		{`read a; echo "Bye, $a"; read b`, greeting, "│ Bye, Ada"},
		{`read a; echo "Hello, $a"; kill -SEGV $$`, greeting, "killed by SIGSEGV"},
		{`read a; exit 3`, ptydriver.Condition{Absent: []string{"Error"}}, "proves nothing"},
		{`read a; read b`, ptydriver.Condition{}, "checks nothing"},
	} {
		got := logOf(t, test.script, test.condition)
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s: the log is %q, want %q", test.script, got, test.want)
		}
	}
}

func TestCompilesNoBrowserOrDatabase(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if heavy := regexp.MustCompile(`.*(cdproto|websocket|sqlite|pgx|dbus).*`).Find(out); heavy != nil {
		t.Errorf("it imports %s", heavy)
	}
}
