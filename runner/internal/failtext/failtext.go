// Package failtext puts a failure in lines, for the log of a Go test.
package failtext

import (
	"fmt"
	"strings"

	"github.com/assay/assay/runner/event"
)

// Of returns what was expected and observed, and then what was shown.
func Of(f *event.Failure) string {
	var b strings.Builder
	field := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s: %s\n", name, text)
		}
	}
	field("expected", f.Expected)
	field("observed", f.Observed)
	field("detail", f.Detail)
	field("nearest", f.Nearest)
	field("changed", strings.Join(f.Changes, "\n"))
	shown := ""
	if f.Screen != nil {
		shown = f.Screen.String()
	} else if f.Page != nil {
		shown = f.Page.Tree
	}
	for _, log := range f.Logs {
		shown += "\n" + log.Text
	}
	for line := range strings.Lines(strings.Trim(shown, "\n")) {
		b.WriteString("│ " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
