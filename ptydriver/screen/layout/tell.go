package layout

import (
	"fmt"
	"strconv"
	"strings"
)

// Summary names the panes, the focus and the selection, on one line.
func (l *Layout) Summary() string {
	var titles []string
	for _, p := range l.Panes {
		if p.Title != "" {
			titles = append(titles, strconv.Quote(p.Title)+strings.Join(l.marks(p), ""))
		}
	}
	summary := "the panes are " + strings.Join(titles, ", ")
	if len(titles) == 0 {
		summary = "no pane has a title"
	}
	if list, err := l.List(); err == nil && len(list.selected()) > 0 {
		summary += fmt.Sprintf("; %q is selected", list.selected()[0])
	}
	return summary
}

func (l *Layout) marks(p *Pane) (marks []string) {
	if p == l.focus {
		marks = append(marks, " (focused)")
	}
	if p.covered {
		marks = append(marks, " (covered)")
	}
	return marks
}

// Tree writes each pane with its items and buttons, and marks the selection with ">". It is empty if the screen
// has no pane and no list.
func (l *Layout) Tree() string {
	var b strings.Builder
	for _, p := range l.Panes {
		if p.Parent == nil {
			l.writePane(&b, p, "")
		}
	}
	if list, err := l.List(); err == nil && list.box == (box{}) {
		b.WriteString("list\n")
		writeItems(&b, list, "")
	}
	return b.String()
}

func (l *Layout) writePane(b *strings.Builder, p *Pane, indent string) {
	fmt.Fprintf(b, "%spane %q at row %d, column %d, %dx%d%s\n",
		indent, p.Title, p.Inside.Row+1, p.Inside.Col+1, p.Inside.Cols, p.Inside.Rows, strings.Join(l.marks(p), ""))
	for _, t := range p.tabs {
		fmt.Fprintf(b, "%s%s tab %s\n", indent, pointer(t.shown), t.text)
	}
	writeItems(b, p, indent)
	for _, inner := range p.inner {
		l.writePane(b, inner, indent+"    ")
	}
}

func writeItems(b *strings.Builder, p *Pane, indent string) {
	for _, item := range p.Items {
		fmt.Fprintf(b, "%s%s item %s\n", indent, pointer(item.Selected), item.Text)
	}
	if p.more {
		fmt.Fprintf(b, "%s    more out of sight\n", indent)
	}
	for _, button := range p.Buttons {
		fmt.Fprintf(b, "%s%s button %s\n", indent, pointer(button.Selected), button.Text)
	}
}

func pointer(on bool) string {
	if on {
		return "  >"
	}
	return "   "
}
