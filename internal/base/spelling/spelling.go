// Package spelling suggests the word that was meant, and writes text as case files do.
package spelling

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
)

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

// Scalar writes text as a scalar of a case file, in quotes only if it needs them.
func Scalar(text string) string {
	if bare().MatchString(text) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\ufffd"))
}

var bare = pattern.Lazy(`^[\pL\pN_/][\pL\pN_./+-]*( [\pL\pN_./+-]+)*$`)
