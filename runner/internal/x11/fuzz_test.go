package x11

import (
	"bytes"
	"testing"
)

func FuzzAuthority(f *testing.F) {
	f.Add(Authority("7", []byte("sixteen bytes...")))
	f.Fuzz(func(t *testing.T, file []byte) {
		if cookie := cookieIn(file, "7"); !bytes.Contains(file, cookie) || !bytes.Equal(cookieIn(append(Authority("7", []byte("ours")), file...), "7"), []byte("ours")) {
			t.Fatalf("the cookie is %q", cookie)
		}
	})
}
