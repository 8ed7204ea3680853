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
		for _, form := range [][]rune{s.ink, ink(quoted[1 : len(quoted)-1]), ink(regexp.QuoteMeta(s.value)), ink(inForm), ink(inComponent.Replace(inForm)), ink(url.PathEscape(s.value))} {
			for i := 0; s.size > 0 && i+s.size <= len(form); i++ {
				s.pieces[string(form[i:i+s.size])] = true
			}
		}
		r.secrets = append(r.secrets, s)
	}
	return r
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
func (r *Redactor) cover(text []rune) []*secret {
	owners := make([]*secret, len(text))
	for i := range r.secrets {
		s := &r.secrets[i]
		// A screen's edge may leave only the start of a secret.
		start := s.ink[:min(piece-1, len(s.ink))]
		for at := range text {
			size := 0
			if at+s.size <= len(text) && s.pieces[string(text[at:at+s.size])] {
				size = s.size
			} else if end := at + len(start); end <= len(text) && slices.Equal(text[at:end], start) && (end == len(text) || !unicode.IsLetter(text[end])) {
				size = len(start)
			}
			for k := range size {
				owners[at+k] = s
			}
		}
	}
	return owners
}

// Text redacts text that came from a target. Escapes must have been removed.
func (r *Redactor) Text(text string) string {
	if r == nil {
		return text
	}
	runes := []rune(text)
	var inked []rune
	var at []int
	for i, c := range runes {
		if isInk(c) {
			inked = append(inked, c)
			at = append(at, i)
		}
	}
	var b strings.Builder
	from := 0
	owners := r.cover(inked)
	for i, s := range owners {
		if s == nil {
			continue
		}
		if i == 0 || owners[i-1] != s {
			b.WriteString(string(runes[from:at[i]]) + Placeholder(s.name))
		}
		from = at[i] + 1
	}
	b.WriteString(string(runes[from:]))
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

// Plain removes escapes, and control characters other than newline and tab.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\ufffd")))
}

// Showable makes a target's text fit for any event: plain, and without secrets.
func (r *Redactor) Showable(text string) string { return r.Text(Plain(text)) }
