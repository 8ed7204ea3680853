package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Problem is a mistake in a file.
type Problem struct {
	Pos     Pos
	Message string
	// Hint says what to write instead, where that can be told.
	Hint string
}

func (p Problem) String() string {
	if p.Hint == "" {
		return fmt.Sprintf("%s: %s", p.Pos, p.Message)
	}
	return fmt.Sprintf("%s: %s; %s", p.Pos, p.Message, p.Hint)
}

// Problems is the error for files with mistakes. It lists all of them, in order.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns nil if there are no problems. Otherwise it returns them in order,
// without the repeats that defaults, flows and matrices cause.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Col, b.Pos.Col), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(ps, func(a, b Problem) bool { return a.Pos == b.Pos && a.Message == b.Message })
}

// Suggest returns "did you mean …?" for the choice that a misspelt word is
// nearest to, or else a list of the choices if that is short.
func Suggest(word string, choices []string) string {
	const shortList, longestList = 5, 20
	best, fewest, tied := "", min(len(word)/3+1, 3)+1, false
	for _, choice := range choices {
		if edits := editDistance(strings.ToLower(word), strings.ToLower(choice)); edits < min(fewest, len(choice)) {
			best, fewest, tied = choice, edits, false
		} else if edits == fewest {
			tied = true
		}
	}
	switch {
	case best != "" && (!tied || len(choices) > shortList):
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0 || len(choices) > longestList:
		return ""
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	const longest = 200
	if len(a) > longest || len(b) > longest {
		return longest
	}
	var before, previous []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			if i == 0 || j == 0 {
				row[j] = i + j
				continue
			}
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
		before, previous = previous, row
	}
	return previous[len(b)]
}
