package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
)

// Each function here returns the check for one key of a condition, or none if the key is not given.

func clipboardIs(text *string) []ptydriver.Check {
	if text == nil {
		return nil
	}
	unmet := func(f *screen.Frame) string {
		switch f.Clipboard {
		case *text:
			return ""
		case "":
			return "the clipboard is empty"
		}
		return fmt.Sprintf("the clipboard has %.200q", f.Clipboard)
	}
	return []ptydriver.Check{
		{Wanted: fmt.Sprintf("the clipboard to have %q", *text), Unmet: unmet, Denies: *text == ""},
	}
}

func cursorShapeIs(shape string) []ptydriver.Check {
	if shape == "" {
		return nil
	}
	return []ptydriver.Check{{Wanted: "the cursor's shape to be " + shape, Unmet: func(f *screen.Frame) string {
		if f.Modes.CursorShape() == shape {
			return ""
		}
		return "its shape is " + f.Modes.CursorShape()
	}}}
}

func hasGraphic(name string, within screen.Rect) []ptydriver.Check {
	if name == "" {
		return nil
	}
	wanted := "the image " + name
	if within != (screen.Rect{}) {
		wanted += " there"
	}
	return []ptydriver.Check{{Wanted: wanted, Unmet: func(f *screen.Frame) string {
		for _, run := range f.Crop(within).Runs() {
			if strings.HasPrefix(run.Style.Image, name) {
				return ""
			}
		}
		return describeGraphics(f)
	}}}
}

// describeGraphics names each image on a screen, with the cell at which it starts.
func describeGraphics(f *screen.Frame) string {
	var names, places []string
	for _, run := range f.Runs() {
		if name := run.Style.Image; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
			places = append(places, fmt.Sprintf("%s at row %d, column %d", name, run.Row+1, run.Col+1))
		}
	}
	return "the screen has " + cmp.Or(strings.Join(places, "; "), "no image")
}
