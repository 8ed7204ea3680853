package screen_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/ptydriver/screen"
)

var engines = []screen.Engine{screen.CVT, screen.VT10x}

// recording is a stream with the screen that xterm.js and tmux both make of it.
type recording struct {
	name   string
	stream []byte
	want   *screen.Frame
	skip   []string
}

func recordings(t testing.TB) []recording {
	t.Helper()
	paths, _ := filepath.Glob("../../testdata/screens/*.bin")
	if len(paths) == 0 {
		t.Fatal("no recorded streams")
	}
	var all []recording
	for _, path := range paths {
		base := strings.TrimSuffix(path, ".bin")
		r := recording{name: filepath.Base(base), stream: read(t, path), want: new(screen.Frame)}
		var notes struct{ Skip []string }
		for _, into := range []any{r.want, &notes} {
			if err := json.Unmarshal(read(t, base+".json"), into); err != nil {
				t.Fatalf("%s: %v", base, err)
			}
		}
		r.skip = notes.Skip
		all = append(all, r)
	}
	return all
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type failer interface{ Fatal(args ...any) }

func draw(t failer, engine screen.Engine, size screen.Size, pieces ...string) *screen.Frame {
	e, err := screen.New(engine, size)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for _, p := range pieces {
		_, _ = e.Write([]byte(p))
	}
	return e.Frame()
}

func TestRecordedStreams(t *testing.T) {
	for _, r := range recordings(t) {
		for _, engine := range engines {
			t.Run(r.name+"/"+string(engine), func(t *testing.T) {
				got := draw(t, engine, r.want.Size, string(r.stream))
				if got.String() != r.want.String() {
					t.Fatalf("screen:\n%s\nwant:\n%s", got, r.want)
				}
				if got.Cursor != r.want.Cursor && !slices.Contains(r.skip, "cursor") {
					t.Errorf("cursor %v, want %v", got.Cursor, r.want.Cursor)
				}
				if slices.Contains(r.skip, "styles") {
					return
				}
				for row := range got.Size.Rows {
					for col := range got.Size.Cols {
						at := screen.Point{Row: row, Col: col}
						g, w := got.At(at).Seen(), r.want.At(at).Seen()
						g.Style = screen.Style{FG: g.Style.FG, BG: g.Style.BG, Attrs: g.Style.Attrs} // as recorded
						if g != w {
							t.Fatalf("%v is %s, want %s", at, g.Style, w.Style)
						}
					}
				}
			})
		}
	}
}

func TestScreenDoesNotDependOnHowTheStreamIsSplit(t *testing.T) {
	all := recordings(t)
	rapid.Check(t, func(t *rapid.T) {
		r := all[rapid.IntRange(0, len(all)-1).Draw(t, "recording")]
		engine := rapid.SampledFrom(engines).Draw(t, "engine")
		sizes := rapid.SliceOfN(rapid.IntRange(1, 9), 1, 7).Draw(t, "sizes")
		var pieces []string
		for rest := string(r.stream); rest != ""; {
			n := min(sizes[len(pieces)%len(sizes)], len(rest))
			pieces, rest = append(pieces, rest[:n]), rest[n:]
		}
		whole, split := draw(t, engine, r.want.Size, string(r.stream)), draw(t, engine, r.want.Size, pieces...)
		if !whole.SameCells(split) || whole.Cursor != split.Cursor || whole.Title != split.Title {
			t.Fatalf("%s in pieces:\n%s\nwhole:\n%s", r.name, split, whole)
		}
	})
}

func TestFrameSurvivesJSON(t *testing.T) {
	for _, r := range recordings(t) {
		before := draw(t, screen.CVT, r.want.Size, string(r.stream))
		data, err := json.Marshal(before)
		if err != nil {
			t.Fatal(err)
		}
		var after screen.Frame
		if err := json.Unmarshal(data, &after); err != nil {
			t.Fatalf("%s: %v", r.name, err)
		}
		if after.String() != before.String() || !slices.Equal(after.Runs(), before.Runs()) || after.Cursor != before.Cursor {
			t.Errorf("%s changed:\n%s\nwas:\n%s", r.name, &after, before)
		}
	}
}

func FuzzEmulator(f *testing.F) {
	for _, r := range recordings(f) {
		if len(r.stream) < 400 {
			f.Add(r.stream, uint8(20), uint8(5))
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, cols, rows uint8) {
		size := screen.Size{Cols: 2 + int(cols%40), Rows: 1 + int(rows%12)}
		for _, options := range []screen.Options{{}, {Rewrap: true, Images: true}, {Rewrap: true, Clusters: true}} {
			e, _ := screen.NewWith(screen.CVT, size, options)
			_, _ = e.Write(stream)
			_ = e.Resize(screen.Size{Cols: 2 + int(rows%30), Rows: 1 + int(cols%9)})
			_, _ = e.Write(stream)
			got := e.Frame().WithScrollback()
			if _, err := screen.ComposeWith(got.Size, got.Lines(), got.Runs(), options); err != nil {
				t.Fatalf("%+v drew an impossible frame: %v", options, err)
			}
			e.Close()
		}
	})
}

// A frame is made of the rows that have changed since the last.
func TestScreenDoesNotDependOnWhenItIsRead(t *testing.T) {
	tokens := []string{"a", "defghijkl", " ", "é", "世界", "\u0301", "\r", "\n", "\n\n\n", "\b", "\t", "\x1bM", "\x1b7", "\x1b8", "\x1bc"}
	for control := range strings.FieldsSeq("K 1K 2K J 2J H 2;3H 9;9H A D 31m 44m m 2;3r r L M S T @ P 2X 4h 4l ?7l ?7h ?1049h ?1049l 3b ?69h 2;4s ?69l") {
		tokens = append(tokens, "\x1b["+control)
	}
	rapid.Check(t, func(t *rapid.T) {
		engine := rapid.SampledFrom(engines).Draw(t, "engine")
		size := screen.Size{Cols: rapid.IntRange(2, 9).Draw(t, "cols"), Rows: rapid.IntRange(1, 4).Draw(t, "rows")}
		stream := rapid.SliceOfN(rapid.SampledFrom(tokens), 20, 80).Draw(t, "stream")
		watched, _ := screen.New(engine, size)
		defer watched.Close()
		for _, token := range stream {
			_, _ = watched.Write([]byte(token))
			watched.Frame()
		}
		if got, want := draw(t, engine, size, stream...), watched.Frame(); !got.SameCells(want) || got.Cursor != want.Cursor {
			t.Fatalf("read once:\n%s\nread throughout:\n%s", got, want)
		}
	})
}

func TestAMarkOnABlankScrollsAway(t *testing.T) {
	for _, engine := range engines {
		if got := draw(t, engine, screen.Size{Cols: 4, Rows: 1}, "\x1b[C\u0301\n").Lines(); got[0] != "" {
			t.Errorf("%s shows %q", engine, got)
		}
	}
}
