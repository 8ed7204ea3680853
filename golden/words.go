package golden

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/assay/assay/ptydriver/screen"
)

// changesInRow puts the differences between two rows in words. It returns at
// least one change unless the rows are equal.
func changesInRow(was, now screen.Row) []Change {
	if was.String() == now.String() && was.String() != "" {
		return styleChanges(was, now)
	}
	as, bs := tokensOf(was), tokensOf(now)
	var changes []Change
	var grown int
	var paddings []int
	for _, edit := range joinClose(lcs.DiffLines(tokenKeys(as), tokenKeys(bs)), as) {
		old, fresh := as[edit.Start:edit.End], bs[edit.ReplStart:edit.ReplEnd]
		c := Change{Old: spanOf(as, edit.Start, edit.End), New: spanOf(bs, edit.ReplStart, edit.ReplEnd)}
		c.What = editWords(was, now, c)
		oldLead, old, oldTrail := trimFill(old)
		freshLead, fresh, freshTrail := trimFill(fresh)
		grown += c.New.To - c.New.From - freshLead - freshTrail - (c.Old.To - c.Old.From - oldLead - oldTrail)
		if len(old) > 0 && len(fresh) > 0 {
			paddings = append(paddings, freshLead-oldLead, freshTrail-oldTrail)
		} else {
			paddings = append(paddings, freshLead+freshTrail-oldLead-oldTrail)
		}
		if len(old)+len(fresh) > 0 {
			c.gist = gistOf(old) + "\n" + gistOf(fresh)
			// A number means little without the word that it follows.
			if !strings.ContainsFunc(textOf(was, c.Old)+textOf(now, c.New), unicode.IsLetter) {
				c.gist += "\n" + lastWord(was, as[:edit.Start])
			}
		}
		changes = append(changes, c)
	}
	// Padding that moves to fit a change is part of it. Alone, it is the change.
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.gist != "" }); i >= 0 {
		changes[i].gist += unexplained(grown, paddings)
		return changes
	}
	for i, c := range changes {
		changes[i].gist = fmt.Sprint(c.What, was.At(c.Old.From).Style, now.At(c.New.From).Style)
	}
	return changes
}

// trimFill takes the padding off both ends of some tokens, and says how wide it was.
func trimFill(tokens []token) (lead int, rest []token, trail int) {
	for ; len(tokens) > 0 && tokens[0].class == fillToken; tokens = tokens[1:] {
		lead += tokens[0].width()
	}
	for ; len(tokens) > 0 && tokens[len(tokens)-1].class == fillToken; tokens = tokens[:len(tokens)-1] {
		trail += tokens[len(tokens)-1].width()
	}
	return lead, tokens, trail
}

// unexplained tells apart rows whose padding did more than take up what the text grew by.
func unexplained(grown int, paddings []int) string {
	var along, against int
	for _, by := range paddings {
		if by*grown < 0 || grown == 0 && by < 0 {
			against += max(by, -by)
		} else {
			along += max(by, -by)
		}
	}
	return fmt.Sprint("\n", along, max(against-along-max(grown, -grown), 0))
}

// tokenKeys leaves out only the length of what is masked.
func tokenKeys(tokens []token) []string {
	keys := make([]string, len(tokens))
	for i, t := range tokens {
		if keys[i] = t.key; t.class == fillToken {
			keys[i] += strconv.Itoa(t.width())
		}
	}
	return keys
}

// joinClose makes one edit of those that only blanks or a sign keep apart.
func joinClose(edits []lcs.Diff, as []token) []lcs.Diff {
	var joined []lcs.Diff
	for _, edit := range edits {
		if n := len(joined) - 1; n >= 0 && !slices.ContainsFunc(as[joined[n].End:edit.Start], func(t token) bool {
			return t.class == wordToken || t.class == maskToken || t.width() > 2
		}) {
			joined[n].End, joined[n].ReplEnd = edit.End, edit.ReplEnd
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

func spanOf(tokens []token, from, to int) Span {
	at := 0
	if from > 0 {
		at = tokens[from-1].to
	}
	if from == to {
		return Span{at, at}
	}
	return Span{at, tokens[to-1].to}
}

// gistOf is what tokens look like.
func gistOf(tokens []token) string { return strings.Join(tokenKeys(tokens), " ") }

func lastWord(row screen.Row, tokens []token) string {
	for _, t := range slices.Backward(tokens) {
		if t.class == wordToken {
			return textOf(row, Span{t.from, t.to})
		}
	}
	return ""
}

func textOf(row screen.Row, s Span) string {
	var b strings.Builder
	for x := s.From; x < s.To; x++ {
		b.WriteString(row.At(x).Text)
	}
	return strings.TrimSpace(strings.ReplaceAll(b.String(), masked, MaskGlyph))
}

func excerpt(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest-1]) + "…"
	}
	return `"` + text + `"`
}

func editWords(was, now screen.Row, c Change) string {
	old, fresh := textOf(was, c.Old), textOf(now, c.New)
	oldWidth, freshWidth := c.Old.To-c.Old.From, c.New.To-c.New.From
	from, to := was.At(c.Old.From).Style, now.At(c.New.From).Style
	if oldWidth == 0 {
		from = screen.Style{}
	} else if freshWidth == 0 {
		to = screen.Style{}
	}
	switch {
	case old == fresh && from != to:
		return styleWords(from, to, fresh)
	case old == fresh && oldWidth == freshWidth:
		return "the style of " + excerpt(fresh)
	case old == fresh:
		return fmt.Sprintf("spacing, from %d to %d columns", oldWidth, freshWidth)
	case old == "":
		return "added " + excerpt(fresh)
	case fresh == "":
		return "removed " + excerpt(old)
	}
	return excerpt(old) + " to " + excerpt(fresh)
}

func styleWords(from, to screen.Style, text string) string {
	if text == "" {
		return fmt.Sprintf("%s to %s", from, to)
	}
	return fmt.Sprintf("%s to %s, on %s", from, to, excerpt(text))
}

// styleChanges describes rows that have the same text. A stretch goes on across
// blanks, which seldom show a change of colour.
func styleChanges(was, now screen.Row) []Change {
	var changes []Change
	width := max(len(was.Cells), len(now.Cells))
	for x := 0; x < width; x++ {
		from, to := was.At(x).Style, now.At(x).Style
		if from == to {
			continue
		}
		span := Span{x, x + 1}
		for next := x + 1; next < width; next++ {
			a, b := was.At(next), now.At(next)
			if a.Style == from && b.Style == to {
				span.To = next + 1
			} else if a != b || a.Text != " " {
				break
			}
		}
		text := textOf(now, span)
		changes = append(changes, Change{What: styleWords(from, to, text), Old: span, New: span, gist: fmt.Sprint(from, to, text)})
		x = span.To - 1
	}
	return changes
}
