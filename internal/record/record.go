// Package record turns a person's use of a terminal program into a draft case.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// Options says what to record.
type Options struct {
	// Dir is where the draft goes, and where the command's paths start.
	Dir string
	// Command is the program and its arguments, or one line for the shell.
	Command []string
	// ID defaults to the program's name.
	ID string
	// Here runs the program in Dir, and not in a fresh folder.
	Here bool
	Size screen.Size
}

// Recording is one use of a program.
type Recording struct {
	bench draft.Bench
	draft draft.Draft
	tape  *tape
}

// New prepares a recording.
func New(options Options) (*Recording, error) {
	project, err := runner.Load(options.Dir)
	if err != nil {
		return nil, err
	}
	if rel, _ := filepath.Rel(project.Root, options.Dir); !filepath.IsLocal(rel) { // a nested project, which the draft will be no part of
		project = &cases.Project{Root: options.Dir}
	}
	line, words := strings.Join(options.Command, " "), options.Command
	if len(words) == 1 {
		words = strings.Fields(line)
	}
	if len(words) == 0 {
		return nil, errors.New("there is no command to record")
	}
	r := &Recording{bench: draft.Bench{Project: project, Dir: options.Dir}, draft: draft.Draft{Scenario: "A recorded use of " + filepath.Base(words[0])}}
	if r.draft.ID, err = draft.FreeID(project, options.ID, cmp.Or(nameOf(filepath.Base(words[0])), "recording")); err != nil {
		return nil, err
	}
	run := list(words...)
	if len(options.Command) == 1 && strings.ContainsAny(line, "|&;<>()$`\\\"'*?[#~=\n") {
		run = draft.Literal(line)
	}
	if r.draft.Trigger = []string{"run: " + run, fmt.Sprintf("size: %dx%d", options.Size.Cols, options.Size.Rows)}; options.Here {
		r.draft.Trigger = append(r.draft.Trigger, "cwd: .")
	} else {
		r.draft.Setup = copies(options.Dir, words[1:])
	}
	_, err = r.bench.Parse(r.draft, waitForInput)
	return r, err
}

// nameOf makes text fit for an id or a snapshot.
func nameOf(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) }), "-")
}

func list(words ...string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		spelt[i] = draft.Literal(word)
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}

// copies returns the setup that brings the files which arguments name into the fresh folder.
func copies(dir string, args []string) (setup []string) {
	for i, name := range args {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) || slices.Contains(args[:i], name) {
			continue
		}
		if name = filepath.Clean(name); filepath.Dir(name) != "." {
			setup = append(setup, list("mkdir", "-p", "./"+filepath.Dir(name)))
		}
		setup = append(setup,
			fmt.Sprintf("[cp, %s, %s]", spelling.Scalar("${{ dir }}/"+draft.Escape(name)), draft.Literal("./"+name)))
	}
	return setup
}

const waitForInput = "expect: {idle: true}"

// Play starts the program as a case would, gives it the inputs and shows its screens, until it
// exits, inputs is closed or ctx ends.
func (r *Recording) Play(ctx context.Context, inputs <-chan Input, show func(*screen.Frame)) error {
	result, err := r.bench.Run(ctx, r.draft, []string{waitForInput}, runner.Options{Take: func(ctx context.Context, target runner.Handover) {
		if target.Device.Observe().Frame != nil {
			r.tape = listen(ctx, target, inputs, show)
		}
	}})
	if err == nil && r.tape == nil {
		why := "the project's defaults give it no terminal"
		if f := result.Failure; result.Reason != event.Touched && f != nil {
			why = f.Observed
			for _, log := range f.Logs {
				why += "\n" + log.Text
			}
		}
		err = errors.New("cannot start the program: " + why)
	}
	return err
}
