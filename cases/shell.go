package cases

import (
	"regexp"
	"strings"
)

// quoting is a context in a shell script.
type quoting uint8

const (
	unquoted quoting = iota
	inParens
	inBackticks
	inSingle
	inDouble
	inArithmetic
	inComment
	inHereDoc
	inQuotedHereDoc
)

// shellScanner follows enough of sh's syntax to know how a variable must be
// written at the point it has reached. If it is ever wrong the value is split
// or not expanded; it is never run.
type shellScanner struct {
	stack []quoting
	// delimiter ends the here-document that is open or starts on the next line.
	delimiter string
	next      quoting
	line      string // the here-document's current line, so far
	midWord   bool
}

func (s *shellScanner) top() quoting {
	if len(s.stack) == 0 {
		return unquoted
	}
	return s.stack[len(s.stack)-1]
}

func (s *shellScanner) push(q quoting) { s.stack = append(s.stack, q) }
func (s *shellScanner) pop()           { s.stack = s.stack[:len(s.stack)-1] }

// reference spells a variable so that it expands to exactly its value here.
func (s *shellScanner) reference(name string) (string, bool) {
	variable := "${" + name + "}"
	s.midWord = true
	switch s.top() {
	case inSingle:
		return `'"` + variable + `"'`, true
	case inDouble, inArithmetic, inHereDoc:
		s.line += variable
		return variable, true
	case inQuotedHereDoc:
		return "", false
	default:
		return `"` + variable + `"`, true
	}
}

func (s *shellScanner) scan(text string) {
	for len(text) > 0 {
		n := s.step(text)
		s.midWord = !strings.ContainsRune(" \t\n;&|(", rune(text[n-1]))
		text = text[n:]
	}
}

var hereDoc = regexp.MustCompile(`^<<-?[ \t]*(["'\\]?)([\w.-]+)["']?`)

// step takes one token off the text and returns its length.
func (s *shellScanner) step(text string) int {
	c, in := text[0], s.top()
	switch {
	case in == inHereDoc || in == inQuotedHereDoc:
		if c != '\n' {
			s.line += text[:1]
			return 1
		}
		if strings.TrimLeft(s.line, "\t") == s.delimiter {
			s.pop()
		}
		s.line = ""
	case in == inSingle:
		if c == '\'' {
			s.pop()
		}
	case in == inComment:
		if c == '\n' {
			s.pop()
			return s.step(text)
		}
	case c == '\\':
		return min(2, len(text))
	case strings.HasPrefix(text, "$(("):
		s.push(inArithmetic)
		s.push(inArithmetic)
		return 3
	case strings.HasPrefix(text, "$("):
		s.push(inParens)
		return 2
	case c == '`' && in == inBackticks, c == '"' && in == inDouble, c == ')' && (in == inParens || in == inArithmetic):
		s.pop()
	case c == '`':
		s.push(inBackticks)
	case in == inDouble:
	case in == inArithmetic:
		if c == '(' {
			s.push(inArithmetic)
		}
	default:
		return s.stepUnquoted(text)
	}
	return 1
}

func (s *shellScanner) stepUnquoted(text string) int {
	switch c := text[0]; {
	case c == '\'':
		s.push(inSingle)
	case c == '"':
		s.push(inDouble)
	case c == '(':
		s.push(inParens)
	case c == '#' && !s.midWord:
		s.push(inComment)
	case c == '\n' && s.next != unquoted:
		s.push(s.next)
		s.next, s.line = unquoted, ""
	case c == '<':
		if m := hereDoc.FindStringSubmatch(text); m != nil {
			if s.delimiter, s.next = m[2], inHereDoc; m[1] != "" {
				s.next = inQuotedHereDoc
			}
			return len(m[0])
		}
	}
	return 1
}
