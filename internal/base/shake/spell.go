package shake

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Spell writes an amount as Parse reads it: "57ms:12", "2" or "ID,ID".
func (w Way) Spell(a Amount) string {
	switch w.Form {
	case Copied:
		return strconv.Itoa(a.Copies)
	case AfterCases:
		ids := make([]string, len(a.After))
		for i, id := range a.After {
			ids[i] = strings.NewReplacer("%", "%25", ",", "%2C").Replace(id)
		}
		return strings.Join(ids, ",")
	case Phased:
		return fmt.Sprintf("%dms", a.Delay.Milliseconds())
	case AtCall:
		return fmt.Sprintf("%dms:%s", a.Delay.Milliseconds(), a.Site)
	case Delayed:
	}
	return fmt.Sprintf("%dms:%d", a.Delay.Milliseconds(), a.Seed)
}

// Parse reads an amount, and reports whether it is a sound one. A seed may be left out.
func (w Way) Parse(text string) (Amount, bool) {
	const mostCopies = 64
	switch w.Form {
	case Copied:
		copies, _ := strconv.Atoi(text)
		return Amount{Copies: copies}, copies >= 2 && copies <= mostCopies
	case AfterCases:
		return parseCases(text)
	case Phased:
		a, ok := parseDelay(text)
		return Amount{Delay: a.Delay}, ok && a.Delay <= time.Second
	case AtCall:
		length, site, _ := strings.Cut(text, ":")
		a, ok := parseDelay(length)
		return Amount{Delay: a.Delay, Site: site}, ok && siteForm.MatchString(site)
	case Delayed:
	}
	return parseDelay(text)
}

// siteForm is PROCESS|CALL#N.
var siteForm = regexp.MustCompile(`^.*\|.+#[1-9]\d*$`)

func parseCases(text string) (a Amount, ok bool) {
	for escaped := range strings.SplitSeq(text, ",") {
		id, err := url.PathUnescape(escaped)
		if err != nil || id == "" {
			return a, false
		}
		a.After = append(a.After, id)
	}
	return a, true
}

func parseDelay(text string) (Amount, bool) {
	length, seedText, seeded := strings.Cut(text, ":")
	delay, err := time.ParseDuration(length)
	seed, seedErr := strconv.ParseUint(seedText, 10, 32)
	ok := err == nil && delay >= time.Millisecond && delay <= time.Minute && (!seeded || seedErr == nil)
	return Amount{Delay: delay, Seed: uint32(seed)}, ok
}

// Examples spells one disturbance of each way.
func Examples() string {
	var examples []string
	for _, w := range Ways {
		examples = append(examples, w.Name+":"+w.Example)
	}
	last := len(examples) - 1
	return strings.Join(examples[:last], ", ") + " or " + examples[last]
}
