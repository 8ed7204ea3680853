package runner

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/redact"
)

// plainText removes escapes, and control characters other than newline and tab.
func plainText(stream []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(string(stream), "\ufffd")))
}

// showable makes a target's text fit for any event: plain, and without secrets.
func showable(text string, secrets *redact.Redactor) string {
	return secrets.Text(plainText([]byte(text)))
}

// redacted returns the halt's failure, fit for an event.
func (h *halt) redacted(secrets *redact.Redactor) *event.Failure {
	f := h.failure
	for _, text := range []*string{&f.Expected, &f.Observed, &f.Detail, &f.Nearest} {
		*text = showable(*text, secrets)
	}
	f.Logs = slices.Clone(f.Logs) // its Changes come from snapshots, which have no secrets
	for i := range f.Logs {
		f.Logs[i].Text = secrets.Text(f.Logs[i].Text)
	}
	if f.Screen = secrets.Frame(f.Screen); f.Screen != nil && h.nearRow > 0 {
		f.Nearest = fmt.Sprintf("row %d: %q", h.nearRow, strings.TrimSpace(f.Screen.Rows[h.nearRow-1].String()))
	}
	return &f
}
