package golden

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// formatVersion is that of approvals and queued candidates.
	formatVersion = 1
	// baselineVersion is that of new baselines. Version 1 has no links, underline shapes or images, and does
	// not name its automatic masks.
	baselineVersion = 2
)

// ErrNewer is wrapped by the error for a file that a later assay wrote.
var ErrNewer = errors.New("written by a newer assay; upgrade to use it")

// normalize undoes what git and editors do to a file without anyone editing it:
// a byte order mark, CRLF, and blanks or empty lines added or trimmed at the ends.
// The formats give none of these a meaning.
func normalize(data []byte) string {
	var b strings.Builder
	b.Grow(len(data) + 1)
	for line := range strings.Lines(strings.TrimRight(strings.TrimPrefix(string(data), "\ufeff"), " \t\r\n")) {
		b.WriteString(strings.TrimRight(line, " \t\r\n"))
		b.WriteByte('\n')
	}
	return b.String()
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// needsQuotes reports whether text would not survive, or show, as it is.
func needsQuotes(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsSpace(last) || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		const joiner = '\u200d' // which emoji need
		return !unicode.IsGraphic(r) && r != '\t' && r != joiner && string(r) != masked && !unicode.Is(unicode.Co, r)
	})
}

// field is one line of a header.
type field struct{ key, value string }

// header writes a file's first line, the fields that have a value, and an empty line.
func header(what string, version int, fields ...field) string {
	var b strings.Builder
	fmt.Fprintf(&b, "assay %s %d\n", what, version)
	for _, f := range fields {
		if f.value == "" {
			continue
		}
		if needsQuotes(f.value) || f.value[0] == '"' || f.value != strings.TrimSpace(f.value) {
			f.value = strconv.Quote(f.value)
		}
		fmt.Fprintf(&b, "%-7s %s\n", f.key, f.value)
	}
	return b.String() + "\n"
}

// parseHeader reads normalized text, and returns what follows the header.
func parseHeader(what string, newest int, text string) (fields map[string]string, body string, err error) {
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(strings.TrimSuffix(head, "\n"), "\n")
	number, ok := strings.CutPrefix(lines[0], "assay "+what+" ")
	version, err := strconv.Atoi(number)
	switch {
	case strings.Contains("\n"+text, "\n<<<<<<<"):
		return nil, "", errors.New("it has a merge conflict")
	case !ok || err != nil || version < 1:
		return nil, "", fmt.Errorf("it does not start with \"assay %s %d\"", what, newest)
	case version > newest:
		return nil, "", fmt.Errorf("format %d was %w", version, ErrNewer)
	}
	fields = map[string]string{}
	for i, line := range lines[1:] {
		key, value, _ := strings.Cut(line, " ")
		if value = strings.TrimLeft(value, " "); strings.HasPrefix(value, `"`) {
			if value, err = strconv.Unquote(value); err != nil {
				return nil, "", fmt.Errorf("line %d has broken quotes", i+2)
			}
		}
		fields[key] = value
	}
	return fields, body, nil
}
