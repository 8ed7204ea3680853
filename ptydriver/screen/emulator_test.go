package screen_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/ptydriver/screen"
)

var small = screen.Size{Cols: 10, Rows: 4}

func open(t *testing.T, engine screen.Engine, size screen.Size, stream string) *screen.Emulator {
	t.Helper()
	e, err := screen.New(engine, size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	_, _ = e.Write([]byte(stream))
	return e
}

func TestAwkwardStreams(t *testing.T) {
	for name, c := range map[string]struct{ stream, want string }{
		"next line":                     {"ab\x1bEcd", "ab\ncd"},
		"mode 47":                       {"main\x1b[?47h\x1b[Halt\x1b[?47l", "main"},
		"title with byte 0x9c":          {"\x1b]2;“Ü”\ax", "x"},
		"bytes outside UTF-8":           {"a\xffb\xe2\x94c", "abc"},
		"erase after a full row":        {"0123456789\x1b[Kx", "0123456789\nx"},
		"restore after a full row":      {"\x1b70123456789\x1b8x", "x123456789"},
		"each screen saves its cursor":  {"ab\x1b[?1049h\x1b[3;3H\x1b7\x1b[?1049lc", "abc"},
		"repeat only follows a letter":  {"a\x1b[3b\x1b[m\x1b[3b", "aaaa"},
		"delete through a wide letter":  {"日本語\r\x1b[3P", " 語"},
		"insert pushes a wide one out":  {"12345678日\r\x1b[@", " 12345678"},
		"a mark joins a wide letter":    {"か\u3099x", "か\u3099x"},
		"a string that never ends":      {"a\x1b]0;" + strings.Repeat("x", 1<<20), "a"},
		"more parameters than are kept": {"\x1b[" + strings.Repeat("1;", 500) + "mx", "x"},
	} {
		for _, engine := range engines {
			if got := draw(t, engine, small, c.stream).String(); got != c.want {
				t.Errorf("%s on %s: %q, want %q", name, engine, got, c.want)
			}
		}
	}
}

func TestQueries(t *testing.T) {
	for _, c := range []struct{ query, modern, plain string }{
		{"ab\x1b[6n", "\x1b[1;3R", "\x1b[1;3R"},
		{"\x1b[2;3r\x1b[?6h\x1b[6n", "\x1b[1;1R", "\x1b[1;1R"},
		{"\x1b[5n", "\x1b[0n", "\x1b[0n"},
		{"\x1b[c", "\x1b[?62;22c", "\x1b[?6c"},
		{"\x1b]11;?\a", "\x1b]11;rgb:0000/0000/0000\a", "\x1b]11;rgb:0000/0000/0000\a"},
		{"\x1b]4;1;?\x1b\\", "\x1b]4;1;rgb:cdcd/0000/0000\x1b\\", "\x1b]4;1;rgb:cdcd/0000/0000\x1b\\"},
		{"\x1b[?2026$p", "\x1b[?2026;2$y", ""},
		{"\x1b[?25$p\x1b[?2027$p", "\x1b[?25;1$y\x1b[?2027;0$y", ""},
		{"\x1b[>1u\x1b[>3u\x1b[?u\x1b[<u\x1b[?u", "\x1b[?3u\x1b[?1u", ""},
		{"\x1b[>1u\x1b[?1049h\x1b[?u\x1b[?1049l\x1b[?u", "\x1b[?0u\x1b[?1u", ""},
		{"\x1b[18t", "\x1b[8;4;10t", ""},
		{"\x1b[1;31m\x1bP$qm\x1b\\", "\x1bP1$r0;1;31m\x1b\\", ""},
	} {
		for engine, want := range map[screen.Engine]string{screen.CVT: c.modern, screen.VT10x: c.plain} {
			if got := string(open(t, engine, small, c.query).TakeReplies()); got != want {
				t.Errorf("%s answers %q with %q, want %q", engine, c.query, got, want)
			}
		}
	}
}

func TestFindReadsAcrossSoftWrapsOnly(t *testing.T) {
	for name, c := range map[string]struct {
		stream, text string
		found        bool
	}{
		"wrapped":                    {"hello wonderful", "wonderful", true},
		"wrapped, then scrolled":     {"\n\n\nhello wonderful\r\n", "wonderful", true},
		"wrapped at a wide letter":   {"123456789日本", "9日", true},
		"wrapped at a space":         {"123456789 x", "9 x", true},
		"broken by a newline":        {"hello wond\r\nerful", "wonderful", false},
		"next row written anew":      {"hello wonderful\r\x1b[Kerful", "wonderful", false},
		"a line was put between":     {"hello wonderful\x1b[L\rerful", "wonderful", false},
		"newline in the text":        {"a \r\nb", "a\nb\n", true},
		"a trailing space":           {"Name? ", "Name? ", true},
		"composed and decomposed":    {"cafe\u0301", "café", true},
		"concealed":                  {"\x1b[8mx", "x", false},
		"gone with the other screen": {"\x1b[?1049hx\x1b[?1049l", "x", false},
	} {
		for _, engine := range engines {
			if found := len(draw(t, engine, small, c.stream).Find(c.text, screen.Rect{})) > 0; found != c.found {
				t.Errorf("%s on %s: found is %v", name, engine, found)
			}
		}
	}
}

func TestFindGivesCellsAndHonoursRegions(t *testing.T) {
	f := draw(t, screen.CVT, small, "a日b\r\n\r\n\r\n$ 日 ")
	matches := f.Find("日", screen.Rect{})
	if len(matches) != 2 || !slices.Equal(matches[0].Cells, []screen.Point{{Col: 1}, {Col: 2}}) {
		t.Errorf("matches: %+v", matches)
	}
	for rect, want := range map[screen.Rect]int{{Row: -1}: 1, {Rows: 1}: 1, {Col: 3}: 0, {Row: 9}: 0} {
		if got := len(f.Find("日", rect)); got != want {
			t.Errorf("in %+v: %d matches, want %d", rect, got, want)
		}
	}
	prompt := f.FindPattern(regexp.MustCompile(`(?m)^\$ (?P<word>\S+) $`), screen.Rect{})
	if len(prompt) != 1 || prompt[0].Groups["word"] != "日" {
		t.Errorf("prompt: %+v", prompt)
	}
}

func TestAnOpenUpdateShowsTheLastWholeFrame(t *testing.T) {
	e := open(t, screen.CVT, small, "old\x1b[?2026h\rnew")
	if f, text := e.Frame(), string(e.TakeText(nil)); f.String() != "old" || text != "old" || !f.Modes.Has(screen.Synchronized) {
		t.Errorf("inside: frame %q, text %q", f, text)
	}
	_, _ = e.Write([]byte("\x1b[?2026l"))
	if f, text := e.Frame(), string(e.TakeText(nil)); f.String() != "new" || text != "new" {
		t.Errorf("after: frame %q, text %q", f, text)
	}
}

func TestEchoIsMarkedUntilItIsOverwritten(t *testing.T) {
	for _, engine := range engines {
		e := open(t, engine, small, ">")
		e.WriteEcho([]byte("a日"))
		_, _ = e.Write([]byte("b\x1b[2Gc"))
		var marks []bool
		for _, c := range e.Frame().Rows[0].Cells {
			marks = append(marks, c.Echo)
		}
		if want := []bool{false, false, true, true, false}; !slices.Equal(marks, want) {
			t.Errorf("%s: marks %v, want %v", engine, marks, want)
		}
		if text := string(e.TakeText(nil)); text != ">bc" {
			t.Errorf("%s: text %q", engine, text)
		}
	}
}

func TestResizeKeepsTheCursorsLine(t *testing.T) {
	for _, engine := range engines {
		e := open(t, engine, small, "1\r\n2\r\n3\r\n4567日")
		if err := e.Resize(screen.Size{Cols: 5, Rows: 2}); err != nil {
			t.Fatal(err)
		}
		if f := e.Frame(); f.String() != "3\n4567" || f.Cursor != (screen.Point{Row: 1, Col: 4}) {
			t.Errorf("%s: %q with the cursor at %v", engine, f, f.Cursor)
		}
	}
}

func TestStyleSurvivesWords(t *testing.T) {
	for _, s := range []screen.Style{{}, {FG: screen.Palette(9), Attrs: screen.Bold | screen.Strike}, {FG: screen.Palette(200), BG: screen.RGB(0, 0, 1)}} {
		if got, err := screen.ParseStyle(s.String()); got != s || err != nil {
			t.Errorf("%q reads as %q, %v", s, got, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	var plain, coloured strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&plain, "%d the quick brown fox jumps over the lazy dog\r\n", i)
		fmt.Fprintf(&coloured, "\x1b[3%dm%d the quick\x1b[1m brown fox\x1b[m jumps over the lazy dog\r\n", i%8, i)
	}
	for name, stream := range map[string][]byte{"plain": []byte(plain.String()), "coloured": []byte(coloured.String())} {
		b.Run(name, func(b *testing.B) {
			e, _ := screen.New(screen.CVT, screen.Size{Cols: 80, Rows: 24})
			var text []byte
			b.SetBytes(int64(len(stream)))
			for b.Loop() {
				_, _ = e.Write(stream)
				text = e.TakeText(text[:0])
			}
		})
	}
}
