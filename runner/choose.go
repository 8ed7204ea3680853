package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/parallel"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/adapters"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/helper"
)

// Load is [cases.Load], and also finds the mistakes that the format cannot see by itself: an
// adapter that does not exist, and steps that a case's own adapter cannot perform. It starts no
// plug-in, so a case that names one is only checked when it is planned or run.
func Load(dir string, paths ...string) (*cases.Project, error) {
	project, err := cases.Load(dir, paths...)
	problems, mistakes := errors.AsType[cases.Problems](err)
	if err != nil && !mistakes {
		return nil, err
	}
	ch := chooser{set: adapters.New(context.Background(), &helper.Host{}, project.Plugins)}
	for _, p := range project.Plugins {
		if first, _ := ch.set.Find(p.Name); !first.Plugin {
			problems = append(problems, cases.Problem{Pos: p.Command.Pos, Message: fmt.Sprintf("%q is the name of a built-in adapter", p.Name), Hint: "choose another"})
		}
	}
	sound := project.Cases[:0]
	for i, found := range parallel.Map(project.Cases, ch.check) {
		problems = append(problems, found...)
		if len(found) == 0 {
			sound = append(sound, project.Cases[i])
		}
	}
	project.Cases = sound
	return project, problems.Err()
}

// chooser picks adapters for cases.
type chooser struct {
	set     adapters.Set
	options Options
	host    *helper.Host
}

// newChooser checks the options that name things. Its set must be closed.
func newChooser(ctx context.Context, project *cases.Project, options Options) (chooser, error) {
	host := &helper.Host{Root: cmp.Or(options.AdapterRoot, project.Root), Env: options.Env}
	if host.Env == nil {
		host.Env = os.Environ()
	}
	ch := chooser{set: adapters.New(ctx, host, project.Plugins), options: options, host: host}
	for i, name := range options.Adapters {
		if _, err := ch.set.Find(name); err != nil {
			return ch, err
		}
		if slices.Contains(options.Adapters[:i], name) {
			return ch, fmt.Errorf("the adapter %s is named twice", name)
		}
	}
	for _, name := range options.Observe {
		if !slices.Contains(cases.Observers(), name) {
			return ch, fmt.Errorf("unknown observer %q; %s", name, spelling.Suggest(name, cases.Observers()))
		}
	}
	if options.Experiment != nil && len(options.Adapters) > 1 {
		return ch, errors.New("a case is stressed on one adapter at a time")
	}
	if options.Endpoint != "" {
		_, err := devtools.Loopback(options.Endpoint)
		return ch, err
	}
	return ch, nil
}

// route is one way to run a case.
type route struct {
	adapter  *adapters.Adapter
	info     backend.Info
	existing bool
	// lacks is what the case needs and the adapter cannot do.
	lacks []Need
	// misplaced are the steps that no adapter could do on their target.
	misplaced cases.Problems
}

func (r route) origin() event.Origin {
	if r.existing {
		return event.Existing
	}
	return event.Fresh
}

func (r route) whyNot(n Need) string {
	name := "the " + r.info.Name + " adapter"
	if r.existing && r.adapter.Info().Can(n.Capability) {
		name = r.adapter.Rules.ExistingName
	}
	return fmt.Sprintf("%s needs %s, which %s lacks", n.By, n.Capability.Meaning(), name)
}

// check finds what a case asks of its own adapter in vain.
func (ch chooser) check(c *cases.Case) cases.Problems {
	if c.Trigger.Adapter != "" {
		a, err := ch.set.Find(c.Trigger.Adapter)
		if err != nil {
			return cases.Problems{{Pos: c.Trigger.AdapterPos, Message: err.Error()}}
		}
		if a.Plugin {
			return ch.misplacedSteps(c, c.Steps)
		}
	}
	r, _ := ch.own(c)
	problems := r.misplaced
	for _, n := range r.lacks {
		if !slices.ContainsFunc(problems, func(p cases.Problem) bool { return p.Pos == n.pos }) {
			problems = append(problems, cases.Problem{Pos: n.pos, Message: r.whyNot(n), Hint: ch.suggestAdapter(c)})
		}
	}
	return problems
}

func (ch chooser) suggestAdapter(c *cases.Case) string {
	for _, a := range ch.set {
		if !a.Plugin && ch.unfit(c, ch.route(c, a)) == "" {
			return "use the " + a.Name + " adapter"
		}
	}
	return ""
}

// observers are the case's own, and those asked for that apply to it.
func (ch chooser) observers(c *cases.Case) []string {
	if !c.Trigger.HasSurface() {
		return slices.Concat(c.Observe, slices.DeleteFunc(slices.Clone(ch.options.Observe), func(name string) bool { return observerNeeds[name] != "" }))
	}
	return slices.Concat(c.Observe, ch.options.Observe)
}

// besidePage is the adapter of the programs that a case with a page starts.
func (ch chooser) besidePage() *adapters.Adapter {
	pty, _ := ch.set.Find(adapters.PTY) // it is built in
	return pty
}

func (ch chooser) route(c *cases.Case, a *adapters.Adapter) route {
	r := route{adapter: a, info: a.Info(), existing: a.UsesExisting(c)}
	if r.existing {
		r.info.Capabilities = slices.DeleteFunc(slices.Clone(r.info.Capabilities), func(c backend.Capability) bool {
			return slices.Contains(a.Rules.ExistingLacks, c)
		})
	}
	needs := needsOf(c, ch.observers(c), r.existing)
	r.lacks = slices.DeleteFunc(needs, func(n Need) bool { return r.info.Can(n.Capability) })
	r.misplaced = ch.misplacedSteps(c, stepsOf(c, r.existing))
	return r
}

func (ch chooser) named(c *cases.Case, name string) route {
	a, _ := ch.set.Find(name) // names have been checked
	return ch.route(c, a)
}

// unfit says why a route cannot run a case, wherever it is installed.
func (ch chooser) unfit(c *cases.Case, r route) string {
	switch {
	case len(r.misplaced) > 0:
		return r.misplaced[0].Message
	case len(r.lacks) > 0:
		return r.whyNot(r.lacks[0])
	case !c.Trigger.Session.Pane.IsZero() && !r.existing:
		return "the " + r.info.Name + " adapter cannot take up trigger.pane"
	case c.Trigger.Subject == cases.APage && c.Trigger.Page.URL.IsZero() && !r.info.Can(backend.Profile):
		return "the " + r.info.Name + " adapter needs trigger.url"
	case r.adapter.Rules.Refuses != nil:
		return r.adapter.Rules.Refuses(fit.Request{Case: c, Endpoint: ch.options.Endpoint})
	}
	return ""
}

func hasTarget(c *cases.Case) bool {
	return c.Trigger.Run != nil || c.Trigger.HasSurface() || !c.Trigger.Session.Pane.IsZero() ||
		slices.ContainsFunc(c.Steps, cases.Is[cases.Start])
}

// own returns the route that a case takes when no adapter is asked for, and why. What is
// installed plays no part.
func (ch chooser) own(c *cases.Case) (route, string) {
	t := c.Trigger
	switch {
	case !hasTarget(c):
		return ch.named(c, adapters.Exec), "it only runs commands, which need no more than pipes"
	case t.Adapter != "":
		return ch.named(c, t.Adapter), "the case names it"
	case !t.Session.Pane.IsZero():
		return ch.named(c, adapters.Tmux), "the case names a pane"
	case !t.HasSurface():
		return ch.named(c, adapters.PTY), "a program runs on a terminal unless its case says otherwise"
	case !t.Session.Endpoint.IsZero() || ch.options.Endpoint != "" || t.Page.URL.IsZero() || slices.Contains(c.Needs, string(backend.Profile)):
		return ch.named(c, adapters.Attach), "the case is for a browser that is already running"
	}
	if r := ch.named(c, adapters.DOM); len(r.lacks) == 0 && slices.Equal(c.Needs, []string{string(backend.Structure)}) {
		return r, "the case needs structure alone, and this is the cheapest that gives it"
	}
	return ch.named(c, adapters.CDP), "it is the cheapest that sees what is visible"
}

// routes returns those that a case takes in this run. Of several adapters that were asked for,
// it takes the ones for its kind of target, if there are any.
func (ch chooser) routes(c *cases.Case) ([]route, string) {
	if len(ch.options.Adapters) == 0 || !hasTarget(c) {
		r, why := ch.own(c)
		return []route{r}, why
	}
	var all, ofItsKind []route
	for _, name := range ch.options.Adapters {
		r := ch.named(c, name)
		all = append(all, r)
		if r.info.Can(subjectNeeds[c.Trigger.Subject]) || r.info.Plane == "" {
			ofItsKind = append(ofItsKind, r)
		}
	}
	if len(ofItsKind) == 0 {
		ofItsKind = all[:1]
	}
	return ofItsKind, "it was asked for"
}

// ladder lists the first adapter that suffices on each plane above a route's, if the case is to
// escalate. An existing session is on it only by the case's leave.
func (ch chooser) ladder(c *cases.Case, from route) (ladder []route) {
	if !c.Escalate && !ch.options.Escalate || !hasTarget(c) || from.existing && !c.Trigger.Session.Rerun {
		return nil
	}
	for _, a := range ch.set {
		if a.Plugin || a.Info().Plane <= from.info.Plane {
			continue
		}
		if r := ch.route(c, a); ch.unfit(c, r) == "" && (!r.existing || c.Trigger.Session.Rerun) {
			ladder = append(ladder, r)
			from = r
		}
	}
	return ladder
}

// refusal says why a route will not be taken in this run, if it will not.
func (ch chooser) refusal(c *cases.Case, r route) (event.Reason, cases.Pos, string) {
	missing := r.adapter.MissingFor(c)
	switch why := ch.unfit(c, r); {
	case missing != nil && (errors.Is(missing, backend.ErrLost) || errors.Is(missing, backend.ErrProtocol)):
		return event.AdapterFailed, c.Pos, missing.Error()
	case missing != nil && (why == "" || r.adapter.Plugin):
		return event.AdapterMissing, c.Pos, fmt.Sprintf("it needs the %s adapter, and %v", r.info.Name, missing)
	case len(r.misplaced) > 0:
		return event.UnsupportedStep, r.misplaced[0].Pos, why
	case len(r.lacks) > 0:
		return event.UnsupportedStep, r.lacks[0].pos, why
	case why != "":
		return event.UnsupportedStep, c.Pos, why
	case r.info.Can(backend.Profile) && !c.Trigger.Session.HasReset:
		return event.ResetFailed, c.Pos, "an existing browser keeps its state, so the case must declare trigger.reset: the steps that put it in a known one, or none"
	case r.existing && (ch.options.Disturbs || ch.options.Replay != nil || c.Replay != ""):
		return event.SessionRefused, c.Pos, "an existing session is never shaken"
	}
	return "", cases.Pos{}, ""
}

// resource names what a route has to itself while it runs, or is empty. The backend's lock is
// what makes sure; this keeps workers from waiting on one another.
func (ch chooser) resource(c *cases.Case, r route) string {
	switch s := c.Trigger.Session; {
	case r.info.Exclusive:
		return r.info.Name
	case r.existing:
		return strings.Join([]string{r.info.Name, cmp.Or(ch.options.Endpoint, s.Endpoint.String()), s.Socket.String(), s.Pane.String(), s.Display.String(), s.Device.String()}, "\n")
	}
	return ""
}
