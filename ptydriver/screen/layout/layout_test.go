package layout_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

var update = flag.Bool("update", false, "write the trees anew; read them before you commit them")

func stored(t testing.TB, name string) *screen.Frame {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	frame := &screen.Frame{}
	if err == nil {
		err = json.Unmarshal(data, frame)
	}
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

// Each frame is that of a real program, and its tree was read against the screen by a model.
func TestTreesOfRealPrograms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no frames")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		got := layout.Of(stored(t, name)).Tree()
		file := filepath.Join("testdata", name+".tree")
		if *update {
			_ = os.WriteFile(file, []byte(got), 0o600)
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s is\n%s\nwant\n%s%v", name, got, want, err)
		}
	}
}

func TestWhatCannotBeToldIsRefused(t *testing.T) {
	for _, c := range []struct{ frame, title, want string }{
		{"lazygit-files", "Worktrees", "not the one shown"},
		{"lazygit-files", "Vegetables", "no pane"},
		{"lazygit-files", "Commits", "more items"},
		{"lazygit-files", "Stash", "no line in"},
		{"lazygit-commit", "Commit", "2 panes"},
		{"lazygit-menu", "Files", "no pane"},
		{"whiptail", "Fruit", "more items"},
		{"mc-dialog", "left", "no pane"},
	} {
		if got := read(stored(t, c.frame), c.title); !strings.Contains(got, c.want) {
			t.Errorf("%s in %s gives %q, want %q", c.title, c.frame, got, c.want)
		}
	}
}

// boxed draws a pane that is 20 cells wide inside. Text between stars is in inverse.
func boxed(title string, rows ...string) string {
	fill := func(text, with string) string {
		width := 20 - utf8.RuneCountInString(strings.ReplaceAll(text, "*", ""))
		return starred.ReplaceAllString(text, "\x1b[7m$1\x1b[m") + strings.Repeat(with, width)
	}
	lines := []string{"\x1b[?25l┌" + fill(title, "─") + "┐"}
	for _, row := range rows {
		lines = append(lines, "│"+fill(row, " ")+"│")
	}
	return strings.Join(append(lines, "└"+fill("", "─")+"┘"), "\r\n")
}

var starred = regexp.MustCompile(`\*(.*?)\*`)

func TestLookAlikes(t *testing.T) {
	for name, c := range map[string]struct{ drawn, title, want string }{
		"a part of a word":   {boxed("Profiles", "*a*", "b"), "files", "no pane"},
		"a tab after a line": {boxed("* Files *│ Tags ", "*a*", "b"), "Tags", "not the one shown"},
		"a tab after a gap":  {boxed("* Files * Tags ", "*a*", "b"), "Tags", "not the one shown"},
		"a tab in brackets":  {boxed("[Files] Tags", "*a*", "b"), "Tags", "not the one shown"},
		"the tab shown":      {boxed("[Files] Tags", "*a*", "b"), "Files", "selected: a"},
		"a count in a title": {boxed("Files (1/20)", "*a*", "b"), "Files", "more items"},
		"a count on a rule":  {boxed("Files", "9/20 ───────", "*a*", "b"), "Files", "more items"},
		"a badge":            {boxed("Files", "aa", "bb * 3 new *"), "Files", "no line"},
		"a heading":          {boxed("Files", "*NAME  SIZE*", "a", "b"), "Files", "no line"},
		"under a heading":    {boxed("Files", "*NAME  SIZE*", "  a", "> b"), "Files", "selected: > b"},
		"a match":            {boxed("Files", "one", "*two*") + "\x1b[2;2H\x1b[?25h", "Files", "cursor is on another"},
		"a dialog inside": {
			boxed("Files", "*a*", "┌─Ask──────┐", "│Sure?     │", "│<Yes> <No>│", "└──────────┘"), "Files", "lies over",
		},
		"a box that floats": {
			boxed("Files", "*a*", "      ┌─Hi──┐", "      │x    │", "      └─────┘"), "Files", "lies over",
		},
	} {
		e, _ := screen.New(screen.CVT, screen.Size{Cols: 30, Rows: 10})
		_, _ = e.Write([]byte(c.drawn))
		if got := read(e.Frame(), c.title); !strings.Contains(got, c.want) {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

// read asks a pane for its lines and its selection, and returns the first refusal, or else the selection.
func read(frame *screen.Frame, title string) string {
	pane, err := layout.Of(frame).Find(title)
	if err != nil {
		return err.Error()
	}
	if _, err := pane.Lines(); err != nil {
		return err.Error()
	}
	selected, err := pane.Selection()
	if err != nil {
		return err.Error()
	}
	return "selected: " + selected[0]
}

func FuzzLayout(f *testing.F) {
	f.Add("┌─A─┬─B─┐\r\n│> a│   ▐\r\n│  b│<x>│\r\n└───┴───┘", uint8(7), uint8(3))
	f.Add("+-A-+\r\n|\x1b[7m世|\r\n+---+\r\n│ ● a\r\n│ ○ b", uint8(9), uint8(5))
	f.Fuzz(func(t *testing.T, stream string, cols, rows uint8) {
		e, _ := screen.New(screen.CVT, screen.Size{Cols: 2 + int(cols%30), Rows: 1 + int(rows%10)})
		_, _ = e.Write([]byte(stream))
		l := layout.Of(e.Frame())
		for _, p := range l.Panes {
			if clipped, _ := p.Inside.Clip(e.Frame().Size); clipped != p.Inside {
				t.Errorf("%+v is not on the screen:\n%s%s", p.Inside, l.Tree(), l.Summary())
			}
		}
		l.Tree()
	})
}
