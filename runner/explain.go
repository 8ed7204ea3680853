package runner

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/adapters"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/redact"
)

// Adapter is a backend, as it stands on this machine.
type Adapter struct {
	backend.Info
	// Plugin says that the project names it.
	Plugin bool `json:"plugin,omitempty"`
	// Unavailable says what is missing, and how to install it.
	Unavailable string `json:"unavailable,omitempty"`
}

func describe(a *adapters.Adapter) Adapter {
	described := Adapter{Info: a.Info(), Plugin: a.Plugin}
	if err := a.Missing(); err != nil {
		described.Unavailable = redact.Plain(err.Error())
	}
	for _, text := range []*string{&described.Evidence, &described.Realism, &described.Cost, &described.Untried} {
		*text = redact.Plain(*text)
	}
	return described
}

// Adapters lists a project's adapters: those built in, the cheapest first, and then its plug-ins,
// which it starts in order to ask them.
func Adapters(ctx context.Context, project *cases.Project) []Adapter {
	ch, _ := newChooser(ctx, project, Options{}) // those options are sound
	defer ch.set.Close()
	all := make([]Adapter, len(ch.set))
	for i, a := range ch.set {
		all[i] = describe(a)
	}
	return all
}

// AdapterNames lists the names of a project's adapters, and starts none.
func AdapterNames(project *cases.Project) (names []string) {
	for _, a := range adapters.New(context.Background(), &helper.Host{}, project.Plugins) {
		names = append(names, a.Name)
	}
	return names
}

// Plan explains the choice of adapter for one case.
type Plan struct {
	ID    string `json:"id"`
	Needs []Need `json:"needs"`
	// Chosen has more than one adapter if several were asked for. Escalation lists those that
	// would be tried next.
	Chosen     []string `json:"chosen"`
	Escalation []string `json:"escalation,omitempty"`
	Observers  []string `json:"observers,omitempty"`
	// GivesUp is the evidence that another adapter which suffices has, and the first one chosen lacks.
	GivesUp []backend.Capability `json:"gives_up,omitempty"`
	// Blocked says why the case would not run, if it would not.
	Blocked string `json:"blocked,omitempty"`
	// Options has every adapter.
	Options []Option `json:"adapters"`
}

// Option is how an adapter stands for one case.
type Option struct {
	Adapter
	Suffices bool `json:"suffices"`
	Chosen   bool `json:"chosen"`
	// Why says why it was chosen, or was not.
	Why string `json:"why"`
}

// Explain plans cases as [Start] would, and runs none. It starts the project's plug-ins to ask
// what they can do.
func Explain(ctx context.Context, project *cases.Project, all []*cases.Case, options Options) ([]Plan, error) {
	ch, err := newChooser(ctx, project, options)
	if err != nil {
		return nil, err
	}
	defer ch.set.Close()
	plans := make([]Plan, len(all))
	for i, c := range all {
		plans[i] = ch.explain(c)
	}
	return plans, nil
}

var evidenceKinds = []backend.Capability{backend.Cells, backend.ProcessState, backend.Selectors, backend.Layout, backend.Pixels, backend.Network, backend.Console}

func (ch chooser) explain(c *cases.Case) Plan {
	routes, why := ch.routes(c)
	first := routes[0]
	p := Plan{ID: c.ID, Needs: needsOf(c, ch.observers(c), first.existing), Observers: ch.observersUsed(c)}
	for _, r := range routes {
		p.Chosen = append(p.Chosen, r.info.Name)
		if _, _, refusal := ch.refusal(c, r); p.Blocked == "" {
			p.Blocked = redact.Plain(refusal)
		}
	}
	if len(routes) == 1 {
		for _, r := range ch.ladder(c, first) {
			p.Escalation = append(p.Escalation, r.info.Name)
		}
	}
	for _, a := range ch.set {
		r := ch.route(c, a)
		o := Option{Adapter: describe(a), Why: ch.unfit(c, r), Chosen: slices.Contains(p.Chosen, a.Name)}
		o.Suffices = o.Why == ""
		switch {
		case o.Plugin && o.Unavailable != "":
			o.Why = "it could not be asked what it can do"
		case o.Suffices && o.Chosen:
			o.Why = why
		case o.Suffices:
			o.Why = ch.passedOver(c, r, first)
		}
		for _, kind := range evidenceKinds {
			if o.Suffices && hasTarget(c) && r.info.Can(kind) && !first.info.Can(kind) && !slices.Contains(p.GivesUp, kind) {
				p.GivesUp = append(p.GivesUp, kind)
			}
		}
		p.Options = append(p.Options, o)
	}
	return p
}

// passedOver says why an adapter that suffices was not chosen.
func (ch chooser) passedOver(c *cases.Case, r, chosen route) string {
	switch {
	case !hasTarget(c):
		return "the case starts no program for it to drive"
	case len(ch.options.Adapters) > 0:
		return "another was asked for"
	case c.Trigger.Adapter != "":
		return "the case names another"
	case chosen.existing && !r.adapter.Plugin:
		return "it would not use the running browser"
	case r.adapter.Rules.PassedOver != "":
		return r.adapter.Rules.PassedOver
	}
	return "it costs more, and the case needs nothing that only it gives"
}

// observersUsed lists the observers that a case's checks need, and those that were added.
func (ch chooser) observersUsed(c *cases.Case) (used []string) {
	added := ch.observers(c)
	if !c.Trigger.HasSurface() && !c.Proxied && len(added) == 0 {
		return nil
	}
	needs := needsOf(c, added, false)
	onMachine := c.Trigger.Subject == cases.AMachine
	always := map[string]bool{"tree": c.Trigger.HasSurface() && !onMachine, "pixels": onMachine, "proxy": c.Proxied}
	for _, name := range cases.Observers() {
		needed := slices.ContainsFunc(needs, func(n Need) bool { return n.Capability == observerNeeds[name] })
		if always[name] || needed || slices.Contains(added, name) {
			used = append(used, name)
		}
	}
	return used
}
