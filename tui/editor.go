package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
)

// edit hands the terminal to the user's editor, at a line of a file.
func (w *workbench) edit(pos cases.Pos) tea.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	// As in git, the variable is a shell command. The path is only ever an argument.
	cmd := exec.CommandContext(w.ctx, "/bin/sh", append([]string{"-c", editor + ` "$@"`, "sh"}, editorArgs(editor, pos)...)...)
	return tea.ExecProcess(cmd, func(err error) tea.Msg { return editedMsg{editor, err} })
}

// editorArgs names the line in the editor's own way, if that is known.
func editorArgs(editor string, pos cases.Pos) []string {
	place := fmt.Sprintf("%s:%d", pos.File, pos.Line)
	switch filepath.Base(strings.Fields(editor)[0]) {
	case "vi", "vim", "nvim", "view", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "mg", "gedit", "vis":
		return []string{fmt.Sprintf("+%d", pos.Line), pos.File}
	case "code", "codium", "cursor":
		return []string{"--goto", place}
	case "hx", "helix", "subl", "zed":
		return []string{place}
	}
	return []string{pos.File}
}

type editedMsg struct {
	editor string
	err    error
}

func (m editedMsg) apply(w *workbench) tea.Cmd {
	if m.err != nil {
		w.say("The editor (%s) failed: %v. Set $EDITOR to one that works.", m.editor, m.err)
	}
	return w.project.load()
}
