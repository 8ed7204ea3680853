// Package model reaches language models. Each call is one request that stands alone, so a model
// knows only what the turn tells it.
package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/pilot"
)

// Error says that a model could not be reached, or did not answer as its protocol has it.
type Error string

func (e Error) Error() string { return string(e) }

// mostAnswer bounds what is read of one answer.
const mostAnswer = 1 << 20

// New returns the pilot for a model, or says what is missing. It makes no request. values are for a
// command's holes.
func New(m cases.Model, host *helper.Host, values cases.Values) (pilot.Pilot, error) {
	var w wire
	switch m.Provider {
	case cases.Stdio:
		return &command{m.Command, host, values}, nil
	case cases.Anthropic:
		w = anthropic
	case cases.OpenAI:
		w = openAI
	default:
		return nil, Error("it needs a model, and none is set; add model to " + cases.ConfigName)
	}
	keyEnv := cmp.Or(m.KeyEnv, w.keyEnv)
	base := cmp.Or(m.Endpoint, host.Env.Get(w.endpointEnv), w.endpoint)
	e := &endpoint{wire: w, model: m.Name, key: strings.TrimSpace(host.Env.Get(keyEnv))}
	if e.key == "" && (m.KeyEnv != "" || base == w.endpoint) { // a local server may want none
		return nil, Error(fmt.Sprintf("it needs a model, and %s is not set", keyEnv))
	}
	u, err := url.Parse(base)
	if err != nil || u.Host == "" {
		return nil, Error(w.endpointEnv + " is not an address")
	}
	if !strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/v1") && (m.Provider == cases.Anthropic || strings.Trim(u.Path, "/") == "") {
		u = u.JoinPath("v1")
	}
	e.url = u.JoinPath(w.path)
	return e, nil
}

// Name says which model it is, for a result.
func Name(m cases.Model) string {
	if m.Provider == cases.Stdio {
		return cmp.Or(m.Name, m.Command.String())
	}
	return m.Name
}

// prompt puts a turn in words, with the observation last.
func prompt(t pilot.Turn) string {
	ledger := "Nothing has been done yet."
	if len(t.Ledger) > 0 {
		ledger = "- " + strings.Join(t.Ledger, "\n- ")
	}
	return fmt.Sprintf("%s\n\n# Ledger\n%s\n\n# Budget left\n%s\n\n# Observation\n%s", t.Task, ledger, t.Left, t.Observation)
}
