package runner

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/sandbox"
)

// plan is what is decided about a case before it runs.
type plan struct {
	*cases.Case
	info    event.CaseInfo
	backend backend.Backend
	// refusal, if set, is why the case will not run.
	refusal *halt
	strict  bool

	// holding asks for a hold before the next step; orders is for an attempt that is held.
	holding atomic.Bool
	orders  atomic.Pointer[chan order]

	cancelled context.Context
	cancel    context.CancelFunc
}

func (r *Run) plan(c cases.Selected) *plan {
	p := &plan{Case: c.Case, strict: r.options.Strict}
	p.cancelled, p.cancel = context.WithCancel(context.Background())
	p.info = event.CaseInfo{
		ID: c.ID, Location: r.locate(c.Pos), Scenario: c.Scenario, Hash: c.Hash,
		DecidedBy: event.Script, Session: event.Fresh, Counted: !c.Quarantined(time.Now()),
	}
	var problems cases.Problems
	if p.backend, problems = choose(c.Case, r.options.Adapter); p.backend != nil {
		info := p.backend.Info()
		p.info.Adapter, p.info.Plane = info.Name, info.Plane
	}
	refuse := func(reason event.Reason, at cases.Pos, why string) {
		p.refusal = &halt{reason: reason, failure: event.Failure{Location: r.locate(at), Observed: why}}
	}
	switch unmet := r.unmet(c.Case); {
	case c.Status == cases.Draft && !c.Named:
		refuse(event.Draft, c.Pos, "a draft runs only when it is named by its id or its file")
		p.info.Counted = false
	case unmet != "":
		refuse(event.RequiresUnmet, c.Pos, "it requires "+unmet)
		p.info.Counted = p.info.Counted && r.options.Strict
	case c.Status == cases.Blocked:
		refuse(event.MarkedBlocked, c.Pos, "the case is marked as blocked")
	case len(problems) > 0:
		refuse(event.UnsupportedStep, problems[0].Pos, problems[0].Message)
	}
	return p
}

func (r *Run) locate(pos cases.Pos) event.Location {
	return event.Location{File: r.project.Rel(pos.File), Line: pos.Line}
}

// unmet lists what a case requires and the machine lacks.
func (r *Run) unmet(c *cases.Case) string {
	var lacking []string
	for _, choice := range []struct {
		allowed []string
		have    string
	}{{c.Requires.OS, runtime.GOOS}, {c.Requires.Arch, runtime.GOARCH}} {
		if len(choice.allowed) > 0 && !slices.Contains(choice.allowed, choice.have) {
			lacking = append(lacking, fmt.Sprintf("%s (this is %s)", strings.Join(choice.allowed, " or "), choice.have))
		}
	}
	for _, program := range c.Requires.Programs {
		if _, err := sandbox.LookPath(program, r.caller, c.Dir(), c.Dir()); err != nil {
			lacking = append(lacking, "the program "+program)
		}
	}
	for _, name := range c.Requires.Env {
		if r.caller.Get(name) == "" {
			lacking = append(lacking, "the variable "+name)
		}
	}
	return strings.Join(lacking, ", ")
}
