package draft

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// volatile matches a time, a date, a duration, a rate, a long number, a hash, a version, a
	// temporary path or a spinner.
	volatile = regexp.MustCompile(`\d:\d\d|\d[-/]\d+[-/]\d|\d([nµum]?s|m|h)\b|\d\S*/s|\d{4}|\b[0-9a-f]{7,}\b|\d\.\d+\.\d|/tmp/|[\x{2800}-\x{28ff}]`)
	calendar = regexp.MustCompile(`^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|AM|PM|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|June|July|August|(Septem|Octo|Novem|Decem)ber),?$`)
	unit     = regexp.MustCompile(`^([nµum]?s|secs?|mins?|(second|minute|hour|day)s?)\W*$`)
)

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// Varies reports whether a word is likely to differ next time, going by it and its neighbours. At
// the end of a line a word is its own neighbour.
func Varies(before, word, after string) bool {
	return volatile.MatchString(word) && (hasDigit(word) || !strings.ContainsFunc(word, unicode.IsLetter) || strings.Contains(word, "/")) ||
		calendar.MatchString(word) && (hasDigit(before+after) || calendar.MatchString(after) && after != word) ||
		hasDigit(word) && (unit.MatchString(after) || calendar.MatchString(before) || calendar.MatchString(after))
}

// steady reports whether a text is worth waiting for in another attempt.
func steady(text string) bool {
	words := strings.Fields(text)
	for i, word := range words {
		if Varies(words[max(i-1, 0)], word, words[min(i+1, len(words)-1)]) {
			return false
		}
	}
	return strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, "[secret:") && !strings.Contains(text, "•")
}
