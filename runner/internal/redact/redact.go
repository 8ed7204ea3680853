// Package redact removes secrets from text and from screens.
//
// Programs wrap, crop, box and restyle what they show, so it does not look for
// whole secrets. It removes every stretch of [piece] characters that a secret
// has, reading past blanks and borders.
package redact

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/ptydriver/screen"
)

const piece = 4

// Redactor knows an attempt's secrets. It is safe for concurrent use. A nil
// Redactor has none, and changes nothing.
type Redactor struct {
	secrets []secret

	mu sync.Mutex
	// before is the screen on which a secret began to be typed, while that
	// typing is the latest input.
	before *screen.Frame
	typed  []typedRun
}

type secret struct {
	name, value string
	// ink is the value less what is read past.
	ink    []rune
	size   int
	pieces map[string]bool
	// places has, for each character, where in ink it is.
	places map[rune][]int
}

// inComponent turns a form's encoding into that of JavaScript's encodeURIComponent.
var inComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// New returns a Redactor for values by name, or nil if there are none.
func New(values map[string]string) *Redactor {
	if len(values) == 0 {
		return nil
	}
	r := &Redactor{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s := secret{name: name, value: values[name], ink: ink(values[name]), pieces: map[string]bool{}}
		s.size = min(piece, len(s.ink))
		quoted := strconv.Quote(s.value) // as it appears in messages
		inForm := url.QueryEscape(s.value)
		s.places = map[rune][]int{}
		for i, c := range s.ink {
			s.places[c] = append(s.places[c], i)
		}
		for _, form := range [][]rune{
			s.ink, ink(quoted[1 : len(quoted)-1]), ink(regexp.QuoteMeta(s.value)), ink(inForm),
			ink(inComponent.Replace(inForm)), ink(url.PathEscape(s.value)),
		} {
			for i := 0; s.size > 0 && i+s.size <= len(form); i++ {
				s.pieces[string(form[i:i+s.size])] = true
			}
		}
		r.secrets = append(r.secrets, s, s.overstruck())
	}
	return r
}

// overstruck returns the secret as it stands in a stream whose backspaces have been dropped: with each character
// twice, or after an underscore.
func (s *secret) overstruck() secret {
	twice := secret{name: s.name, value: s.value, size: 2 * s.size, pieces: map[string]bool{}}
	for i := 0; s.size > 0 && i+s.size <= len(s.ink); i++ {
		var bold, underlined []rune
		for _, c := range s.ink[i : i+s.size] {
			bold = append(bold, c, c)
			underlined = append(underlined, '_', c)
		}
		twice.pieces[string(bold)] = true
		twice.pieces[string(underlined)] = true
	}
	return twice
}

func isInk(r rune) bool {
	const firstBorder, lastBlock = 0x2500, 0x259f
	return !unicode.IsSpace(r) && !unicode.IsControl(r) && r != '|' && (r < firstBorder || r > lastBlock) && screen.RuneWidth(r) > 0
}

func ink(s string) []rune {
	return slices.DeleteFunc([]rune(s), func(r rune) bool { return !isInk(r) })
}

// Placeholders matches what Text leaves in place of secrets.
var Placeholders = regexp.MustCompile(`\[secret:[^]]+]`)

// Placeholder is what stands for a secret in text.
func Placeholder(name string) string { return "[secret:" + name + "]" }

// cover returns, for each character, the secret that it is part of, or nil.
func (r *Redactor) cover(text []rune, places []screen.Point) []*secret {
	const widest = 2
	endsWord := func(end int) bool {
		return end == len(text) || end > 0 && (!unicode.IsLetter(text[end]) ||
			places[end].Row != places[end-1].Row || places[end].Col > places[end-1].Col+widest)
	}
	owners := make([]*secret, len(text))
	for i := range r.secrets {
		s := &r.secrets[i]
		// A screen's edge may leave only the start of a secret.
		start := s.ink[:min(piece-1, len(s.ink))]
		for at := range text {
			size := 0
			if s.size > 0 && at+s.size <= len(text) && s.pieces[string(text[at:at+s.size])] {
				size = s.size
			} else if end := at + len(start); end <= len(text) && slices.Equal(text[at:end], start) && endsWord(end) {
				size = len(start)
			}
			for k := range size {
				owners[at+k] = s
			}
		}
		s.coverWrapped(text, places, owners)
	}
	return owners
}

// escape matches what does not show: a control sequence, the start or end of a link, and what is overstruck.
var escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[ -/]*[0-~])|.\x08`)

// quotedEscape matches the same, and line breaks, as they are spelt inside a quoted string.
var quotedEscape = regexp.MustCompile(
	`\\(?:x1b|u001b)(?:\[[0-?]*[ -/]*[@-~]|\].*?(?:\\a|\\u0007|\\(?:x1b|u001b)\\\\)|[ -/]*[0-~])|.\\b|\\[nrt]`)

// Text redacts text that came from a target. A secret may be broken up by escapes, or be inside one.
func (r *Redactor) Text(text string) string {
	if r == nil {
		return text
	}
	for _, unseen := range []*regexp.Regexp{escape, quotedEscape} {
		if escapes := unseen.FindAllStringIndex(text, -1); escapes != nil {
			text = r.replace(text, escapes)
		}
	}
	return r.replace(text, nil)
}

var overstruck, overstruckEnd = regexp.MustCompile(`.\x08`), regexp.MustCompile(`(?:.(?:\x08|\\b))+$`)

// replace redacts text, and reads past some spans of it, which are in order.
func (r *Redactor) replace(text string, unseen [][]int) string {
	var inked []rune
	var offsets []int
	var places []screen.Point
	var here screen.Point
	for offset, c := range text {
		for len(unseen) > 0 && unseen[0][1] <= offset {
			unseen = unseen[1:]
		}
		switch {
		case len(unseen) > 0 && unseen[0][0] <= offset:
			if unseen[0][0] == offset && strings.HasPrefix(text[offset:], `\n`) {
				here = screen.Point{Row: here.Row + 1}
			}
		case c == '\n':
			here = screen.Point{Row: here.Row + 1}
		default:
			if isInk(c) {
				inked = append(inked, c)
				offsets = append(offsets, offset)
				places = append(places, here)
			}
			here.Col += max(screen.RuneWidth(c), 0)
		}
	}
	var b strings.Builder
	from := 0
	owners := r.cover(inked, places)
	for i, s := range owners {
		if s == nil {
			continue
		}
		if i == 0 || owners[i-1] != s {
			b.WriteString(overstruckEnd.ReplaceAllString(text[from:offsets[i]], "") + Placeholder(s.name))
		}
		_, size := utf8.DecodeRuneInString(text[offsets[i]:])
		from = offsets[i] + size
	}
	b.WriteString(text[from:])
	return b.String()
}

// Whole redacts text that a case's author wrote, where only a whole secret is
// one.
func (r *Redactor) Whole(text string) string {
	if r != nil {
		for _, s := range r.secrets {
			text = strings.ReplaceAll(text, s.value, Placeholder(s.name))
		}
	}
	return text
}

// Holds reports whether the text has any piece of a secret.
func (r *Redactor) Holds(text string) bool { return r != nil && r.Text(text) != text }

// Plain removes escapes, what is overstruck, and control characters other than newline and tab.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, overstruck.ReplaceAllString(ansi.Strip(strings.ToValidUTF8(text, "\ufffd")), ""))
}

// Showable makes a target's text fit for any event: plain, and without secrets.
func (r *Redactor) Showable(text string) string { return r.Text(Plain(text)) }
