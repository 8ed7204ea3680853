package draft

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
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

var ordinal = regexp.MustCompile(`^\d\d?(st|nd|rd|th)$`)

// tellsToday reports whether a word is a part of today's date, in the case's time zone or in the user's.
func tellsToday(before, word string) bool {
	word = strings.TrimFunc(word, unicode.IsPunct)
	number, _ := strconv.Atoi(strings.TrimRight(word, "stndrh"))
	return slices.ContainsFunc([]time.Time{time.Now().UTC(), time.Now()}, func(now time.Time) bool {
		_, week := now.ISOWeek()
		return slices.Contains(strings.Fields(now.Format("Monday Mon January Jan")), word) ||
			ordinal.MatchString(word) && number == now.Day() ||
			strings.EqualFold(before, "day") && (number == now.Day() || number == now.YearDay()) ||
			strings.EqualFold(before, "week") && number == week
	})
}

// Varies reports whether a word is likely to differ next time, going by it and its neighbours. At
// the end of a line a word is its own neighbour.
func Varies(before, word, after string) bool {
	return tellsToday(before, word) ||
		volatile.MatchString(word) &&
			(hasDigit(word) || !strings.ContainsFunc(word, unicode.IsLetter) || strings.Contains(word, "/")) ||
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
