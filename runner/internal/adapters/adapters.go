// Package adapters lists a project's backends, and holds those for programs.
package adapters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/adb"
	"github.com/assay/assay/runner/internal/bidi"
	"github.com/assay/assay/runner/internal/cdp"
	"github.com/assay/assay/runner/internal/desktop"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/plugin"
	"github.com/assay/assay/runner/internal/vnc"
)

// The names of the adapters that are chosen by default.
const (
	Exec   = "exec"
	PTY    = "pty"
	Tmux   = "tmux"
	DOM    = "dom"
	CDP    = "cdp"
	Attach = "attach"
)

// Adapter is a backend whose name is known without asking it.
type Adapter struct {
	backend.Backend
	Name string
	// Plugin says that the project names it. Asking it anything starts it.
	Plugin bool
	// Missing is Available, asked once.
	Missing func() error
	Rules   fit.Rules
}

// MissingFor is Missing for one case.
func (a *Adapter) MissingFor(c *cases.Case) error {
	if a.Rules.Missing != nil {
		return a.Rules.Missing(c)
	}
	return a.Missing()
}

// UsesExisting reports whether a case would run on a session that is already there.
func (a *Adapter) UsesExisting(c *cases.Case) bool {
	switch info := a.Info(); {
	case a.Rules.Existing != nil:
		return a.Rules.Existing(c)
	case info.Can(backend.Machines): // one that the case starts as a service is fresh
		return !strings.Contains(c.Trigger.Session.Endpoint.String(), "${{ services.")
	default:
		return info.Can(backend.Profile) || info.Can(backend.Devices)
	}
}

// Set is a run's adapters: those built in, the cheapest first, and then the plug-ins.
type Set []*Adapter

// New returns a project's adapters. Nothing is started until it is needed.
func New(ctx context.Context, host *helper.Host, plugins []cases.Plugin) Set {
	var set Set
	add := func(b backend.Backend, name string, isPlugin bool) {
		a := &Adapter{Backend: b, Name: name, Plugin: isPlugin, Missing: sync.OnceValue(b.Available)}
		if ruled, ok := b.(fit.Ruled); ok {
			a.Rules = ruled.Rules()
		}
		set = append(set, a)
	}
	add(execBackend{}, Exec, false)
	add(plugin.DOM(host), DOM, false)
	for _, b := range []backend.Backend{
		&cdp.Launcher{Host: host}, &bidi.Launcher{Host: host}, cdp.Attacher{}, ptyBackend{}, &tmuxBackend{host: host},
		desktop.Backend{Host: host}, vnc.Backend{}, adb.Backend{Host: host},
	} {
		add(b, b.Info().Name, false)
	}
	for _, p := range plugins {
		add(plugin.New(ctx, host, p), p.Name, true)
	}
	return set
}

// Find returns the adapter of that name.
func (s Set) Find(name string) (*Adapter, error) {
	if i := slices.IndexFunc(s, func(a *Adapter) bool { return a.Name == name }); i >= 0 {
		return s[i], nil
	}
	var names []string
	for _, a := range s {
		names = append(names, a.Name)
	}
	return nil, fmt.Errorf("unknown adapter %q; %s", name, spelling.Suggest(name, names))
}

// Close ends what they have started.
func (s Set) Close() {
	for _, a := range s {
		if shared, ok := a.Backend.(interface{ Close() }); ok {
			shared.Close()
		}
	}
}
