package screen_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/ptydriver/screen"
)

func modern(t failer, size screen.Size, options screen.Options) *screen.Emulator {
	options.Rewrap = true
	options.Images = true
	e, err := screen.NewWith(screen.CVT, size, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestAFrameKeepsItsScrollbackAsItWas(t *testing.T) {
	e := modern(t, small, screen.Options{})
	var frames []*screen.Frame
	var texts []string
	for i := range 600 {
		_, _ = fmt.Fprintf(e, "\x1b[3%dmline %d goes on and on and on and on and on", i%8, i)
		frames = append(frames, e.Frame())
		texts = append(texts, fmt.Sprint(e.Frame().Scrollback.Len(), e.Frame().Scrollback.Last()))
		_, _ = e.Write([]byte("\x1b[2J\r"))
	}
	for i, f := range frames {
		if got := fmt.Sprint(f.Scrollback.Len(), f.Scrollback.Last()); got != texts[i] {
			t.Fatalf("frame %d had %s, and has %s", i, texts[i], got)
		}
	}
}

func TestRewrappingLosesNothing(t *testing.T) {
	words := []string{"a", "quick ", "世界", "e\u0301", "\r\n", "\x1b[31m", "\x1b[m", "\x1b]8;;x\a", "\x1b]8;;\a"}
	everything := regexp.MustCompile(`(?s).+`)
	read := func(f *screen.Frame) (cells []screen.Cell) {
		f = f.WithScrollback()
		for _, m := range f.FindPattern(everything, screen.Rect{}) {
			for _, p := range m.Cells {
				cells = append(cells, f.At(p))
			}
		}
		return slices.DeleteFunc(cells, func(c screen.Cell) bool { return c.Text == " " })
	}
	rapid.Check(t, func(t *rapid.T) {
		size := func() screen.Size {
			return screen.Size{Cols: rapid.IntRange(2, 20).Draw(t, "cols"), Rows: rapid.IntRange(1, 6).Draw(t, "rows")}
		}
		e := modern(t, size(), screen.Options{})
		_, _ = e.Write([]byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 60).Draw(t, "stream"), "")))
		want := read(e.Frame())
		for range 3 {
			_ = e.Resize(size())
			if got := read(e.Frame()); !slices.Equal(got, want) {
				t.Fatalf("at %s it has\n%s", e.Frame().Size, e.Frame().WithScrollback())
			}
		}
	})
}

func TestClustersSurviveJSON(t *testing.T) {
	e := modern(t, small, screen.Options{Clusters: true})
	_, _ = e.Write([]byte("👩‍👩‍👧\x1b[31m❤️\x1b[m🇫🇷👍🏽x❤️"))
	data, _ := json.Marshal(e.Frame())
	var got screen.Frame
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	for y, row := range e.Frame().Rows {
		if !slices.Equal(row.Cells, got.Rows[y].Cells) {
			t.Errorf("row %d was %v, and is %v", y, row.Cells, got.Rows[y].Cells)
		}
	}
	if want := (screen.Point{Row: 1, Col: 2}); got.Cursor != want {
		t.Errorf("the cursor is at %v, want %v", got.Cursor, want)
	}
}

func TestImagesCoverTheirCells(t *testing.T) {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 3*screen.CellWidth, 2*screen.CellHeight)))
	data := base64.StdEncoding.EncodeToString(file.Bytes())
	const iTerm, kitty, end = "\x1b]1337;", "\x1b_G", "\x1b\\"
	for stream, want := range map[string]string{
		"\x1bPq\"1;1;24;32#0~" + end:                                                "sixel 3x2",
		iTerm + "File=inline=1:" + data + end:                                       "iterm 3x2",
		iTerm + "File=inline=1;width=6:" + data + end:                               "iterm 6x4",
		iTerm + "File=name=YQ==:" + data + end:                                      " 0x0",
		kitty + "a=T,f=100,m=1;" + data[:8] + end + kitty + "m=0;" + data[8:] + end: "kitty 3x2",
		kitty + "f=100,i=7;" + data + end + kitty + "a=p,i=7,c=2,r=1" + end:         "kitty 2x1",
		kitty + "a=T,f=100,i=7;" + data + end + kitty + "a=d,d=i,i=7" + end:         " 0x0",
		kitty + "a=T,U=1,f=100,i=7;" + data + end + "\x1b[38;5;7m\U0010EEEE":        "kitty 1x1",
	} {
		e := modern(t, small, screen.Options{})
		_, _ = e.Write([]byte(stream))
		runs := e.Frame().Runs()
		first := append(runs, screen.Run{})[0]
		protocol, _, _ := strings.Cut(first.Style.Image, ":")
		if got := fmt.Sprintf("%s %dx%d", protocol, first.Len, len(runs)); got != want {
			t.Errorf("%.40q covers %s, want %s", stream, got, want)
		}
	}
}

func TestAnImageThatLooksDifferentHasAnotherName(t *testing.T) {
	const kitty, end = "\x1b_Ga=T,f=24,", "\x1b\\"
	names := map[string]string{}
	for _, stream := range []string{
		kitty + "s=2,v=1;AAAA////" + end, kitty + "s=1,v=2;AAAA////" + end,
		kitty + "s=2,v=1,x=1;AAAA////" + end, kitty + "s=2,v=1,z=-1;AAAA////" + end,
		"\x1bPq@" + end, "\x1bPq~" + end + "\x1bPq@" + end, "\x1bPqN" + end + "\x1bPq@" + end,
	} {
		e := modern(t, small, screen.Options{})
		_, _ = e.Write([]byte(stream))
		name := e.Frame().At(screen.Point{}).Style.Image
		if names[name] != "" {
			t.Errorf("%q and %q are both %s", stream, names[name], name)
		}
		names[name] = stream
	}
}
