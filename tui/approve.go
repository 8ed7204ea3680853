package tui

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/guard"
)

// Approve shows a save that a guard holds, on standard input and error, and reports whether the
// person approved it. If they ask to quit, it is rejected and stop is called.
func Approve(ctx context.Context, task cases.Assignment, save guard.Entry, stop func()) bool {
	view := &approval{task: task, save: save}
	program := tea.NewProgram(view, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithOutput(os.Stderr), tea.WithColorProfile(ink.Profile(os.Stderr, os.Environ())))
	_, err := program.Run()
	if view.answer == cmdQuit {
		stop()
	}
	return err == nil && view.answer == cmdApprove
}

type approval struct {
	task  cases.Assignment
	save  guard.Entry
	width int
	// armed says that keys count. One that was typed before the save was shown is no answer to it.
	armed  bool
	answer *command
}

type armedMsg struct{}

func (a *approval) Init() tea.Cmd {
	return tea.Tick(300*time.Millisecond, func(time.Time) tea.Msg { return armedMsg{} })
}

func (a *approval) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width = msg.Width
	case armedMsg:
		a.armed = true
	case tea.KeyPressMsg:
		if c := commandFor(msg.String()); a.answer == nil && (c == cmdQuit || a.armed && (c == cmdApprove || c == cmdReject)) {
			a.answer = c
			return a, tea.Quit
		}
	}
	return a, nil
}

func (a *approval) View() tea.View {
	const frame, mostBodyLines = 4, 8
	t := story.Teller{Width: max(a.width-frame, 0)}
	settings := func(all []cases.Setting) string {
		var lines []string
		for _, s := range all {
			lines = append(lines, s.Name+": "+s.Value)
		}
		return strings.Join(lines, "\n")
	}
	body := t.Field("sends", a.save.Body)
	if len(body) > mostBodyLines {
		body = append(body[:mostBodyLines], ink.Doubt("and "+ink.Count(len(body)-mostBodyLines, "more line")+", not shown"))
	}
	lines := story.Teller{Width: a.width}.Box("A save is held", slices.Concat(t.Field("task", a.task.ID), t.Field("record", settings(a.task.Record)),
		t.Field("values", settings(a.task.Values)), t.Field("request", a.save.Method+" "+a.save.URL), body))
	var keys []string
	for _, c := range []*command{cmdApprove, cmdReject, cmdQuit} {
		if a.armed && a.answer == nil {
			keys = append(keys, " "+ink.Accent(c.key())+" "+c.label)
		}
	}
	return tea.NewView(strings.Join(append(lines, strings.Join(keys, " "), ""), "\n"))
}
