package tmux

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/screen"
)

// These tests hold the emulator to two others, xterm.js and tmux, wherever those two agree.

// drawn is what a terminal made of a stream.
type drawn struct {
	Screen     *screen.Frame `json:"screen"`
	Scrollback []string      `json:"scrollback"`
}

// aspects are compared one by one. Each counts only if the references agree on it and on the text.
var aspects = []struct {
	name string
	of   func(drawn) string
}{
	{"text", func(d drawn) string { return strings.Join(d.Screen.Lines(), "\n") }},
	{"cursor", func(d drawn) string { return fmt.Sprint(d.Screen.Cursor) }},
	{"scrollback", func(d drawn) string { return fmt.Sprintf("%q", d.Scrollback) }},
	{"styles", func(d drawn) (all string) {
		for y, row := range d.Screen.Rows {
			// tmux does not tell the colour of erased cells at the end of a row.
			for x, c := range row.Cells[:len(screen.CellsOf(row.String(), screen.Style{}))] {
				style := c.Seen().Style
				style.Line = screen.SingleLine // xterm.js does not tell it
				if style != (screen.Style{}) {
					all += fmt.Sprintf("%d,%d %s; ", y, x, style) //nolint:modernize // screens are small
				}
			}
		}
		return all
	}},
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// need skips a test that lacks something, except where everything is meant to be installed.
func need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
}

func drawOurs(t testing.TB, s stream) drawn {
	t.Helper()
	e, err := screen.NewWith(screen.CVT, s.Size, screen.Options{Rewrap: true})
	must(t, err)
	for _, p := range s.Parts {
		if p.Text == "" {
			must(t, e.Resize(p.Size))
		}
		_, _ = e.Write([]byte(p.Text))
	}
	d := drawn{Screen: e.Frame()}
	for _, row := range d.Screen.Scrollback.Rows() {
		d.Scrollback = append(d.Scrollback, row.String())
	}
	return d
}

func startProgram(t testing.TB, cmd *exec.Cmd) (in io.WriteCloser, out io.Reader) {
	t.Helper()
	need(t, cmd.Err)
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err = cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	return in, out
}

func startXterm(t testing.TB) func(stream) drawn {
	t.Helper()
	modules, _ := filepath.Abs("../testdata/node_modules")
	_, err := os.Stat(filepath.Join(modules, "@xterm/headless"))
	need(t, err)
	cmd := exec.CommandContext(t.Context(), "node", "testdata/xterm.js")
	cmd.Env = append(os.Environ(), "NODE_PATH="+modules)
	cmd.Stderr = os.Stderr
	in, out := startProgram(t, cmd)
	answers := json.NewDecoder(out)
	return func(s stream) (d drawn) {
		must(t, json.NewEncoder(in).Encode(s))
		must(t, answers.Decode(&d))
		return d
	}
}

// tmuxPane is a pane that the test writes to, as a program would.
type tmuxPane struct {
	*Pane
	tty     *os.File
	answers *bufio.Reader
}

func startTmux(t testing.TB) *tmuxPane {
	t.Helper()
	dir := t.TempDir()
	pane, err := Start(func(args ...string) (io.WriteCloser, io.Reader, func(), error) {
		cmd := exec.CommandContext(t.Context(), "tmux", args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "TMUX=")
		in, out := startProgram(t, cmd)
		return in, out, func() {}, nil
	}, "./socket", screen.Size{Cols: 80, Rows: 24})
	must(t, err)
	must(t, pane.client.run(nil, "set -g history-limit 1000", "set -g destroy-unattached on"))
	tty, err := os.OpenFile(pane.tty, os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _ = tty.Close() })
	_, err = term.MakeRaw(tty.Fd())
	must(t, err)
	return &tmuxPane{Pane: pane, tty: tty, answers: bufio.NewReader(tty)}
}

// write returns once tmux has drawn the text, which it has when it answers the query that follows.
func (p *tmuxPane) write(t testing.TB, text string) {
	t.Helper()
	_, err := p.tty.WriteString(text + "\x1b[5n")
	must(t, err)
	_, err = p.answers.ReadString('n')
	must(t, err)
}

func (p *tmuxPane) draw(t testing.TB, s stream) (d drawn) {
	t.Helper()
	p.write(t, "\x1b[?1049l")
	must(t, p.Resize(s.Size))
	text := "\x1bc\x1b7\x1b[3J"
	for _, part := range s.Parts {
		text += part.Text
		if part.Text == "" {
			p.write(t, text)
			text = ""
			must(t, p.Resize(part.Size))
		}
	}
	p.write(t, text)
	must(t, p.Capture(func(frame *screen.Frame, _ screen.Flags) { d.Screen = frame }))
	must(t, p.client.run(func(replies [][]string) {
		d.Scrollback = replies[0][:len(replies[0])-d.Screen.Size.Rows]
	}, "capture-pane -p -S -"+p.target()))
	return d
}

// referees draw a stream on both references.
type referees struct {
	xterm func(stream) drawn
	tmux  *tmuxPane
}

// compare lists the aspects on which the references agree, and describes the first that we draw otherwise.
func (r referees) compare(t testing.TB, s stream) (agreed []string, fault string) {
	t.Helper()
	first := r.xterm(s)
	second := r.tmux.draw(t, s)
	ours := drawOurs(t, s)
	if first.Screen == nil {
		return nil, ""
	}
	for i, aspect := range aspects {
		want, got := aspect.of(first), aspect.of(ours)
		switch {
		case want != aspect.of(second) && i == 0:
			return nil, ""
		case want != aspect.of(second):
		case want != got:
			return agreed, fmt.Sprintf("%s\nour %s:\n%s\ntheirs:\n%s", s, aspect.name, got, want)
		default:
			agreed = append(agreed, aspect.name)
		}
	}
	return agreed, ""
}

// partedEarlier reports whether the references drew some beginning of a stream differently. If they end alike
// all the same, that is by chance, and says nothing of what is right.
func (r referees) partedEarlier(t testing.TB, s stream) bool {
	t.Helper()
	showsState := part{Text: "*\x1b[2;3r\x1b[H"} // where the cursor is, and whether origin mode is on
	for n := range s.Parts {
		start := stream{Size: s.Size, Parts: append(slices.Clone(s.Parts[:n]), showsState)}
		first := r.xterm(start)
		second := r.tmux.draw(t, start)
		for _, aspect := range aspects {
			if first.Screen == nil || aspect.of(first) != aspect.of(second) {
				return true
			}
		}
	}
	return false
}

// shrink leaves out each part that a fault does not need, and describes what is left.
func (r referees) shrink(t testing.TB, s stream, fault string) (stream, string) {
	t.Helper()
	for i, p := range slices.Backward(s.Parts) {
		if strings.Contains(p.Text, "?1049") { // these come in pairs
			continue
		}
		shorter := stream{Size: s.Size, Parts: slices.Delete(slices.Clone(s.Parts), i, i+1)}
		if _, found := r.compare(t, shorter); found != "" {
			s = shorter
			fault = found
		}
	}
	return s, fault
}

// compareStreams counts, for each aspect, the streams on which the references agree and we with them.
func compareStreams(t testing.TB, n int) map[string]int {
	t.Helper()
	r := referees{xterm: startXterm(t), tmux: startTmux(t)}
	counts := map[string]int{}
	for seed := range n {
		s := randomStream(seed)
		agreed, fault := r.compare(t, s)
		if fault != "" {
			s, fault = r.shrink(t, s, fault)
			if r.partedEarlier(t, s) {
				t.Logf("seed %d, on which the references agree by chance: %s", seed, fault)
				counts["by-chance"]++
				continue
			}
			t.Errorf("seed %d: %s", seed, fault)
		}
		for _, aspect := range agreed {
			counts[aspect]++
		}
		if len(agreed) > 0 && slices.ContainsFunc(s.Parts, func(p part) bool { return p.Text == "" }) {
			counts["resized"]++
		}
	}
	return counts
}

func TestRandomStreamsAreDrawnAsBothReferencesDrawThem(t *testing.T) {
	const streams = 400
	counts := compareStreams(t, streams)
	if counts["text"] < streams/2 || counts["resized"] == 0 || counts["scrollback"] == 0 || counts["styles"] == 0 {
		t.Errorf("the references agree on too few streams for the test to mean much: %v", counts)
	}
}

// BenchmarkRandomStreams compares b.N streams; pass -benchtime 10000x.
func BenchmarkRandomStreams(b *testing.B) {
	for aspect, n := range compareStreams(b, b.N) {
		b.ReportMetric(float64(n), aspect)
	}
}
