package golden

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// covers says, for each row that has automatic masks, which those are, from left to right. Where several
// masks had the same text, their names are joined by "|".
type covers map[int][]string

func (s *Snapshot) coverNames() covers {
	if s.covers == nil {
		return nil
	}
	return *s.covers
}

// anyCover stands alone for a row in which the case's own mask hides an automatic one. The case has said that
// anything may be there.
const anyCover = "any"

// covered is a stretch that an automatic mask hides.
type covered struct {
	from, to int
	row      int
	name     string
	// excused says that the case's own masks hide all of it too.
	excused bool
}

// coversOf leaves out each stretch that lies within another, as a folder's name does within its path.
func coversOf(all []covered) covers {
	slices.SortFunc(all, func(a, b covered) int {
		return cmp.Or(a.from-b.from, b.to-a.to, cmp.Compare(a.name, b.name))
	})
	c := covers{}
	var last covered
	for _, next := range slices.Compact(all) {
		names := c[next.row]
		switch {
		case slices.Contains(names, anyCover):
		case next.from == last.from && next.to == last.to:
			names[len(names)-1] += "|" + next.name
		case next.to <= last.to:
		case next.excused:
			c[next.row] = []string{anyCover}
		default:
			c[next.row] = append(names, next.name)
		}
		if next.to > last.to {
			last = next
		}
	}
	return c
}

func coversOfScreen(f *screen.Frame, region screen.Rect, masks []Mask) covers {
	region, _ = region.Clip(f.Size)
	own := map[screen.Point]bool{}
	for _, m := range masks {
		if m.Name == "" {
			for _, p := range m.cells(f) {
				own[p] = true
			}
		}
	}
	outside := func(p screen.Point) bool {
		return p.Row < region.Row || p.Row >= region.Row+region.Rows || p.Col < region.Col ||
			p.Col >= region.Col+region.Cols
	}
	offset := func(p screen.Point) int { return p.Row*f.Size.Cols + p.Col }
	var all []covered
	for _, m := range masks {
		if m.Name == "" {
			continue
		}
		for _, cells := range m.words(f) {
			if cells = slices.DeleteFunc(cells, outside); len(cells) > 0 {
				all = append(all, covered{
					from: offset(cells[0]), to: offset(cells[len(cells)-1]) + 1, row: cells[0].Row - region.Row,
					name: m.Name, excused: !slices.ContainsFunc(cells, func(p screen.Point) bool { return !own[p] }),
				})
			}
		}
	}
	return coversOf(all)
}

func coversOfText(text string, masks []Mask) covers {
	own := make([]bool, len(text))
	var all []covered
	for _, m := range masks {
		row, counted := 0, 0
		for _, span := range m.spans(text) {
			row += strings.Count(text[counted:span[0]], "\n")
			counted = span[0]
			if m.Name != "" {
				all = append(all, covered{from: span[0], to: span[1], row: row, name: m.Name})
				continue
			}
			for i := span[0]; i < span[1]; i++ {
				own[i] = true
			}
		}
	}
	for i, c := range all {
		all[i].excused = !slices.Contains(own[c.from:c.to], false)
	}
	return coversOf(all)
}

// sameCovers reports whether the automatic masks of two rows may be the same ones.
func sameCovers(a, b []string) bool {
	return slices.Contains(a, anyCover) || slices.Contains(b, anyCover) || slices.EqualFunc(a, b, shareAName)
}

func shareAName(a, b string) bool {
	others := strings.Split(b, "|")
	return slices.ContainsFunc(strings.Split(a, "|"), func(name string) bool { return slices.Contains(others, name) })
}

// describeCovers adds a change for each row that looks the same, but hides something else.
func (d *Diff) describeCovers(noun string, before, after *Snapshot) {
	words := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	was, now := before.rows(), after.rows()
	for i, p := range d.Pairs {
		if p.Changed || sameCovers(before.coverNames()[p.Old], after.coverNames()[p.New]) {
			continue
		}
		what := fmt.Sprintf("what is masked, from %s to %s",
			words(before.coverNames()[p.Old]), words(after.coverNames()[p.New]))
		d.Pairs[i].Changed = true
		d.Changes = append(d.Changes, Change{
			Where: fmt.Sprintf("%s %d", noun, p.New+1), What: what, Pair: i, gist: what,
			Old: maskedSpan(was[p.Old]), New: maskedSpan(now[p.New]),
		})
	}
}

// maskedSpan reaches from a row's first masked cell to its last.
func maskedSpan(row screen.Row) (s Span) {
	for x, c := range row.Cells {
		if c.Text == masked && s.To == 0 {
			s.From = x
		}
		if c.Text == masked {
			s.To = x + 1
		}
	}
	return s
}

func (c covers) encode(b *strings.Builder) {
	for _, row := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(b, "row %d masks: %s\n", row+1, strings.Join(c[row], ", "))
	}
}

// decode takes a line that encode wrote, and reports whether it was one.
func (c covers) decode(line string) bool {
	place, names, _ := strings.Cut(line, " masks: ")
	row, err := strconv.Atoi(strings.TrimPrefix(place, "row "))
	if err == nil {
		c[row-1] = strings.Split(names, ", ")
	}
	return err == nil
}
