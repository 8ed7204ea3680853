package picture

import (
	"image/color"
	"strings"
)

// The box-drawing characters that have each arm, and those whose arms are heavy.
// Fonts leave gaps between these characters, so they are drawn as rectangles.
const (
	leftArms  = "─┐┘┤┬┴┼╮╯╴━┓┛┫┳┻╋═╗╝╣╦╩╬"
	rightArms = "─┌└├┬┴┼╭╰╶━┏┗┣┳┻╋═╔╚╠╦╩╬"
	upArms    = "│└┘├┤┴┼╰╯╵┃┗┛┣┫┻╋║╚╝╠╣╩╬"
	downArms  = "│┌┐├┤┬┼╭╮╷┃┏┓┣┫┳╋║╔╗╠╣╦╬"
	heavy     = "━┃┏┓┗┛┣┫┳┻╋═║╔╗╚╝╠╣╦╩╬"
)

// shapesOf returns the rectangles that make up a line, block or braille
// character within its cell, or nil for any other.
func shapesOf(r rune, fg, bg color.RGBA) []rect {
	const w, h = cellWidth, cellHeight
	switch {
	case r < '─':
		return nil
	case r >= '▁' && r <= '█':
		height := h * int(r-'▀') / 8
		return []rect{{0, h - height, w, height, fg}}
	case r >= '▉' && r <= '▏':
		return []rect{{0, 0, w * int('▐'-r) / 8, h, fg}}
	case r == '▀':
		return []rect{{0, 0, w, h / 2, fg}}
	case r == '▐':
		return []rect{{w / 2, 0, w - w/2, h, fg}}
	case r >= '░' && r <= '▓':
		return []rect{{0, 0, w, h, blend(bg, fg, int(r-'░')+1)}}
	case r >= '⠀' && r <= '⣿':
		dots := []rect{}
		for bit, at := range [8][2]int{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
			if r&(1<<bit) != 0 {
				dots = append(dots, rect{2 + 3*at[0], 2 + 4*at[1], 2, 2, fg})
			}
		}
		return dots
	}
	thick := 1
	if strings.ContainsRune(heavy, r) {
		thick = 3
	}
	x, y := (w-thick)/2, (h-thick)/2
	var arms []rect
	for _, arm := range []struct {
		of    string
		shape rect
	}{
		{leftArms, rect{0, y, x + thick, thick, fg}}, {rightArms, rect{x, y, w - x, thick, fg}},
		{upArms, rect{x, 0, thick, y + thick, fg}}, {downArms, rect{x, y, thick, h - y, fg}},
	} {
		if strings.ContainsRune(arm.of, r) {
			arms = append(arms, arm.shape)
		}
	}
	return arms
}
