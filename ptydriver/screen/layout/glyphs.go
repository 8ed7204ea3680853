package layout

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
)

// arms are the ways in which a glyph's lines leave its cell.
type arms uint8

const (
	up arms = 1 << iota
	down
	left
	right
	// loose marks a glyph that is a line in a border, and elsewhere may be text.
	loose

	vertical   = up | down
	horizontal = left | right
)

func (a arms) has(want arms) bool { return a&want == want }

var glyphArms = func() map[rune]arms {
	all := map[rune]arms{}
	for glyphs, a := range map[string]arms{
		"─━═╌╍┄┅┈┉╼╾▀▄▔▁": horizontal, "│┃║╎╏┆┇┊┋╽╿▌▐▏▕": vertical,
		"┌┍┎┏╒╓╔╭▛▗": down | right, "┐┑┒┓╕╖╗╮▜▖": down | left,
		"└┕┖┗╘╙╚╰▙▝": up | right, "┘┙┚┛╛╜╝╯▟▘": up | left,
		"├┝┞┟┠┡┢┣╞╟╠": vertical | right, "┤┥┦┧┨┩┪┫╡╢╣": vertical | left,
		"┬┭┮┯┰┱┲┳╤╥╦": horizontal | down, "┴┵┶┷┸┹┺┻╧╨╩": horizontal | up,
		"┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╪╫╬": vertical | horizontal,
		"-=": horizontal | loose, "|": vertical | loose, "+▊▎": vertical | horizontal | loose,
	} {
		for _, glyph := range glyphs {
			all[glyph] = a
		}
	}
	return all
}()

const (
	heavyCorners = "┏╔▛"
	// scrollGlyphs may stand in a border, or just inside it.
	scrollGlyphs = "█▉▇▆▅▃▂▓▒░▮▐▌▲▼↑↓■"
)

func firstRune(c screen.Cell) rune {
	r, _ := utf8.DecodeRuneInString(c.Text)
	return r
}

func isOneOf(glyphs string, c screen.Cell) bool { return strings.ContainsRune(glyphs, firstRune(c)) }

func isScrollGlyph(c screen.Cell) bool { return isOneOf(scrollGlyphs, c) }

// grid has the arms of each cell, and of a ring around the screen.
type grid struct {
	*screen.Frame
	arms [][]arms
}

func newGrid(f *screen.Frame) grid {
	g := grid{Frame: f, arms: make([][]arms, f.Size.Rows+2)}
	for y := range g.arms {
		g.arms[y] = make([]arms, f.Size.Cols+2)
	}
	for y, row := range f.Rows {
		for x, c := range row.Cells {
			g.arms[y+1][x+1] = glyphArms[firstRune(c)]
		}
	}
	g.trimLooseCorners()
	g.addRing()
	return g
}

func (g grid) at(y, x int) arms {
	if y < -1 || x < -1 || y > g.Size.Rows || x > g.Size.Cols {
		return 0
	}
	return g.arms[y+1][x+1]
}

func (g grid) cell(y, x int) screen.Cell { return g.At(screen.Point{Row: y, Col: x}) }

// trimLooseCorners leaves a "+" only the arms that meet a line.
func (g grid) trimLooseCorners() {
	for y := range g.Size.Rows {
		for x := range g.Size.Cols {
			if g.at(y, x) != vertical|horizontal|loose {
				continue
			}
			met := loose
			for arm, other := range map[arms]arms{up: g.at(y-1, x) & down, down: g.at(y+1, x) & up} {
				if other != 0 {
					met |= arm
				}
			}
			if g.at(y, x-1)&^loose == horizontal {
				met |= left
			}
			if g.at(y, x+1)&^loose == horizontal {
				met |= right
			}
			g.arms[y+1][x+1] = met
		}
	}
}

// addRing makes the edge of the screen a border, with a junction wherever a line runs into it.
func (g grid) addRing() {
	rows, cols := g.Size.Rows, g.Size.Cols
	meets := func(a, arm, junction arms) arms {
		if a&(arm|loose) == arm {
			return junction
		}
		return 0
	}
	for y := range rows {
		g.arms[y+1][0] = vertical | meets(g.at(y, 0), left, right)
		g.arms[y+1][cols+1] = vertical | meets(g.at(y, cols-1), right, left)
	}
	for x := range cols {
		g.arms[0][x+1] = horizontal | meets(g.at(0, x), up, down)
		g.arms[rows+1][x+1] = horizontal | meets(g.at(rows-1, x), down, up)
	}
	g.arms[0][0], g.arms[0][cols+1] = down|right, down|left
	g.arms[rows+1][0], g.arms[rows+1][cols+1] = up|right, up|left
}
