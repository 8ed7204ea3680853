package goal

import (
	"fmt"
	"slices"
	"strings"
)

// Sight is what a target shows at one moment, with secrets removed.
type Sight struct {
	// Heading says what it is and what state it is in. It is never cut.
	Heading string
	Lines   []string
	// Unavailable says why there is nothing to show, which is not the same as an empty screen.
	Unavailable string
	// Texts are the stretches of text that a condition could wait for.
	Texts []string
	// State is equal for sights that differ only in what is masked.
	State   string
	Picture []byte
}

const (
	mostShown   = 12 << 10
	longestLine = 1000
)

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// tell writes a sight from a line on, within the bound on its size.
func (s Sight) tell(from int) string {
	if s.Unavailable != "" {
		return "UNAVAILABLE: " + clip(s.Unavailable, longestLine) + ". This does not mean that the screen is empty."
	}
	var b strings.Builder
	b.WriteString(s.Heading)
	if len(s.Lines) == 0 {
		return s.Heading + "\n(It shows no text.)"
	}
	from = min(max(from, 1), len(s.Lines))
	if from > 1 {
		fmt.Fprintf(&b, "\nTRUNCATED: the first %d lines are left out.", from-1)
	}
	for i, line := range s.Lines[from-1:] {
		if b.Len() > mostShown {
			fmt.Fprintf(&b, "\nTRUNCATED: %d more lines are left out. To see them, observe with from: %d.", len(s.Lines)-from+1-i, from+i)
			break
		}
		b.WriteString("\n" + clip(line, longestLine))
		if len(line) > longestLine {
			b.WriteString(" (TRUNCATED)")
		}
	}
	return b.String()
}

// newSince returns some of the text that an earlier sight did not have.
func (s Sight) newSince(before Sight) (texts []string) {
	const most, longest = 5, 60
	if before.Unavailable != "" {
		return nil
	}
	had := strings.Join(before.Texts, "\n")
	for _, text := range s.Texts {
		if len(text) > longest {
			text = text[:max(strings.LastIndexByte(text[:longest], ' '), 0)]
		}
		if !strings.Contains(had, text) && !slices.Contains(texts, text) {
			texts = append(texts, text)
			if len(texts) == most {
				break
			}
		}
	}
	return texts
}
