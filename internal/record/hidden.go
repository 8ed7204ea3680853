package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/ptydriver/screen"
)

// This file finds what was typed into a field that the program hides by itself. Such a field shows a mask for each
// character, or shows nothing.

var secretPrompt = regexp.MustCompile(
	`(?i)pass(word|phrase|code|wort)|\b(pin|secret|token|otp|(api|access|private).key)\b`)

// markHidden marks the takes that went into such a field.
func (t *tape) markHidden() {
	for start := 0; start < len(t.takes); {
		end := start
		for end < len(t.takes) && t.takes[end].edits() {
			end++
		}
		// The run may begin with keys that opened the field.
		for first := start; first < end; first++ {
			row, hidden := t.hides(first, end)
			if !hidden {
				continue
			}
			for first > start && t.wasInField(first-1, row) {
				first--
			}
			end = t.endOfCorrections(end)
			for i := first; i < end; i++ {
				t.takes[i].masked = true
			}
			break
		}
		start = end + 1
	}
}

// wasInField reports whether the field on a row was there before a take: the row began with the same label, and
// the cursor was on it or hidden. The first key often does more than add a mask.
func (t *tape) wasInField(take, row int) bool {
	before, after := t.sceneBefore(take), t.takes[take].after
	if row >= min(before.Size.Rows, after.Size.Rows) {
		return false
	}
	was, is := pick.Words(before.Frame, row), pick.Words(after.Frame, row)
	sameLabel := len(was) > 0 && len(is) > 0 && was[0].Text == is[0].Text
	if before.Modes.Has(screen.CursorHidden) {
		return sameLabel && asksForSecret(before.Frame, row)
	}
	return before.Cursor.Row == row && (sameLabel || asksForSecret(before.Frame, row))
}

// endOfCorrections goes on over keys that move within the field, as far as more is typed after them.
func (t *tape) endOfCorrections(end int) int {
	for i := end; i < len(t.takes) && (t.takes[i].edits() || movesInField(t.takes[i].Input)); i++ {
		if t.takes[i].edits() || t.takes[i].Key.Code == key.Delete {
			end = i + 1
		}
	}
	return end
}

func movesInField(input Input) bool {
	return input.Kind == Press && slices.Contains([]key.Key{
		{Code: key.Left}, {Code: key.Right}, {Code: key.Home}, {Code: key.End}, {Code: key.Delete},
	}, input.Key)
}

// fieldText returns what some takes leave in a field that was empty.
func fieldText(takes []take) string {
	var text []rune
	at := 0
	for _, t := range takes {
		switch typed := []rune(t.text()); {
		case len(typed) > 0:
			text = slices.Insert(text, at, typed...)
			at += len(typed)
		case t.Key.Code == key.Backspace && at > 0:
			at--
			text = slices.Delete(text, at, at+1)
		case t.Key.Code == key.Delete && at < len(text):
			text = slices.Delete(text, at, at+1)
		case t.Key.Code == key.Left:
			at = max(at-1, 0)
		case t.Key.Code == key.Right:
			at = min(at+1, len(text))
		case t.Key.Code == key.Home:
			at = 0
		case t.Key.Code == key.End:
			at = len(text)
		}
	}
	return string(text)
}

// edits reports whether a take can be part of filling in a field, outside line mode.
func (t take) edits() bool {
	return !t.line.Canonical && (t.text() != "" || t.Kind == Press && t.Key == key.Key{Code: key.Backspace})
}

// text returns what a take puts into a field.
func (t take) text() string {
	if t.Kind == Paste {
		return t.Text
	}
	if t.Kind == Press {
		return character(t.Key)
	}
	return ""
}

func (t *tape) sceneBefore(take int) *scene {
	if take == 0 {
		return t.opening
	}
	return t.takes[take-1].after
}

// hides reports whether the takes from first up to end are the filling in of a hidden field, and on which row.
func (t *tape) hides(first, end int) (row int, hidden bool) {
	const fewest = 3
	text := fieldText(t.takes[first:end])
	typed := []rune(text)
	before, after := t.sceneBefore(first), t.takes[end-1].after
	// One key is far more often a command than a secret.
	if len(strings.TrimSpace(text)) < 2 || t.takes[first].text() == "" ||
		shows(after.Frame, text) > shows(before.Frame, text) {
		return 0, false
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(typed))))
	// A program that draws on a timer may show the first key together with later ones.
	drawn := slices.IndexFunc(t.takes[first:end], func(take take) bool { return len(take.after.changes) > 0 })
	if row, gain := masksGained(before.Frame, after.Frame); gain >= min(len(typed), fewest) && drawn >= 0 {
		_, firstGain := masksGained(before.Frame, t.takes[first+drawn].after.Frame)
		return row, firstGain > 0 && !slices.ContainsFunc(typed[:1], isMask) &&
			(distinct > 1 || asksForSecret(before.Frame, row))
	}
	return before.Cursor.Row, t.showedNothing(first, end) &&
		(distinct > 1 && asksForSecret(before.Frame, before.Cursor.Row) || distinct >= fewest && t.isEnter(end))
}

func (t *tape) isEnter(take int) bool {
	return take < len(t.takes) && t.takes[take].Kind == Press && t.takes[take].Key == key.Key{Code: key.Enter}
}

// showedNothing reports whether no take drew anything on the cursor's row, or moved the cursor from it. Digits
// elsewhere may be a clock.
func (t *tape) showedNothing(first, end int) bool {
	before := t.sceneBefore(first)
	for _, take := range t.takes[first:end] {
		after := take.after
		for row := range min(before.Size.Rows, after.Size.Rows) {
			if after.Rows[row].Equal(before.Rows[row]) {
				continue
			}
			was, is := before.Rows[row].String(), after.Rows[row].String()
			if row == before.Cursor.Row && was != is || withoutNumbers(was) != withoutNumbers(is) || was == is {
				return false
			}
		}
		if after.Cursor.Row != before.Cursor.Row {
			return false
		}
	}
	return true
}

// asksForSecret reports whether a row, or one of the few above it, is the label of a secret.
func asksForSecret(f *screen.Frame, row int) bool {
	const above = 4
	lines := f.Lines()
	row = min(row, len(lines)-1)
	return slices.ContainsFunc(lines[max(row-above, 0):row+1], secretPrompt.MatchString)
}

func isMask(r rune) bool { return strings.ContainsRune("*•●·∙◦○⚫⬤■▪◆✱＊#", r) }

// masksGained returns the row on which the longest run of masks grew most, and by how much.
func masksGained(before, after *screen.Frame) (row, gain int) {
	for y := range min(before.Size.Rows, after.Size.Rows) {
		if grown := longestMask(after.Rows[y]) - longestMask(before.Rows[y]); grown > gain {
			row, gain = y, grown
		}
	}
	return row, gain
}

func longestMask(row screen.Row) (longest int) {
	run := 0
	for _, c := range row.Cells {
		switch {
		case strings.ContainsFunc(c.Text, isMask), c.Style.Attrs&screen.Hidden != 0 && c.Text != " ":
			run++
			longest = max(longest, run)
		case c.Text != "":
			run = 0
		}
	}
	return longest
}
