package draft

import (
	"testing"

	"github.com/assay/assay/cases"
)

func TestAParameterReplacesWholeValuesOnly(t *testing.T) {
	d := Draft{
		Params: []cases.Setting{{Name: "pet", Value: "cat"}, {Name: "unused", Value: "Saved"}},
		Values: map[string]string{},
	}
	for _, step := range []struct {
		spell      func(string) string
		text, want string
	}{
		{d.Text, "concatenate", "concatenate"},
		{d.Text, "cat notes\n", `"cat notes\n"`},
		{d.check, "one cat", "one cat"},
		{d.Text, "cat\n", `"${{ params.pet }}\n"`},
		{d.check, "Saved the cat.", `"Saved the ${{ params.pet }}."`},
		{d.check, "category", "category"},
		{d.check, "see cat.txt", "see cat.txt"},
	} {
		if got := step.spell(step.text); got != step.want {
			t.Errorf("%q is written %s, want %s", step.text, got, step.want)
		}
	}
}
