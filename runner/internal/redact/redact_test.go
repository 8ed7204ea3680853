package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/ptydriver/screen"
)

func TestText(t *testing.T) {
	r := New(map[string]string{"A": `hunter2"xyz`, "PIN": "91"})
	for text, want := range map[string]string{
		`key=hunter2"xyz.`:   "key=[secret:A].",
		`"hunter2\"xyz"`:     `"[secret:A]"`,
		"hunter2\"x\nyz and": "[secret:A] and",
		"?k=hunter2%22xyz&":  "?k=[secret:A]&",
		"starts with hunte":  "starts with [secret:A]",
		"pin 91, hunk, hun>": "pin [secret:PIN], hunk, [secret:A]>",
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
