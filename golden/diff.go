package golden

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/assay/assay/ptydriver/screen"
)

// Diff is how one snapshot differs from another.
type Diff struct {
	// Pairs lines the rows of the two up, in order.
	Pairs   []Pair
	Changes []Change
}

// Pair is a row of the old snapshot beside one of the new. A row that only one of
// them has is paired with -1.
type Pair struct {
	Old, New int
	Changed  bool
}

// Span is a stretch of a row's cells. It is empty where nothing is there.
type Span struct{ From, To int }

// Change is one difference.
type Change struct {
	// Where is such as "row 3" or "cursor", and What such as "green to red".
	Where, What string
	// Pair is the index of its rows in the Diff, or -1 if it has none.
	Pair     int
	Old, New Span
	// gist is what must be equal for two baselines to have the same change. It is
	// empty for one that only follows from another, as padding does.
	gist string
}

func (c Change) String() string { return c.Where + ": " + c.What }

// Same reports whether nothing differs.
func (d Diff) Same() bool { return len(d.Changes) == 0 }

// Summary puts the first change in words, and counts the rest. With places it
// also says where.
func (d Diff) Summary(places bool) string {
	changes := slices.DeleteFunc(slices.Clone(d.Changes), func(c Change) bool { return c.gist == "" })
	if len(changes) == 0 {
		return "no change"
	}
	words := changes[0].What
	if places || changes[0].Pair < 0 || changes[0].Where == "cursor" {
		words = changes[0].String()
	}
	if len(changes) > 1 {
		words += fmt.Sprintf(", and %d more", len(changes)-1)
	}
	return words
}

// Signature is equal for diffs that make the same changes and no others, wherever
// on the screen and whatever is around them.
func (d Diff) Signature() string {
	sum := sha256.New()
	for _, c := range d.Changes {
		if c.gist != "" {
			_, _ = fmt.Fprintf(sum, "%q", c.gist) // a hash takes anything
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// Compare says how after differs from before. If either is of format version 1, only what that holds counts.
func Compare(before, after *Snapshot) Diff {
	if before.firstFormat || after.firstFormat {
		before, after = before.inFirstFormat(), after.inFirstFormat()
	}
	var d Diff
	whole := func(where, what string) {
		d.Changes = append(d.Changes, Change{Where: where, What: what, Pair: -1, gist: where + what})
	}
	if before.kind != after.kind {
		whole("kind", fmt.Sprintf("%s to %s", before.kind, after.kind))
	} else if before.kind == Screen && before.frame.Size != after.frame.Size {
		whole("size", fmt.Sprintf("%s to %s", before.frame.Size, after.frame.Size))
	}
	if before.kind == Image && after.kind == Image {
		return comparePictures(before.picture, after.picture)
	}
	noun, was, now := "line", before.rows(), after.rows()
	if after.kind == Screen {
		noun = "row"
	}
	d.Pairs = align(was, now, after.kind == Screen)
	d.describeRows(noun, was, now)
	if len(before.coverNames())+len(after.coverNames()) > 0 {
		d.describeCovers(noun, before, after)
	}
	if before.kind == Screen && after.kind == Screen {
		d.describeCursor(before.frame, after.frame)
		was, now := before.frame.Modes, after.frame.Modes
		if was.CursorShape() != now.CursorShape() && !was.Has(screen.CursorHidden) && !now.Has(screen.CursorHidden) {
			whole("cursor", "its shape, from "+was.CursorShape()+" to "+now.CursorShape())
		}
	}
	return d
}

// align pairs rows up. A screen's rows are paired in place, unless it takes fewer
// changes to say that some were put in or taken out.
func align(was, now []screen.Row, inPlace bool) []Pair {
	var pairs []Pair
	add := func(from, to Span) {
		for i := range max(from.To-from.From, to.To-to.From) {
			p := Pair{Old: -1, New: -1, Changed: true}
			if from.From+i < from.To {
				p.Old = from.From + i
			}
			if to.From+i < to.To {
				p.New = to.From + i
			}
			if p.Old >= 0 && p.New >= 0 {
				p.Changed = !alike(was[p.Old], now[p.New])
			}
			pairs = append(pairs, p)
		}
	}
	// A blank row that comes or goes is no more than the room for another.
	cost := func() (n int) {
		for _, p := range pairs {
			if p.Changed && (p.Old >= 0 && len(was[p.Old].Cells) > 0 || p.New >= 0 && len(now[p.New].Cells) > 0) {
				n++
			}
		}
		return n
	}
	add(Span{0, len(was)}, Span{0, len(now)})
	placed, placedCost := pairs, cost()
	if placedCost <= 1 && (inPlace || len(was) == len(now)) {
		return placed
	}
	pairs = nil
	var from, to int
	for _, edit := range lcs.DiffLines(rowKeys(was), rowKeys(now)) {
		add(Span{from, edit.Start}, Span{to, edit.ReplStart})
		add(Span{edit.Start, edit.End}, Span{edit.ReplStart, edit.ReplEnd})
		from, to = edit.End, edit.ReplEnd
	}
	add(Span{from, len(was)}, Span{to, len(now)})
	if inPlace && placedCost <= cost() {
		return placed
	}
	return pairs
}

// rowKeys gives rows that may be alike the same key.
func rowKeys(rows []screen.Row) []string {
	keys := make([]string, len(rows))
	for y, row := range rows {
		var key strings.Builder
		for _, t := range tokensOf(row) {
			if t.class != fillToken {
				key.WriteString(t.key)
			}
		}
		keys[y] = key.String()
	}
	return keys
}

func (d *Diff) describeRows(noun string, was, now []screen.Row) {
	// Blank rows that make room for new ones, or fill in for old, are no change of
	// their own. One that goes before them and moves other text is.
	room, counted := 0, 0
	for i, p := range d.Pairs {
		for ; counted < len(d.Pairs); counted++ {
			ahead := d.Pairs[counted]
			if counted > i && !ahead.Changed && len(now[ahead.New].Cells) > 0 {
				break
			}
			if ahead.Old < 0 && len(now[ahead.New].Cells) > 0 {
				room++
			} else if ahead.New < 0 && len(was[ahead.Old].Cells) > 0 {
				room--
			}
		}
		if !p.Changed {
			continue
		}
		var old, fresh screen.Row
		number := p.New
		if p.Old >= 0 {
			old = was[p.Old]
		}
		if p.New >= 0 {
			fresh = now[p.New]
		} else {
			number = p.Old
		}
		changes := changesInRow(old, fresh)
		if len(changes) == 0 {
			blank, makes := Change{What: "an empty " + noun + " added"}, 1
			if p.New < 0 {
				blank.What, makes = "an empty "+noun+" removed", -1
			}
			if blank.gist = blank.What; room*makes < 0 && noun == "row" {
				room += makes
				continue
			}
			changes = []Change{blank}
		}
		for _, c := range changes {
			c.Where, c.Pair = fmt.Sprintf("%s %d", noun, number+1), i
			d.Changes = append(d.Changes, c)
		}
	}
}

func (d *Diff) describeCursor(was, now *screen.Frame) {
	from, to := was.Cursor, now.Cursor
	c := Change{Where: "cursor", What: cursorWords(was) + " to " + cursorWords(now), Pair: -1}
	switch hidden := was.Modes.Has(screen.CursorHidden); {
	case hidden != now.Modes.Has(screen.CursorHidden):
		c.gist = fmt.Sprint("cursor was hidden: ", hidden)
	case from == to:
		return
	default:
		if from.Row == to.Row && alike(was.Rows[from.Row], now.Rows[to.Row]) {
			before, past := anchor(was.Rows[from.Row], from.Col)
			if b, p := anchor(now.Rows[to.Row], to.Col); b == before && p == past {
				return
			}
		}
		c.gist = fmt.Sprint("cursor moved by ", to.Row-from.Row, to.Col-from.Col)
	}
	if i := slices.IndexFunc(d.Pairs, func(p Pair) bool { return p.New == to.Row }); !now.Modes.Has(screen.CursorHidden) {
		c.Pair, c.New = i, Span{to.Col, to.Col + 1}
	}
	d.Changes = append(d.Changes, c)
}

func cursorWords(f *screen.Frame) string {
	if f.Modes.Has(screen.CursorHidden) {
		return "hidden"
	}
	return fmt.Sprintf("row %d, column %d", f.Cursor.Row+1, f.Cursor.Col+1)
}
