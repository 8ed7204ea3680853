package screen_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/assay/assay/ptydriver/screen"
)

func FuzzFrameJSON(f *testing.F) {
	f.Add([]byte(`{"cols":9,"rows":2,"lines":["a世b"],"cursor":{"row":1,"col":0},"styles":[{"row":0,"col":1,"len":2,"fg":3,"bg":"#102030","attrs":["bold"]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second screen.Frame
		if json.Unmarshal(data, &first) != nil || first.Size.Cols == 0 {
			return
		}
		written, _ := json.Marshal(&first)
		if err := json.Unmarshal(written, &second); err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		if again, _ := json.Marshal(&second); !bytes.Equal(written, again) {
			t.Errorf("%s became %s", written, again)
		}
	})
}

func FuzzParseStyle(f *testing.F) {
	f.Add("fg=red bg=#102030 bold")
	f.Add("80x24")
	f.Fuzz(func(t *testing.T, text string) {
		if style, err := screen.ParseStyle(text); err == nil {
			if again, err := screen.ParseStyle(style.String()); err != nil || again != style {
				t.Errorf("%v became %v, %v", style, again, err)
			}
		}
		if size, err := screen.ParseSize(text); err == nil && min(size.Cols, size.Rows) < 1 {
			t.Errorf("%v is accepted", size)
		}
	})
}
