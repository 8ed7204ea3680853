package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/gate"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
)

const firstConfig = `# This file marks the project's root. What it holds is the default for every case.
timeout: 5s

# To build your program once per run, and have it first on the cases' PATH:
# build: go build -o "$ASSAY_BIN/" ./cmd/...
`

const firstCase = `id: hello
scenario: The program greets the name that it is given
trigger:
  # Put your own program here: a list of arguments, or a string for sh.
  run: 'printf "Name? "; read name; echo "Hello, $name!"'
steps:
  - expect: Name?
  - type: Ada
  - press: enter
  - expect: Hello, Ada!
  - expect: {exit: 0}
`

func (a *app) initCommand() *cobra.Command {
	var hook string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project here, with a first case",
		Long: "Writes " + cases.ConfigName + ", a schema for editors and a first case in the current folder. It changes no file of yours.\n" +
			"With --hook it only adds assay gate to a coding agent's settings, and keeps all that they hold.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("hook") {
				return a.installHook(cmd.Context(), hook)
			}
			return a.initProject()
		},
	}
	cmd.Flags().StringVar(&hook, "hook", "", "have `AGENT` pass the gate before it stops: "+strings.Join(gate.HookNames(), ", "))
	return cmd
}

func (a *app) installHook(ctx context.Context, name string) error {
	hook, err := gate.FindHook(name)
	if err != nil {
		return usageError{err}
	}
	root, err := a.root()
	if err != nil {
		return err
	}
	path, added, err := hook.Install(ctx, root)
	if err != nil {
		return err
	}
	if added {
		a.stdout.lines(ink.Good("added the gate to ") + ink.Plain(a.shown(path)))
	} else {
		a.stdout.lines(ink.Plain(a.shown(path) + " has the gate already"))
	}
	if hook.Trust != "" {
		a.stderr.lines("assay: " + hook.Trust)
	}
	if gate.TurnedOff(path) {
		a.stderr.lines("assay: that file has disableAllHooks, and while it does, the hook stops nothing")
	}
	if _, err := exec.LookPath("assay"); err != nil {
		a.stderr.lines("assay: it is not on PATH, and until it is, the hook stops nothing")
	}
	return nil
}

func (a *app) initProject() error {
	root, err := cases.Root(a.dir)
	if err != nil {
		return err
	}
	// Inside a project, a second assay.yaml would cut this folder off from it.
	config := filepath.Join(root, cases.ConfigName)
	if _, err := os.Stat(config); err != nil {
		config = filepath.Join(a.dir, cases.ConfigName)
	}
	existing, _ := cases.Load(a.dir) // mistakes do not matter here
	if err := a.writeNew(config, "# yaml-language-server: $schema="+cases.SchemaName+"\n"+firstConfig); err != nil {
		return err
	}
	schemaLine := draft.SchemaLine(a.dir)
	if existing == nil || len(existing.Files) == 0 {
		if err := a.writeNew(filepath.Join(a.dir, "hello"+cases.Suffix), schemaLine+firstCase); err != nil {
			return err
		}
	}
	a.stdout.lines("", "Run the cases with "+ink.Strong("assay run")+", or open the workbench with "+ink.Strong("assay")+".")
	return nil
}

func (a *app) writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		a.stdout.lines(ink.Faint("kept    ") + ink.Plain(a.shown(path)))
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err == nil {
		a.stdout.lines(ink.Good("created ") + ink.Plain(a.shown(path)))
	}
	return err
}
