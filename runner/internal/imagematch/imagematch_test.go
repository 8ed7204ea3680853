package imagematch_test

import (
	"image"
	"image/draw"
	"testing"

	"github.com/assay/assay/runner/internal/imagematch"
)

func screenWith(marks ...image.Rectangle) *image.NRGBA {
	p := image.NewNRGBA(image.Rect(0, 0, 200, 100))
	draw.Draw(p, p.Rect, image.Black, image.Point{}, draw.Src)
	for _, mark := range marks {
		draw.Draw(p, mark, image.White, image.Point{}, draw.Src)
	}
	return p
}

func TestOnlyASmallPatchThatComesBackIsACaret(t *testing.T) {
	blank, caret, letter, banner := screenWith(), screenWith(image.Rect(0, 0, 9, 16)), screenWith(image.Rect(9, 0, 18, 16)), screenWith(image.Rect(0, 0, 100, 16))
	for name, test := range map[string]struct {
		seen    []*image.NRGBA
		changed bool
		shown   *image.NRGBA
	}{
		"a caret that has just gone": {[]*image.NRGBA{blank, caret, blank}, false, caret},
		"a caret that has just come": {[]*image.NRGBA{caret, blank, caret}, false, caret},
		"a letter that was erased":   {[]*image.NRGBA{letter, blank}, true, blank},
		"a letter after some blinks": {[]*image.NRGBA{blank, caret, blank, letter}, true, letter},
		"a banner that blinks":       {[]*image.NRGBA{blank, banner, blank}, true, blank},
	} {
		var still imagematch.Stillness
		changed := false
		for _, p := range test.seen {
			changed = still.See(p)
		}
		if changed != test.changed || still.Picture() != test.shown {
			t.Errorf("%s: changed is %t, or the wrong picture is kept", name, changed)
		}
	}
}

func TestALetterMayBeMisreadAndADigitMayNot(t *testing.T) {
	text := imagematch.Text{
		{{Text: "4."}, {Text: "DUD/CD"}, {Text: "drive"}}, {{Text: "Deleted"}, {Text: "12"}, {Text: "files"}},
	}
	for _, test := range []struct {
		phrase  string
		loosely bool
		found   int
	}{
		{"dud/cd Drive", false, 1}, {"DVD/CD drive", false, 0}, {"DVD/CD drive", true, 1}, {"DVD/CD", true, 0},
		{"Deleted 13 files", true, 0}, {"Delete", true, 0}, {"drive Deleted", true, 0}, {"?!", true, 0},
	} {
		if found := text.Find(test.phrase, test.loosely); len(found) != test.found {
			t.Errorf("%+v: found %d", test, len(found))
		}
	}
}
