package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
)

func isTool(c *cases.Case) bool {
	return c.Status == cases.Live && c.Admitted != nil && len(c.Params) > 0
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// offerAdmitted brings the tools that are cases up to date. Clients hear only of real changes.
func (s *server) offerAdmitted() {
	const longest = 40
	project, _ := s.load() // the sound cases are still offered
	if project == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stale := maps.Clone(s.offered)
	taken := map[string]bool{}
	for _, c := range slices.DeleteFunc(project.Cases, func(c *cases.Case) bool { return !isTool(c) }) {
		name := "case_" + notInName.ReplaceAllString(c.ID, "_")
		if len(name) > longest || taken[name] {
			name = fmt.Sprintf("%.*s_%.3x", longest, name, sha256.Sum256([]byte(c.ID)))
		}
		taken[name] = true
		delete(stale, name)
		if stamp := fmt.Sprint(c.ID, c.Scenario, c.Params); s.offered[name] != stamp {
			s.offered[name] = stamp
			s.offer(name, c)
		}
	}
	for name := range stale {
		s.RemoveTools(name)
		delete(s.offered, name)
	}
}

func (s *server) offer(name string, c *cases.Case) {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range c.Params {
		schema.Properties[p.Name] = &jsonschema.Schema{Type: "string", Description: fmt.Sprintf("The default is %q", p.Value)}
	}
	about := fmt.Sprintf("%s. Runs the admitted case %s with these parameters, and gives its verdict.", cmp.Or(c.Scenario, c.ID), c.ID)
	s.addRaw(&sdk.Tool{Name: name, Description: about, InputSchema: schema}, func(ctx context.Context, args map[string]json.RawMessage) (*sdk.CallToolResult, error) {
		return s.runWith(ctx, c.ID, args)
	})
}

// runWith stores nothing, as a result with other parameters is not the case's own.
func (s *server) runWith(ctx context.Context, id string, args map[string]json.RawMessage) (*sdk.CallToolResult, error) {
	project, c, err := s.oneCase(id)
	if err != nil {
		return nil, err
	}
	if !isTool(c.Case) {
		return nil, fmt.Errorf("%s is no longer an admitted case with parameters", id)
	}
	var values []cases.Setting
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := cases.Setting{Name: name}
		if json.Unmarshal(args[name], &value.Value) != nil {
			return nil, fmt.Errorf("%s must be a string", name)
		}
		values = append(values, value)
	}
	if c.Case, err = project.WithParams(c.Case, values); err != nil {
		return nil, err
	}
	return run(ctx, project, []cases.Selected{c}, runner.Options{Unstored: true})
}
