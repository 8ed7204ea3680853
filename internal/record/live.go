package record

import "regexp"

var (
	clock = regexp.MustCompile(`\d:\d\d`)
	// reading matches a word that is a number, with or without a unit.
	reading = regexp.MustCompile(`^\PL*\d`)
)

// showsLiveData reports whether the screen is a monitor's: a clock ran on it while numbers changed on other rows.
func (t *tape) showsLiveData() bool {
	const fewestRows = 3
	for i, take := range t.takes {
		was, is := t.sceneBefore(i).Lines(), take.after.Lines()
		clockRan, rows := false, 0
		for row := range min(len(was), len(is)) {
			if was[row] != is[row] && withoutNumbers(was[row]) == withoutNumbers(is[row]) {
				clockRan = clockRan || clock.MatchString(is[row])
				rows++
			}
		}
		if clockRan && rows >= fewestRows {
			return true
		}
	}
	return false
}

var numberOrBlank = regexp.MustCompile(`[\d ]`)

func withoutNumbers(text string) string { return numberOrBlank.ReplaceAllString(text, "") }
