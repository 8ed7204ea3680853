package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/adapters"
)

// Backends lists the adapters, the cheapest first.
func Backends() []backend.Backend { return adapters.All() }

// Load is [cases.Load], and also finds the mistakes that the format cannot see by
// itself: an adapter that does not exist, and steps that a case's own adapter
// cannot perform.
func Load(dir string, paths ...string) (*cases.Project, error) {
	project, err := cases.Load(dir, paths...)
	problems, mistakes := errors.AsType[cases.Problems](err)
	if err != nil && !mistakes {
		return nil, err
	}
	project.Cases = slices.DeleteFunc(project.Cases, func(c *cases.Case) bool {
		_, found := choose(c, "")
		problems = append(problems, found...)
		return len(found) > 0
	})
	return project, problems.Err()
}

func findBackend(name string) (backend.Backend, error) {
	var names []string
	for _, b := range Backends() {
		if names = append(names, b.Info().Name); b.Info().Name == name {
			return b, nil
		}
	}
	return nil, fmt.Errorf("unknown adapter %q; %s", name, cases.Suggest(name, names))
}

// choose picks a case's backend, and lists the steps that it cannot perform. A
// case that starts no program needs only pipes, whatever was asked for.
func choose(c *cases.Case, override string) (backend.Backend, cases.Problems) {
	b, err := findBackend(cmp.Or(override, c.Trigger.Adapter, adapters.PTY))
	if err != nil {
		return nil, cases.Problems{{Pos: c.Trigger.AdapterPos, Message: err.Error()}}
	}
	if c.Trigger.Run == nil && !slices.ContainsFunc(c.Steps, func(s cases.Step) bool { return s.Kind == "start" }) {
		b, _ = findBackend(adapters.Exec)
	}
	info := b.Info()
	var problems cases.Problems
	for _, step := range slices.Concat(c.Steps, c.Trigger.Stop) {
		if need := needs(step.Action); !info.Can(need) {
			problems = append(problems, cases.Problem{
				Pos: step.Pos, Message: fmt.Sprintf("the step `%s` needs %s, which the %s adapter lacks", step.Summary, need, info.Name),
				Hint: "use the " + adapters.PTY + " adapter",
			})
		}
	}
	return b, problems
}

// needs returns the rarest capability that a step calls for.
func needs(action cases.Action) backend.Capability {
	switch a := action.(type) {
	case cases.Type, cases.Paste:
		return backend.Typing
	case cases.Press:
		if slices.ContainsFunc(a.Keys, needsKeyboard) {
			return backend.Keyboard
		}
		return backend.Typing
	case cases.Click, cases.Scroll, cases.Drag, cases.Hover:
		return backend.Pointer
	case cases.Resize:
		return backend.Resizing
	case cases.Signal:
		return backend.Signals
	case cases.Snapshot:
		if a.Region != (cases.Region{}) {
			return backend.Cells
		}
	case cases.Expect:
		if a.Idle || a.Settled {
			return backend.ProcessState
		}
		if a.Region != (cases.Region{}) || a.FG != "" || a.BG != "" || len(a.Attrs) > 0 ||
			a.Cursor != (cases.Cell{}) || a.Title != nil || len(a.Modes) > 0 || a.Restored != nil {
			return backend.Cells
		}
	}
	return backend.Streams
}

func needsKeyboard(k key.Key) bool {
	if k.Mods == key.Ctrl {
		return k.Code != 'c' && k.Code != 'd'
	}
	return k.Mods&^key.Shift != 0 || k.Code >= key.Up || k.Code == key.Escape || k.Code == key.Backspace
}
