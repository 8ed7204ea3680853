package pick_test

import (
	"testing"

	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/ptydriver/screen"
)

func TestPointingGivesTheSturdiestCondition(t *testing.T) {
	emulator, err := screen.New(screen.CVT, screen.Size{Cols: 40, Rows: 9})
	if err != nil {
		t.Fatal(err)
	}
	defer emulator.Close()
	_, _ = emulator.Write([]byte("\x1b[?25l" +
		"┌─[2] Files──────┐\r\n" +
		"│apple pie       │\r\n" +
		"│\x1b[7mpear tart       \x1b[m│\r\n" +
		"│plum jam        │\r\n" +
		"└────────────────┘\r\n" +
		"Saved at 10:42:07 in /box/7\r\n" +
		"ok\r\nok\r\n\x1b[8mhunter2"))
	s := pick.Read(emulator.Frame(), []string{"/box/7"}, func(pick.Phrase) bool { return false })
	for at, want := range map[screen.Point]string{
		{Row: 2, Col: 14}: "{within: Files, selected: pear tart}",
		{Row: 1, Col: 6}:  "{within: Files, text: apple pie}",
		{Row: 0, Col: 7}:  "{within: Files, lines: [apple pie, pear tart, plum jam]}",
		{Row: 5, Col: 1}:  "Saved at",
		{Row: 5, Col: 10}: `{regex: "at +\\d+:\\d+:\\d+"}`,
		{Row: 5, Col: 23}: "",
		{Row: 7, Col: 0}:  `{regex: "^ok$", row: 8}`,
		{Row: 8, Col: 1}:  "",
	} {
		if got := append(s.Conditions(at, draft.Literal), ""); got[0] != want {
			t.Errorf("at %v there are %q, want %s first", at, got, want)
		}
	}
}
