package oracle

import "testing"

func FuzzJSONRecords(f *testing.F) {
	f.Add(`[{"a":{"b":[1,null,true,{}]}},{"":"x"}] 2`)
	f.Fuzz(func(t *testing.T, text string) {
		value, _, err := parseJSON(text)
		if err != nil {
			return
		}
		for _, r := range jsonRecords([]document{value}) {
			if len(r.fields) == 0 {
				t.Errorf("%s has nothing to compare", r.text)
			}
		}
	})
}
