package gate

import (
	"bytes"
	"testing"
)

// Adding the hook only adds to a file, and only once.
func FuzzSettings(f *testing.F) {
	f.Add([]byte("\ufeff{\r\n\t// mine\r\n\t\"hooks\": {\"Stop\": [{},], /* more */},\r\n}"), false)
	f.Add([]byte(`{"version": 1, "hooks": {"stop": [{"command": "x"}]}}`), true)
	f.Fuzz(func(t *testing.T, old []byte, cursor bool) {
		h := hooks[map[bool]int{true: len(hooks) - 1}[cursor]]
		once, err := h.addTo(old, "assay gate")
		if err != nil {
			return
		}
		if twice, err := h.addTo(once, "assay gate"); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%v\n%s\n%s", err, once, twice)
		}
		rest := once
		for _, b := range bytes.Join(bytes.Fields(old), nil) {
			at := bytes.IndexByte(rest, b)
			if rest = rest[at+1:]; at < 0 && b != ',' {
				t.Fatalf("%q is lost from\n%s\n%s", b, old, once)
			}
		}
	})
}
