package redact

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/ptydriver/screen"
)

func TestText(t *testing.T) {
	r := New(map[string]string{"A": `hunter2"xyz`, "PIN": "91"})
	for text, want := range map[string]string{
		`key=hunter2"xyz.`:        "key=[secret:A].",
		`"hunter2\"xyz"`:          `"[secret:A]"`,
		"hunter2\"x\nyz and":      "[secret:A] and",
		"?k=hunter2%22xyz&":       "?k=[secret:A]&",
		"hhuunntteerr22 _h_u_n_t": "[secret:A]",
		"starts with hunte":       "starts with [secret:A]",
		"pin 91, hunk, hun>":      "pin [secret:PIN], hunk, [secret:A]>",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestNoSecretSurvivesOnAScreenOfAnyWidth(t *testing.T) {
	const letters = "ЖЩЮЯЪЫ日本語"
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringOfN(rapid.RuneFrom([]rune(letters)), 1, 30, -1).Draw(t, "secret")
		e, _ := screen.New(screen.CVT, screen.Size{Cols: rapid.IntRange(4, 40).Draw(t, "cols"), Rows: 30})
		defer e.Close()
		r := New(map[string]string{"S": secret})
		for _, c := range "token: " + secret + " ok" {
			_, _ = e.Write([]byte(string(c)))
			if shown := r.Passing(e.Frame()).String(); strings.ContainsAny(shown, letters) {
				t.Fatalf("shown:\n%s", shown)
			}
		}
		if got := r.Frame(e.Frame()); got.Cursor != e.Frame().Cursor || !strings.HasSuffix(strings.ReplaceAll(got.String(), "\n", ""), "ok") {
			t.Fatalf("what follows the secret was lost:\n%s", got)
		}
	})
}

func TestNoSecretSurvivesHoweverItIsDrawn(t *testing.T) {
	const letters = "ЖЩЮЯЪЫЬЭФЦЧШ"
	styles := []string{
		"C", "\x1b[1mC\x1b[m", "\x1b[38;5;9m\x1b[KC", "C\bC", "_\bC", "\x1b]8;;http://a\x1b\\C\x1b]8;;\a",
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := []rune(rapid.StringOfN(rapid.RuneFrom([]rune(letters)), stretch, 20, -1).Draw(t, "secret"))
		width := rapid.IntRange(1, 12).Draw(t, "width")
		indent := rapid.IntRange(0, width-1).Draw(t, "indent")
		left := rapid.SampledFrom([]string{"", "│", "files │ ", "12 "}).Draw(t, "left")
		right := rapid.SampledFrom([]string{"", "│", " │ side", " more"}).Draw(t, "right")
		style := rapid.SampledFrom(styles).Draw(t, "style")
		var drawn strings.Builder
		for row := range slices.Chunk(append([]rune(strings.Repeat("k", indent)), secret...), width) {
			drawn.WriteString(left)
			for _, c := range row {
				drawn.WriteString(strings.ReplaceAll(style, "C", string(c)))
			}
			drawn.WriteString(strings.Repeat(" ", width-len(row)) + right + "\r\n")
		}
		e, _ := screen.New(screen.CVT, screen.Size{Cols: 40, Rows: 40})
		defer e.Close()
		_, _ = e.Write([]byte(drawn.String()))
		r := New(map[string]string{"S": string(secret)})
		for form, kept := range map[string]string{
			"the screen": r.Frame(e.Frame()).String(), "the stream": r.Text(drawn.String()),
			"a message":      r.Showable(drawn.String()),
			"a quoted value": r.Showable(strconv.Quote(drawn.String())),
		} {
			if strings.ContainsAny(kept, letters) {
				t.Fatalf("%s has:\n%q", form, kept)
			}
		}
	})
}

func TestTheRowsBesideASecretKeepTheirLetters(t *testing.T) {
	r := New(map[string]string{"S": "quizzically"})
	got := r.Text("the script is just a size\nkey quizzically\nall is lazily done")
	if want := "the script is just a size\nkey [secret:S]\nall is lazily done"; got != want {
		t.Errorf("got %q", got)
	}
}
