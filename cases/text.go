package cases

import (
	"fmt"
	"regexp"
	"strings"
)

// Text is a string from a case file, with holes for the values that an attempt
// fills in. The zero Text is empty.
type Text struct{ parts []part }

type partKind uint8

const (
	written partKind = iota // what the author wrote
	filled                  // a matrix value or a parameter
	hole                    // a reference, such as "vars.id"
)

type part struct {
	kind partKind
	text string
}

// Values holds what the holes stand for, by reference: "work", "vars.id",
// "secrets.TOKEN" or "services.api.port".
type Values map[string]string

// IsZero reports whether the text is empty.
func (t Text) IsZero() bool { return len(t.parts) == 0 }

// String returns the text with its holes spelt out.
func (t Text) String() string {
	var b strings.Builder
	for _, p := range t.parts {
		if p.kind == hole {
			b.WriteString("${{ " + p.text + " }}")
		} else {
			b.WriteString(p.text)
		}
	}
	return b.String()
}

// Fill returns the text with its holes filled. It fails on a hole that has no
// value, and never leaves one empty.
func (t Text) Fill(values Values) (string, error) {
	return t.fill(values, func(value string) string { return value })
}

// fill passes everything that the author did not write through escape.
func (t Text) fill(values Values, escape func(string) string) (string, error) {
	if len(t.parts) == 1 && t.parts[0].kind == written {
		return t.parts[0].text, nil
	}
	var b strings.Builder
	for _, p := range t.parts {
		value, err := p.value(values)
		if err != nil {
			return "", err
		}
		if p.kind != written {
			value = escape(value)
		}
		b.WriteString(value)
	}
	return b.String(), nil
}

func (p part) value(values Values) (string, error) {
	if p.kind != hole {
		return p.text, nil
	}
	value, ok := values[p.text]
	if !ok {
		return "", fmt.Errorf("${{ %s }} has no value yet", p.text)
	}
	return value, nil
}

func (t Text) firstHole() string {
	for _, p := range t.parts {
		if p.kind == hole {
			return p.text
		}
	}
	return ""
}

// standIns gives each hole a harmless value, so that a text can be checked.
func (t Text) standIns() Values {
	values := Values{}
	for _, p := range t.parts {
		if p.kind == hole {
			values[p.text] = "x"
		}
	}
	return values
}

// Pattern is a regular expression in Go's syntax, in which ^ and $ match at
// each line. Filled values in it match only themselves.
type Pattern struct {
	source   Text
	compiled *regexp.Regexp // set when the source has no holes
}

// IsZero reports whether no pattern was given.
func (p Pattern) IsZero() bool { return p.source.IsZero() }

func (p Pattern) String() string { return p.source.String() }

// Compile fills the pattern's holes. It returns nil for the zero Pattern.
func (p Pattern) Compile(values Values) (*regexp.Regexp, error) {
	if p.compiled != nil || p.IsZero() {
		return p.compiled, nil
	}
	source, err := p.source.fill(values, regexp.QuoteMeta)
	if err != nil {
		return nil, err
	}
	return regexp.Compile("(?m)" + source)
}
