package explore

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/pattern"
)

// hint is a key that a screen tells of, with the first word of what it says that the key does.
type hint struct {
	key   key.Key
	label string
}

var (
	// hintGap separates the hints of a line.
	hintGap = regexp.MustCompile(`\s{2,}|\s[•·|│┃]\s?|[,;]\s|[│┃║]`)
	// bracketed matches (q)uit, [Q]uit, <enter> open and the like.
	bracketed = pattern.Lazy(`(\pL*)[\[(<]([^\s\[\]()<>]{1,12})[\])>]:?\s?(\pL*)`)
	// glued matches F1Help.
	glued = pattern.Lazy(`\b(F\d{1,2})(\pL+)`)
	// menuItem matches the start of "d) Delete" and "2. Delete".
	menuItem = regexp.MustCompile(`^[[:alnum:]][.)]$`)
	// pressed matches a sentence such as "Press q to quit".
	pressed = pattern.Lazy(`(?i:press|hit) ['"]?([^\s'"]+)['"]? (?:to|for) (\pL+)`)

	symbols = strings.NewReplacer("↑", "/up/", "↓", "/down/", "←", "/left/", "→", "/right/", "↵", "enter", "⏎", "enter",
		"⇥", "tab", "␣", "space", "⌫", "backspace")
)

// hintsOf finds the key hints on one line.
func hintsOf(line string) (hints []hint) {
	add := func(name, label string) bool {
		keys := keysNamed(name)
		for _, k := range keys {
			hints = append(hints, hint{k, strings.ToLower(strings.TrimFunc(label, notLetter))})
		}
		return len(keys) > 0
	}
	for _, m := range bracketed().FindAllStringSubmatch(line, -1) {
		if m[1] != "" || m[3] != "" {
			add(m[2], m[3])
		}
	}
	for _, pattern := range []*regexp.Regexp{glued(), pressed()} {
		for _, m := range pattern.FindAllStringSubmatch(line, -1) {
			add(m[1], m[2])
		}
	}
	segments := hintGap.Split(line, -1)
	for i, segment := range segments {
		words := strings.Fields(segment)
		if len(words) == 1 && i+1 < len(segments) { // a table's first column
			words = append(words, strings.Fields(segments[i+1])...)
		}
		addWords(words, add)
	}
	return hints
}

// addWords reads "q quit", "q: quit", "q - quit", "Quit: q", and runs such as "^X Exit ^O Save" and "q:quit s:save".
func addWords(words []string, add func(name, label string) bool) {
	for i, word := range words {
		label := ""
		for _, later := range words[i+1:] {
			if strings.ContainsFunc(later, unicode.IsLetter) {
				label = later
				break
			}
		}
		name, attached, colon := strings.Cut(strings.Replace(word, "=", ":", 1), ":")
		leads := label != "" && (i == 0 || colon || strings.ContainsAny(word, "^+"))
		switch {
		case colon && attached != "" && unicode.IsLetter([]rune(attached)[0]):
			add(name, attached)
		case label != "" && menuItem.MatchString(word):
			add(word[:1], label)
		case leads && add(strings.TrimSuffix(word, ":"), label):
		case i > 0 && i == len(words)-1 && strings.HasSuffix(words[i-1], ":") && !unicode.IsDigit([]rune(word)[0]):
			add(word, words[0])
		}
	}
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// keysNamed reads a key's name, or several with slashes between them. It returns nil unless all of them are keys.
func keysNamed(name string) (keys []key.Key) {
	names := []string{name}
	if name = symbols.Replace(name); len(name) > 1 {
		names = strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	}
	for _, name := range names {
		k, err := key.Parse(name)
		first, size := utf8.DecodeRuneInString(name)
		bullet := size == len(name) && (first >= utf8.RuneSelf || strings.ContainsRune("-*>|#$%=.:", first))
		if err != nil || bullet {
			return nil
		}
		keys = append(keys, k)
	}
	return keys
}
