package flake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
)

// wraps finds that every failure shows the expected text, with a line break in it.
func (q *inquiry) wraps() string {
	wanted := q.expectedText()
	if wanted == "" || len(q.passed) == 0 {
		return ""
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, failure := range q.failed {
		lines := q.judged(failure)
		onOneLine := slices.ContainsFunc(lines, func(line string) bool {
			return strings.Contains(squeezed(line), squeezed(wanted))
		})
		if onOneLine || !strings.Contains(squeezed(strings.Join(lines, "")), squeezed(wanted)) {
			return ""
		}
	}
	wider := cases.Size{Cols: 2 * q.c.Trigger.Size.Cols, Rows: q.c.Trigger.Size.Rows}
	q.amendment = &cases.Amendment{Size: wider}
	q.say("failures show %q too, but with a line break in it", wanted)
	return fmt.Sprintf("The program breaks its lines itself, after something whose length varies, such as a "+
		"temporary path or a port. Widen trigger.size until the line fits, or in step %d let a regex take "+
		"any white space: %s", q.step, anySpace(wanted))
}

// expectedText returns the one line of text that the failed step looks for, or "".
func (q *inquiry) expectedText() string {
	if q.step == 0 || q.step > len(q.c.Steps) {
		return ""
	}
	e, _ := q.c.Steps[q.step-1].Action.(cases.Expect)
	text, err := e.Text.Fill(nil)
	if err != nil || strings.Contains(text, "\n") || e.Count != nil {
		return ""
	}
	return text
}

// anySpace writes a pattern, as a case file has it, for words with any white space between them.
func anySpace(text string) string {
	words := strings.Fields(regexp.QuoteMeta(text))
	return "'" + strings.ReplaceAll(strings.Join(words, `\s+`), "'", "''") + "'"
}
