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
	"github.com/assay/assay/internal/pick"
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
	// Setup has shell commands that prepare the folder.
	Setup []string

	// The rest comes from a file that is played. files are words that may name files to copy.
	usualID         string
	env             []cases.Setting
	requires, files []string
}

// Recording is one use of a program.
type Recording struct {
	bench draft.Bench
	draft draft.Draft
	tape  *tape
	// origin says where the inputs came from, if not from a person.
	origin string
}

// New prepares a recording.
func New(options Options) (*Recording, error) {
	bench, d, err := Begin(options)
	return &Recording{bench: bench, draft: d}, err
}

// Begin returns a draft that starts a program and has no steps yet, and the bench to try it on.
func Begin(options Options) (bench draft.Bench, d draft.Draft, err error) {
	project, err := runner.Load(options.Dir)
	if err != nil {
		return bench, d, err
	}
	if rel, _ := filepath.Rel(project.Root, options.Dir); !filepath.IsLocal(rel) {
		project = &cases.Project{Root: options.Dir} // a nested project, which the draft will be no part of
	}
	line, words := strings.Join(options.Command, " "), options.Command
	if len(words) == 1 {
		words = strings.Fields(line)
	}
	if len(words) == 0 {
		return bench, d, errors.New("there is no command")
	}
	program := filepath.Base(words[0])
	bench = draft.Bench{Project: project, Dir: options.Dir}
	d = draft.Draft{Scenario: "A recorded use of " + program, Requires: options.requires}
	usualID := cmp.Or(NameOf(options.usualID), NameOf(program), "recording")
	if d.ID, err = draft.FreeID(project, options.ID, usualID); err != nil {
		return bench, d, err
	}
	run := list(words...)
	if len(options.Command) == 1 && strings.ContainsAny(line, "|&;<>()$`\\\"'*?[#~=\n") {
		run = draft.Literal(line)
	}
	d.Trigger = append([]string{"run: " + run, "size: " + options.Size.String()}, envOf(options.env)...)
	if options.Here {
		d.Trigger = append(d.Trigger, "cwd: .")
	} else {
		d.Setup = copies(options.Dir, slices.Concat(words[1:], options.files))
	}
	for _, command := range options.Setup {
		d.Setup = append(d.Setup, draft.Literal(command))
	}
	_, err = bench.Parse(d, waitForInput)
	return bench, d, err
}

// envOf writes the trigger's env, if there is any. The last setting of a name counts.
func envOf(settings []cases.Setting) []string {
	var entries []string
	for i, s := range settings {
		if !slices.ContainsFunc(settings[i+1:], func(later cases.Setting) bool { return later.Name == s.Name }) {
			entries = append(entries, draft.Literal(s.Name)+": "+draft.Literal(s.Value))
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return []string{"env: {" + strings.Join(entries, ", ") + "}"}
}

// NameOf makes text fit for an id or a snapshot.
func NameOf(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !pick.IsAlphanumeric(r) })
	return strings.Join(words, "-")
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
