package ptydriver

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
)

// scriptText is a script that a shell was given as an argument. It is empty for any other program.
type scriptText string

var (
	shells      = []string{"sh", "dash", "bash", "zsh"}
	commandFlag = pattern.Lazy(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	shellOption = pattern.Lazy(`^[-+]|^[a-z]+$`)
	quoted      = pattern.Lazy(`\\.|'[^']*'|"(?:\\.|[^"\\])*"`)
	branchSign  = pattern.Lazy(`\|\||(?:^|[\s;&(])(?:if|while|until|!)\s`)
	pipeSign    = pattern.Lazy(`[^|]\|[^|]`)
	killWord    = pattern.Lazy(`\b(?:p?kill|killall|timeout)\b`)
)

func scriptOf(args []string) scriptText {
	if len(args) < 3 || !slices.Contains(shells, filepath.Base(args[0])) {
		return ""
	}
	for i, arg := range args[1 : len(args)-1] {
		if arg == "-c" || commandFlag().MatchString(arg) {
			return scriptText(args[i+2])
		}
		if !shellOption().MatchString(arg) {
			break
		}
	}
	return ""
}

// bare is the text without what is quoted.
func (t scriptText) bare() string {
	return strings.TrimSpace(quoted().ReplaceAllString(string(t), "q"))
}

// hasSeveralCommands is also true of some scripts that only quote the signs.
func (t scriptText) hasSeveralCommands() bool {
	return strings.ContainsAny(strings.TrimSpace(string(t)), ";\n(`|&")
}

func (t scriptText) pipes() int { return len(pipeSign().FindAllString(t.bare(), -1)) }

func (t scriptText) isOnePipeline() bool {
	bare := t.bare()
	return !strings.ContainsAny(bare, ";\n(`") && !strings.Contains(bare, "&&")
}

func (t scriptText) testsCodes() bool {
	return strings.Contains(string(t), "$?") || branchSign().MatchString(t.bare())
}

func (t scriptText) kills() bool { return killWord().MatchString(t.bare()) }
