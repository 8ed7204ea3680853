package event_test

import (
	"bytes"
	"testing"

	"github.com/assay/assay/runner/event"
)

func FuzzParseLine(f *testing.F) {
	f.Add([]byte(`{"type":"run-started","version":1,"run":"r","cases":[{"id":"a"}]}`))
	f.Add([]byte(`{"type":"step-finished","case":"a","frame":{"cols":4,"rows":2,"lines":["日a"],"cursor":{"row":0,"col":1},"styles":[{"row":0,"col":0,"len":2,"fg":1}]}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		e, err := event.ParseLine(line)
		if err != nil || e == nil {
			return
		}
		once, err := event.AppendLine(nil, e)
		if err != nil {
			return // such as a time that JSON cannot hold
		}
		if e, err = event.ParseLine(once); err != nil {
			t.Fatalf("%v: %s", err, once)
		}
		if twice, _ := event.AppendLine(nil, e); !bytes.Equal(once, twice) {
			t.Fatalf("%s became %s", once, twice)
		}
	})
}

func FuzzParseDisturbance(f *testing.F) {
	f.Add("key-gap:57ms:12")
	f.Add("after:a%2Cb,c")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := event.ParseDisturbance(text); err == nil {
			if again, err := event.ParseDisturbance(d.String()); err != nil || again.String() != d.String() {
				t.Fatalf("%q is written %q, and read back as %q: %v", text, d, again, err)
			}
		}
	})
}
