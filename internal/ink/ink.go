// Package ink styles text for the console and the workbench. It uses only the
// terminal's own palette, so that light and dark themes both work, and gives
// every status a symbol or a word as well as a colour.
package ink

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/runner/event"
)

// Style paints one line of text, after making it [Safe].
type Style func(string) string

func style(s lipgloss.Style) Style {
	return func(text string) string { return s.Render(Safe(text)) }
}

// The styles. None is both bold and coloured, as some terminals brighten that until it is lost on white.
var (
	Plain   Style = Safe
	Strong        = style(lipgloss.NewStyle().Bold(true))
	Faint         = style(lipgloss.NewStyle().Faint(true))
	Accent        = style(lipgloss.NewStyle().Foreground(lipgloss.Cyan))
	Chosen        = style(lipgloss.NewStyle().Bold(true).Underline(true))
	Inverse       = style(lipgloss.NewStyle().Reverse(true))
	Good          = style(lipgloss.NewStyle().Foreground(lipgloss.Green))
	Bad           = style(lipgloss.NewStyle().Foreground(lipgloss.Red))
	Doubt         = style(lipgloss.NewStyle().Foreground(lipgloss.Yellow))
	Barred        = style(lipgloss.NewStyle().Foreground(lipgloss.Magenta))
)

// Safe returns text as one line that cannot control a terminal, with each
// control character spelt as an escape.
func Safe(text string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteString("    ")
		case unsafe(r):
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// unsafe includes the replacement character, which is how a byte outside UTF-8
// is read.
func unsafe(r rune) bool {
	return r < ' ' || r > '~' && (unicode.IsControl(r) || r == unicode.ReplacementChar || unicode.Is(unicode.Bidi_Control, r))
}

// Of returns a verdict's colour.
func Of(v event.Verdict) Style {
	switch v {
	case event.Pass:
		return Good
	case event.Fail:
		return Bad
	case event.Unobserved:
		return Doubt
	case event.Blocked:
		return Barred
	}
	return Faint
}

// Symbol returns a verdict's symbol, or a dot for none.
func Symbol(v event.Verdict) string {
	switch v {
	case event.Pass:
		return "✓"
	case event.Fail:
		return "✗"
	case event.Unobserved:
		return "?"
	case event.Blocked:
		return "⊘"
	}
	return "·"
}

// Mark returns a verdict's symbol in its colour.
func Mark(v event.Verdict) string { return Of(v)(Symbol(v)) }

// Word returns a verdict in capitals and in its colour.
func Word(v event.Verdict) string { return Of(v)(strings.ToUpper(string(v))) }

// Width returns the columns that styled text takes.
func Width(s string) int { return ansi.StringWidthWc(s) }

// Clip shortens styled text to a width, ending it with an ellipsis.
func Clip(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	return ansi.TruncateWc(s, max(width, 0), "…")
}

// From returns styled text from a column on. The half of a wide character that
// the cut leaves becomes a space.
func From(s string, col int) string {
	rest := ansi.TruncateLeftWc(s, col, "")
	if Width(rest) > max(Width(s)-col, 0) {
		return " " + ansi.TruncateLeftWc(s, col+1, "")
	}
	return rest
}

// ClipLeft shortens styled text from the start, for text whose end says the most.
func ClipLeft(s string, width int) string {
	if over := Width(s) - width; over > 0 {
		return "…" + From(s, over+1)
	}
	return s
}

// Fit clips or pads styled text to exactly a width.
func Fit(s string, width int) string {
	s = Clip(s, width)
	return s + strings.Repeat(" ", max(width-Width(s), 0))
}

// Wrap breaks unstyled text into safe lines of at most a width. A width of 0
// breaks only at newlines.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		if line = Safe(line); width > 0 {
			line = ansi.WrapWc(line, width, "")
		}
		lines = append(lines, strings.Split(line, "\n")...)
	}
	return lines
}

// Duration writes a length of time briefly.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return strconv.FormatInt(d.Milliseconds(), 10) + "ms"
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Millis is Duration for a count of milliseconds.
func Millis(ms int64) string { return Duration(time.Duration(ms) * time.Millisecond) }

// Ago says roughly how long ago a time was.
func Ago(t time.Time) string {
	const day = 24 * time.Hour
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute") + " ago"
	case d < day:
		return Count(int(d/time.Hour), "hour") + " ago"
	default:
		return Count(int(d/day), "day") + " ago"
	}
}

// Count writes a number with a regular noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Profile says how much styling an output can take. Any value of NO_COLOR turns
// colour off, which colorprofile grants only to some.
func Profile(output io.Writer, env []string) colorprofile.Profile {
	var plain []string
	noColor := false
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		noColor = noColor || name == "NO_COLOR" && value != ""
		if name != "TMUX" { // for which it would start a program to ask
			plain = append(plain, entry)
		}
	}
	profile := colorprofile.Detect(output, plain)
	if noColor {
		return min(profile, colorprofile.ASCII)
	}
	return profile
}
