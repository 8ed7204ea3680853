package runner

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/adapters"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/verdict"
)

// plan is what is decided about a case before it runs.
type plan struct {
	*cases.Case
	named, strict bool
	// legs are the adapters that it runs on, and ladder those that it may escalate to.
	legs, ladder []*leg
	// resources are what it must have to itself.
	resources []string

	// holding asks for a hold before the next step; orders is for an attempt that is held.
	holding atomic.Bool
	orders  atomic.Pointer[chan order]

	cancelled context.Context
	cancel    context.CancelFunc
}

// leg is a case on one adapter.
type leg struct {
	*plan
	info        event.CaseInfo
	adapter     *adapters.Adapter
	adapterInfo backend.Info
	existing    bool
	// refusal, if set, is why it will not run.
	refusal *refusal
	// replay, if set, takes the model's place. isControl says that the target has been broken on purpose.
	replay    *replay
	isControl bool
}

// mayRerun reports whether the case may run again without having been asked to.
func (l *leg) mayRerun() bool { return !l.existing || l.Trigger.Session.Rerun }

func (r *Run) newPlan(c cases.Selected) *plan {
	p := &plan{Case: c.Case, named: c.Named, strict: r.options.Strict}
	p.cancelled, p.cancel = context.WithCancel(context.Background())
	return p
}

// decide chooses a plan's adapters, which may start a plug-in.
func (r *Run) decide(p *plan) *plan {
	routes, _ := r.chooser.routes(p.Case)
	asked := len(routes)
	if asked == 1 {
		routes = append(routes, r.chooser.ladder(p.Case, routes[0])...)
	}
	var legs []*leg
	for _, route := range routes {
		legs = append(legs, r.newLeg(p, route))
		if name := r.chooser.resource(p.Case, route); name != "" {
			p.resources = append(p.resources, name)
		}
	}
	p.legs = legs[:asked]
	p.ladder = legs[asked:]
	return p
}

func (r *Run) newLeg(p *plan, route route) *leg {
	c := p.Case
	l := &leg{plan: p, adapter: route.adapter, adapterInfo: route.info, existing: route.existing, info: event.CaseInfo{
		ID: c.ID, Location: r.locate(c.Pos), Scenario: c.Scenario, Hash: c.Hash,
		Adapter: route.adapter.Name, Plane: route.info.Plane, Observers: r.chooser.observersUsed(c),
		Fidelity: c.Fidelity, GaveUp: c.GaveUp, DecidedBy: event.Script, Session: route.origin(), Counted: !c.Quarantined(time.Now()),
	}}
	refuse := func(reason event.Reason, at cases.Pos, why string) {
		if reason != "" {
			l.refusal = &refusal{reason, event.Failure{Location: r.locate(at), Observed: redact.Plain(why)}}
		}
	}
	switch unmet := unmetIn(r.caller, c); {
	case c.Status == cases.Draft && !p.named:
		refuse(event.Draft, c.Pos, "a draft runs only when it is named by its id or its file")
		l.info.Counted = false
	case unmet != "":
		refuse(event.RequiresUnmet, c.Pos, "it requires "+unmet)
		l.info.Counted = l.info.Counted && r.options.Strict
	case c.Status == cases.Blocked:
		refuse(event.MarkedBlocked, c.Pos, "the case is marked as blocked")
	default:
		refuse(r.chooser.refusal(c, route))
	}
	if i := slices.IndexFunc(c.Steps, cases.Step.UsesModel); i >= 0 {
		l.info.DecidedBy = event.Model
		if _, _, err := r.pilotFor(c, nil); err != nil && l.refusal == nil {
			refuse(event.NoModel, c.Steps[i].Pos, err.Error())
		}
	}
	return l
}

// runs reports whether any of its legs will.
func (p *plan) runs() bool {
	return slices.ContainsFunc(p.legs, func(l *leg) bool { return l.refusal == nil })
}

func (r *Run) locate(pos cases.Pos) event.Location { return verdict.Locate(r.project, pos) }

// Unmet lists what a case requires and this machine lacks, or is empty.
func Unmet(c *cases.Case) string { return unmetIn(os.Environ(), c) }

func unmetIn(caller sandbox.Env, c *cases.Case) string {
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
		if _, err := sandbox.LookPath(program, caller, c.Dir(), c.Dir()); err != nil {
			lacking = append(lacking, "the program "+program)
		}
	}
	for _, name := range c.Requires.Env {
		if caller.Get(name) == "" {
			lacking = append(lacking, "the variable "+name)
		}
	}
	return strings.Join(lacking, ", ")
}
