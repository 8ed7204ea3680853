package cli_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner"
)

// BenchmarkOutput times 64 MB through a case, and through a tmux pane with no client, as whole commands.
func BenchmarkOutput(b *testing.B) {
	const size = 64 << 20
	place := newBench(b, "tmux")
	var repaint strings.Builder
	for row := range 24 {
		fmt.Fprintf(&repaint, "\x1b[%d;1H\x1b[38;5;%dm%-60s\x1b[m\x1b[K", row+1, row+30, fmt.Sprint("process ", row, " is running at NUMBER percent"))
	}
	for _, kind := range [][2]string{
		{"plain", "NUMBER the quick brown fox jumps over the lazy dog, and runs on and on\n"},
		{"coloured", "\x1b[32mNUMBER\x1b[m the \x1b[1;31mquick\x1b[m brown \x1b[38;5;208mfox\x1b[m jumps \x1b[4mover\x1b[m the lazy dog\n"},
		{"repainting", repaint.String()},
	} {
		b.Run(kind[0], func(b *testing.B) {
			place.B = b
			var output strings.Builder
			for i := 0; output.Len() < size; i++ {
				output.WriteString(strings.ReplaceAll(kind[1], "NUMBER", fmt.Sprint(i)))
			}
			path := place.write("output", output.String())
			place.write("c.assay.yaml", fmt.Sprintf("timeout: 5m\ntrigger: {run: 'cat %s; echo THE-END; read a'}\nsteps: [expect: THE-END]", path))
			var ours, theirs, bare time.Duration
			most := 0.0
			for b.Loop() {
				took, megabytes := place.measure("./assay", "run")
				ours, most = ours+took, max(most, megabytes)
				theirs += place.time("tmux", "-S", "socket", "-f", os.DevNull, "new", "-d", "-x80", "-y24", "cat output; tmux wait -S done", ";", "wait", "done")
				bare += timeBarePty(b, path)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(b.N*size>>20)/ours.Seconds(), "assay-MB/s")
			b.ReportMetric(float64(b.N*size>>20)/theirs.Seconds(), "tmux-MB/s")
			b.ReportMetric(float64(b.N*size>>20)/bare.Seconds(), "pty-MB/s")
			b.ReportMetric(most, "assay-MB")
		})
	}
}

// timeBarePty reads a file through a pseudo-terminal, and throws it away.
func timeBarePty(b *testing.B, path string) time.Duration {
	b.Helper()
	began := time.Now()
	cat := exec.CommandContext(b.Context(), "cat", path)
	master, err := pty.Start(cat)
	if err != nil {
		b.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, master) // it ends with an error, once cat has gone
	if err := errors.Join(cat.Wait(), master.Close()); err != nil {
		b.Fatal(err)
	}
	return time.Since(began)
}

// writeSuite writes short cases, ten to a file.
func (b bench) writeSuite(dir string, count int) {
	for file := range count / 10 {
		var text strings.Builder
		for i := range 10 {
			fmt.Fprintf(&text, "---\nid: group%d/case%d\ntrigger: {run: 'printf Name?; read n; echo Hello, $n'}\nsteps: [expect: 'Name?', type: \"Ada\\n\", expect: 'Hello, Ada', expect: {exit: 0}]\n", file, i)
		}
		b.write(fmt.Sprintf("%s/%d.assay.yaml", dir, file), text.String())
	}
}

// BenchmarkScale times 10,000 cases against 1,000, and counts what a run of 1,000 in this process leaves open.
func BenchmarkScale(b *testing.B) {
	place := newBench(b)
	place.writeSuite("few", 1000)
	place.writeSuite("many", 10_000)
	var few, many time.Duration
	most := 0.0
	for b.Loop() {
		few += place.time("./assay", "-C", "few", "run")
		took, megabytes := place.measure("./assay", "-C", "many", "run")
		many, most = many+took, max(most, megabytes)
	}
	project, _ := runner.Load(place.dir + "/few")
	selected, _ := project.Select(cases.Filter{})
	var descriptors, goroutines [2]int
	for i, some := range [][]cases.Selected{selected[:10], selected} {
		run, _ := runner.Start(b.Context(), project, some, runner.Options{})
		run.Wait(nil)
		time.Sleep(100 * time.Millisecond) // for goroutines that are returning
		open, _ := os.ReadDir("/dev/fd")
		descriptors[i], goroutines[i] = len(open), runtime.NumGoroutine()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(few.Seconds()/float64(b.N), "s/1000")
	b.ReportMetric(many.Seconds()/few.Seconds(), "ratio")
	b.ReportMetric(most, "MB/10000")
	b.ReportMetric(float64(descriptors[1]-descriptors[0]), "leaked-fds")
	b.ReportMetric(float64(goroutines[1]-goroutines[0]), "leaked-goroutines")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// workbench opens it on a terminal, and waits for some text.
func (b bench) workbench(dir, shown string, env ...string) *ptydriver.Session {
	session, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{Args: []string{"sh", "-c", "echo $$ > pid; exec ./assay -C " + dir}, Dir: b.dir, Env: slices.Concat(os.Environ(), env, []string{"TERM=" + ptydriver.Term})}})
	if err != nil {
		b.Fatal(err)
	}
	b.await(session, ptydriver.Condition{Text: shown})
	return session
}

func (b bench) await(session *ptydriver.Session, c ptydriver.Condition) {
	if _, err := session.Expect(b.Context(), c); err != nil {
		b.Fatal(err, "\n", session.Observe().Frame)
	}
}

// BenchmarkStart times assay --version beside git --version, and the workbench until its first frame and until it lists 5,000 cases.
func BenchmarkStart(b *testing.B) {
	place := newBench(b, "git")
	place.writeSuite("many", 5000)
	var version, peer, frame, listed []time.Duration
	for b.Loop() {
		version, peer = append(version, place.time("./assay", "--version")), append(peer, place.time("git", "--version"))
		began := time.Now()
		session := place.workbench("many", "1 Cases")
		frame = append(frame, time.Since(began))
		place.await(session, ptydriver.Condition{Text: "case9"})
		listed = append(listed, time.Since(began))
		_ = session.Close()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(version), "version-ms")
	b.ReportMetric(median(peer), "git-ms")
	b.ReportMetric(median(frame), "first-frame-ms")
	b.ReportMetric(median(listed), "cases-listed-ms")
}

// BenchmarkWorkbenchLoad measures its share of a core over 10 s of nothing, and then the time from a key to its
// answer on the screen while eight targets print without end.
func BenchmarkWorkbenchLoad(b *testing.B) {
	const idle, ticksPerSecond = 10 * time.Second, 100
	place := newBench(b)
	place.write("busy/c.assay.yaml", "matrix: {n: [1, 2, 3, 4, 5, 6, 7, 8]}\ntimeout: 10m\ntrigger: {run: 'exec seq 99999999999'}\nsteps: [expect: never]")
	session := place.workbench("busy", "8 cases", "GOMAXPROCS=8") // for as many workers
	defer func() { _ = session.Close() }()
	ticks := func() (sum float64) {
		pid, _ := os.ReadFile(place.dir + "/pid")
		stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
		if err != nil {
			b.Skip(err)
		}
		var user, system float64
		_, _ = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
		return user + system
	}
	before := ticks()
	time.Sleep(idle)
	share := (ticks() - before) / ticksPerSecond / idle.Seconds()
	// Expect would also probe all of the busy processes, and that would count as the workbench's time.
	hit := func(r rune, shown string) time.Duration {
		began := time.Now()
		_ = session.Hit(b.Context(), key.Typing(r))
		for !strings.Contains(session.Observe().Frame.String(), shown) {
			if time.Since(began) > ptydriver.DefaultTimeout {
				b.Fatalf("%q is not shown:\n%s", shown, session.Observe().Frame)
			}
			time.Sleep(time.Millisecond)
		}
		return time.Since(began)
	}
	hit('R', "4/8")
	var answers []time.Duration
	for b.Loop() {
		answers = append(answers, hit('?', "esc close"), hit('?', "? help"))
	}
	_ = session.Hit(b.Context(), key.Typing('q'))
	place.await(session, ptydriver.Condition{Exit: &ptydriver.Exit{}})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*share, "idle-%")
	b.ReportMetric(median(answers), "key-median-ms")
	b.ReportMetric(answers[len(answers)*95/100].Seconds()*1000, "key-p95-ms")
}
