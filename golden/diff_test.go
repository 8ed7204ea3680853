package golden_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver/screen"
)

func frame(size screen.Size, stream string) *screen.Frame {
	e, err := screen.New(screen.CVT, size)
	if err != nil {
		panic(err)
	}
	defer e.Close()
	_, _ = e.Write([]byte(strings.ReplaceAll(stream, "\n", "\r\n")))
	return e.Frame()
}

const noCursor = "\x1b[?25l"

func shot(stream string, masks ...golden.Mask) *golden.Snapshot {
	return golden.OfScreen(frame(screen.Size{Cols: 30, Rows: 6}, stream), screen.Rect{}, masks)
}

func words(d golden.Diff) string {
	var all []string
	for _, c := range d.Changes {
		all = append(all, c.String())
	}
	return strings.Join(all, "; ")
}

func TestChangesInWords(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a\n\n\x1b[32mall is well", "a\n\n\x1b[31mall is well", `row 3: green to red, on "all is well"`},
		{"\x1b[7mone\x1b[m\ntwo", "one\n\x1b[7mtwo", `row 1: inverse to plain, on "one"; row 2: plain to inverse, on "two"`},
		{"q quit  h help", "q exit  h help", `row 1: "quit" to "exit"`},
		{"a b", "a  b", "row 1: spacing, from 1 to 2 columns"},
		{"a\nb\nc", "top\na\nb\nc", `row 1: added "top"`},
		{"a", "\x1b[?25ha", "cursor: hidden to row 1, column 2"},
		{"a\x1b[44m \x1b[m", "a", `row 1: on blue to plain`},
		{"a\x1b[1;31m \x1b[mb\x1b]2;title\a", "a b\x1b[8mconcealed", ""},
	} {
		if got := words(golden.Compare(shot(noCursor+c.before), shot(noCursor+c.after))); got != c.want {
			t.Errorf("%q to %q:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
	for after, want := range map[string]string{
		"a\nb": `line 2: added "(no-newline)"`, "a \nb\n": `line 1: added "·"`, "a\r\nb\n": `line 1: added "\r"`, "a\n\nb\n": "line 2: an empty line added",
	} {
		if got := words(golden.Compare(golden.OfText("a\nb\n", nil), golden.OfText(after, nil))); got != want {
			t.Errorf("%q: got %s, want %s", after, got, want)
		}
	}
}

func TestMasks(t *testing.T) {
	number, region := golden.Mask{Pattern: regexp.MustCompile(`\d+`)}, golden.Mask{Region: &screen.Rect{Col: 2, Rows: 1, Cols: 2}}
	for name, c := range map[string]struct {
		mask          golden.Mask
		before, after string
		same          bool
	}{
		"inside a region":             {region, "abXXcd", "ab\x1b[31m日\x1b[mcd", true},
		"just left of a region":       {region, "abXXcd", "aBXXcd", false},
		"just right of a region":      {region, "abXXcd", "abXXCd", false},
		"a longer match":              {number, "took 9ms", "took 120ms", true},
		"padding takes it up":         {number, "|9   |x", "|120 |x", true},
		"padding is used up":          {number, "|  9|x", "|120|x", true},
		"next to a match":             {number, "took 9ms", "took 9ns", false},
		"text moves by itself":        {number, "9 x", "9  x", false},
		"text moves the wrong way":    {number, "9 x", "10  x", false},
		"text moves too far":          {number, "9    x", "10 x", false},
		"the match is gone":           {number, "took 9", "took", false},
		"the match is on a new row":   {number, "a 9", "a\n9", false},
		"style next to a match":       {number, "9 ok", "10 \x1b[31mok", false},
		"a coloured bar has gone":     {number, "5 [\x1b[42m   \x1b[m]", "5000 []", false},
		"a coloured block is new":     {number, "100 OK", "9 OK\x1b[41m  \x1b[m", false},
		"a gauge has grown":           {number, "100 ━━━── x", "9 ━━━━━── x", false},
		"a border takes it up":        {number, "┌ 100 ──┐", "┌ 9 ────┐", true},
		"a status bar takes it up":    {number, "\x1b[7m100  x", "\x1b[7m9    x", true},
		"a highlight has moved":       {number, "a \x1b[7m1\x1b[m\n2\n", "a 1\n\x1b[7m2\x1b[m\n", false},
		"the cursor, to another row":  {number, "a 11\nb 22\x1b[1;3H", "a 11\nb 22\x1b[2;3H", false},
		"the cursor, left of a match": {number, "[ ] [ ] 10000\x1b[1;2H", "[ ] [ ] 1\x1b[1;6H", false},
		"the cursor, pushed along":    {number, "9 [ ]\x1b[1;4H", "100 [ ]\x1b[1;6H", true},
		"a word, but not inside one":  {golden.Mask{Word: "12"}, "id 12 of 512", "id 12 of 513", false},
	} {
		if diff := golden.Compare(shot(c.before, c.mask), shot(c.after, c.mask)); diff.Same() != c.same {
			t.Errorf("%s: %q", name, words(diff))
		}
	}
	if !shot("x", golden.Mask{Region: &screen.Rect{}}).Vacuous() || !shot("1\n2 3", number).Vacuous() || shot("a 1", number).Vacuous() || golden.OfText("", nil).Vacuous() {
		t.Error("only masks that cover everything are vacuous")
	}
	if golden.Compare(shot("a 9", number), shot("a "+golden.MaskGlyph)).Same() || golden.Compare(shot("a 9", number), shot("a \ufdd0")).Same() {
		t.Error("a program can draw something that passes for a mask")
	}
}

func TestSignatures(t *testing.T) {
	sign := func(before, after string) string { return golden.Compare(shot(before), shot(after)).Signature() }
	footer := sign("one\nq quit\n", "one\nq exit\n")
	for name, c := range map[string]struct {
		before, after string
		same          bool
	}{
		"on another row":      {"a\nb\nc\nq quit\n", "a\nb\nc\nq exit\n", true},
		"beside other text":   {"page 7   q quit\n", "page 7   q exit\n", true},
		"and one more":        {"one\nq quit\n", "two\nq exit\n", false},
		"and a style":         {"one\nq quit\n", "\x1b[1mone\x1b[m\nq exit\n", false},
		"and some spacing":    {"o e\nq quit\n", "o  e\nq exit\n", false},
		"and the cursor":      {"one\nq quit\n", "one\nq exit\n ", false},
		"in another colour":   {"one\nq quit\n", "one\nq \x1b[31mexit\n", false},
		"and a swatch":        {"\x1b[42m  \x1b[m  q quit\n", "\x1b[41m  \x1b[m  q exit\n", false},
		"and a bar":           {"q quit  page ━━━ x\n", "q exit  page x\n", false},
		"and an indent":       {"q quit\n", "      q exit\n", false},
		"twice on the screen": {"quit\nq quit\n", "exit\nq exit\n", false},
	} {
		if (sign(c.before, c.after) == footer) != c.same {
			t.Errorf("%s: same is %v", name, !c.same)
		}
	}
	if sign(noCursor+"T\nbody", noCursor+"T\nbody\x1b[6;1HF1") == sign(noCursor+"T\n\nbody\nmore", noCursor+"T\nbody\nmore\x1b[6;1HF1") {
		t.Error("a group hides an empty row that went")
	}
	if sign("a     ok|\n", "a   done|\n") != sign("abc      ok|\n", "abc    done|\n") {
		t.Error("padding that takes up a change splits its group")
	}
	if sign("total 3", "total 4") == sign("version 3", "version 4") {
		t.Error("two unrelated numbers make one group")
	}
	if sign("a\n", "a\nfooter\n") != sign("a\nb\nc\n", "a\nb\nc\nfooter\n") {
		t.Error("a new last line is not one group")
	}
}

var pieces = []string{
	"a", "bc", "7", " ", "  ", "\n", "\t", "\r", "日", "e\u0301", "\u0301", "\u00a0", "\u3000", "\u200d", "─", "|", `"`, `\`, "end", golden.MaskGlyph,
	"\xff", "\x00", "\x1b[31m", "\x1b[1m", "\x1b[7m", "\x1b[8m", "\x1b[44m", "\x1b[38;2;1;2;3m", "\x1b[m", "\x1b[K", "\x1b[H", noCursor,
}

func anySnapshot(t *rapid.T, text bool, masks ...golden.Mask) *golden.Snapshot {
	stream := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "stream"), "")
	if text {
		return golden.OfText(stream, masks)
	}
	return golden.OfScreen(frame(screen.Size{Cols: 6, Rows: 3}, stream), screen.Rect{}, masks)
}

func TestABaselineSurvivesARoundTripAndAnEditor(t *testing.T) {
	trailing := regexp.MustCompile(`[\s\x{a0}\x{3000}]*?\n`)
	rapid.Check(t, func(t *rapid.T) {
		s := anySnapshot(t, rapid.Bool().Draw(t, "text"), golden.Mask{Word: "7"})
		ref := golden.Ref{Case: rapid.StringN(1, 5, -1).Draw(t, "case"), Name: "n"}
		file := golden.Encode(ref, s)
		back, name, err := golden.Decode(append([]byte("\ufeff"), trailing.ReplaceAll(file, []byte("\r\n"))...))
		if err != nil || name != ref || !golden.Compare(s, back).Same() || !bytes.Equal(golden.Encode(ref, back), file) {
			t.Fatalf("%v\n%s", err, file)
		}
	})
}

func TestWithoutMasksOnlyEqualSnapshotsAreTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.Bool().Draw(t, "text")
		a, b := anySnapshot(t, text), anySnapshot(t, text)
		first, second := golden.Encode(golden.Ref{}, a), golden.Encode(golden.Ref{}, b)
		if diff := golden.Compare(a, b); diff.Same() != bytes.Equal(first, second) || !diff.Same() && diff.Summary(true) == "no change" {
			t.Fatalf("%q\n%s\n%s", words(diff), first, second)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(golden.Encode(golden.Ref{Case: "c", Name: "n"}, shot("\x1b[1;31mhi 日\n")))
	f.Add(golden.Encode(golden.Ref{Case: "c", Name: "n"}, golden.OfText("a \nb", nil)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, ref, err := golden.Decode(data); err == nil {
			if again, _, err := golden.Decode(golden.Encode(ref, s)); err != nil || !golden.Compare(s, again).Same() {
				t.Errorf("what was read does not survive being written: %v", err)
			}
		}
	})
}
