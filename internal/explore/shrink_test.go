package explore

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A program crashes on d when its list of two is empty. It ignores keys between o and c, and n adds an item.
func crashes(inputs []input) ([]input, bool) {
	items, inDialog := 2, false
	for i, in := range inputs {
		switch name := in.key.String(); {
		case inDialog:
			inDialog = name != "c"
		case name == "o":
			inDialog = true
		case name == "n":
			items++
		case name == "d" && items == 0:
			return inputs[:i+1], true
		case name == "d":
			items--
		}
	}
	return nil, false
}

func TestShrinkingEndsAtTheFewestInputs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := rapid.SliceOfN(rapid.SampledFrom(pressingEach("d d n o c j")), 0, 80).Draw(t, "inputs")
		inputs, _ = crashes(slices.Concat(inputs, pressingEach("c"), slices.Repeat(pressingEach("d"), 83)))
		s := shrinker{fails: crashes, atOnce: 3, spent: func() bool { return false }}
		if got := s.shrink(inputs); !slices.Equal(got, pressingEach("d d d")) {
			t.Fatalf("shrunk to %s", Way(stepsOf(got)))
		}
	})
}
