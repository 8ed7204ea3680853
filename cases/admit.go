package cases

import (
	"fmt"
	"strings"
	"time"
)

// Admission says who made a case live, and on what evidence.
type Admission struct {
	By, Run string
	On      time.Time
	// Interactive says that they were shown the case, and confirmed, at a terminal.
	Interactive bool
}

var admissionTable = table[Admission]{what: "an admission", fields: []field[Admission]{
	bind("by", "text", "Who admitted the case.", (*decoder).word, func(a *Admission) *string { return &a.By }),
	bind("date", "YYYY-MM-DD", "When, in UTC.", (*decoder).date, func(a *Admission) *time.Time { return &a.On }),
	bind("run", "text", "The run in which it passed.", (*decoder).word, func(a *Admission) *string { return &a.Run }),
	bind("interactive", "true or false", "Whether they confirmed it at a terminal.", (*decoder).boolean, func(a *Admission) *bool { return &a.Interactive }),
}}

func (d *decoder) admission(n *node) *Admission {
	var a Admission
	admissionTable.read(d, n, &a)
	return &a
}

// Admit makes a case live in its file, ends any quarantine, and says there who did. It changes
// nothing else. A matrix's cases share one status.
func Admit(c *Case, a Admission) error {
	s, doc, err := openCase(c)
	if err != nil {
		return err
	}
	details := fmt.Sprintf("{by: %s, date: %s, run: %s, interactive: %t}", literal(a.By), a.On.UTC().Format(time.DateOnly), literal(a.Run), a.Interactive)
	if err := readsBack(details, (*decoder).admission); err != nil {
		return err
	}
	if err := s.change(doc, [][3]string{{"quarantine", "", ""}, {"admitted", "", ""}, {"status", string(Live), "id"}, {"admitted", details, "status"}}); err != nil {
		return fmt.Errorf("cannot change %s: %w", c.Pos, err)
	}
	return nil
}

// Written returns a case as its file has it now, with the comments above it.
func (c *Case) Written() (string, error) {
	s, _, err := openCase(c)
	if err != nil {
		return "", err
	}
	lines := strings.Split(strings.ReplaceAll(s.text, "\r\n", "\n"), "\n")
	first, last := min(c.Pos.Line, len(lines))-1, min(c.Pos.Line, len(lines))
	for first > 0 && !strings.HasPrefix(lines[first-1], "---") {
		first--
	}
	for last < len(lines) && !strings.HasPrefix(lines[last], "---") {
		last++
	}
	return strings.Trim(strings.Join(lines[first:last], "\n"), "\n\ufeff"), nil
}
