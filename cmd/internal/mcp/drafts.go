package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/pilot"
)

type openRequest struct {
	Goal    string            `json:"goal" jsonschema:"What you mean to show, in a sentence. It becomes the draft's scenario"`
	Run     []string          `json:"run,omitempty" jsonschema:"A program and its arguments. A relative program starts from the project's root"`
	URL     string            `json:"url,omitempty" jsonschema:"A page's address, or its path from the project's root"`
	Like    string            `json:"like,omitempty" jsonschema:"A case's id, to start as it does, with its files, services and parameters"`
	Size    string            `json:"size,omitempty" jsonschema:"The terminal's, such as 80x24"`
	Files   map[string]string `json:"files,omitempty" jsonschema:"Files to put in the fresh folder, by path"`
	Env     map[string]string `json:"env,omitempty"`
	Params  map[string]string `json:"params,omitempty" jsonschema:"Values that you will type, by name. The draft takes them as parameters"`
	Secrets []string          `json:"secrets,omitempty" jsonschema:"Names for type_secret, from those that the project's cases list"`
}

func flowList(words []string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		spelt[i] = draft.Literal(word)
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}

// draft starts one from the trigger that a request gives.
func (in openRequest) draft() (d draft.Draft) {
	d = draft.Draft{Secrets: in.Secrets, Values: map[string]string{}, Trigger: []string{"url: " + draft.Literal(in.URL)}}
	if in.URL == "" {
		d.Trigger = []string{"run: " + flowList(in.Run)}
	}
	if in.Size != "" {
		d.Trigger = append(d.Trigger, "size: "+draft.Literal(in.Size))
	}
	for i, entries := range []map[string]string{in.Files, in.Env} {
		lines := []string{[]string{"files:", "env:"}[i]}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			lines = append(lines, draft.Literal(name)+": "+draft.Literal(entries[name]))
		}
		if len(entries) > 0 {
			d.Trigger = append(d.Trigger, strings.Join(lines, "\n"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Params)) {
		d.Params = append(d.Params, cases.Setting{Name: name, Value: in.Params[name]})
	}
	return d
}

// prepare returns the draft that a session starts from, and where it will go.
func (s *server) prepare(in openRequest) (draft.Bench, draft.Draft, error) {
	if in.Like != "" {
		if len(in.Run)+len(in.URL)+len(in.Size)+len(in.Files)+len(in.Env)+len(in.Params) > 0 {
			return draft.Bench{}, draft.Draft{}, errors.New("like takes all from that case, and goes only with goal and secrets")
		}
		project, c, err := s.oneCase(in.Like)
		if err != nil {
			return draft.Bench{}, draft.Draft{}, err
		}
		d, _, err := draft.Like(c.Case, "oracles", "controls", "constraints", "gave_up", "model")
		return draft.Bench{Project: project, Dir: c.Dir()}, d, err
	}
	project, err := s.load()
	if err == nil && (len(in.Run) > 0) == (in.URL != "") {
		err = errors.New("give one of run, url and like")
	}
	for _, name := range in.Secrets {
		if err == nil && !slices.Contains(project.Secrets(), name) {
			err = fmt.Errorf("the project lists no secret %q", name)
		}
	}
	if err != nil {
		return draft.Bench{}, draft.Draft{}, err
	}
	return draft.Bench{Project: project, Dir: project.Root}, in.draft(), nil
}

func (s *server) open(ctx context.Context, in openRequest) (*sdk.CallToolResult, error) {
	bench, d, err := s.prepare(in)
	if err != nil {
		return nil, err
	}
	d.ID, d.Scenario = "session", in.Goal
	c, err := bench.Parse(d, "act: "+draft.Literal(in.Goal))
	if err != nil {
		return nil, err
	}
	var tools []string
	for _, t := range c.Tools {
		tools = append(tools, t.Name)
	}
	open, err := s.start(bench, d, fmt.Sprintf("act: {goal: %s, secrets: %s, tools: %s, pixels: %t}", draft.Literal(in.Goal), flowList(in.Secrets), flowList(tools), s.Pixels))
	if err != nil {
		return nil, err
	}
	result, err := open.drive(ctx, nil)
	if err != nil {
		open.cancel()
	}
	return result, err
}

type saveRequest struct {
	Session  string   `json:"session" jsonschema:"From open_session"`
	ID       string   `json:"id" jsonschema:"The draft's id, such as notes/add"`
	Expect   []string `json:"expect,omitempty" jsonschema:"Texts that must be shown at the end"`
	Exit     *int     `json:"exit,omitempty" jsonschema:"The code that the program must have ended with"`
	Oracles  []string `json:"oracles,omitempty" jsonschema:"Checks that do not rest on the screen, each one line of YAML, such as {file: notes.json, contains: '${{ params.NAME }}'}"`
	KnownBad string   `json:"known_bad,omitempty" jsonschema:"A breakage under which the case must fail, as one line of YAML, such as {env: {READ_ONLY: 1}, fails_at: oracles}"`
}

func (s *server) save(ctx context.Context, in saveRequest) (*sdk.CallToolResult, error) {
	open, err := s.session(in.Session)
	if err != nil {
		return nil, err
	}
	bench, d := open.bench, open.draft
	bench.OnlyProved = true
	d.Values, d.Secrets, d.Kept = map[string]string{}, slices.Clone(d.Secrets), slices.Clone(d.Kept)
	checks, err := in.addTo(&d)
	if err == nil && len(checks)+len(in.Oracles) == 0 && !open.checked.Load() {
		err = errors.New("a draft needs a check; call expect in the session, or give expect, exit or oracles here")
	}
	if err == nil {
		bench.Project, err = s.load()
	}
	if err == nil {
		d.ID, err = draft.FreeID(bench.Project, in.ID, "draft")
	}
	if err == nil { // a mistake in the request must not cost the session
		_, err = bench.Parse(d, append(checks, "expect: {settled: true}")...)
	}
	if err != nil {
		return nil, err
	}
	if _, _ = open.drive(ctx, &pilot.Call{Name: "conclude", Args: []byte(`{"outcome":"achieved"}`)}); !open.over() { // it may have ended already
		return nil, cmp.Or(ctx.Err(), errors.New("the session has not ended"))
	}
	if len(open.result.Goals) == 0 {
		return nil, errors.New(open.ending())
	}
	steps := d.StepsOf(open.result.Goals[0])
	if n := len(steps) - 1; n >= 0 && len(checks) > 0 && steps[n].Written == "" {
		steps = steps[:n] // the agent's own checks say what to wait for
	}
	for _, check := range checks {
		steps = append(steps, draft.Step{Written: check})
	}
	saved, err := bench.Save(ctx, d, steps, "Driven by an agent")
	if err != nil {
		return nil, err
	}
	if saved.Replay.Verdict != event.Pass {
		result := say(slices.Concat([]string{fmt.Sprintf("Nothing was saved, as the replay gave %s. The session can be saved again, with other checks.", saved.Replay.Verdict)}, teller.Failure(&saved.Replay), []string{"", saved.Source})...)
		result.IsError = true
		return result, nil
	}
	wrote := fmt.Sprintf("Wrote %s, which replayed %d times. It counts once the user has run: assay admit %s",
		bench.Project.Rel(saved.Path), draft.Replays, saved.ID)
	return say(wrote, strings.Join(saved.Weaknesses(), "\n"), saved.Source), nil
}

// addTo gives a draft the request's oracles and control, and returns its other checks as steps.
func (in saveRequest) addTo(d *draft.Draft) (checks []string, err error) {
	for _, text := range in.Expect {
		checks = append(checks, "expect: "+d.Text(text))
	}
	if in.Exit != nil {
		checks = append(checks, fmt.Sprintf("expect: {exit: %d}", *in.Exit))
	}
	if d.Oracles = in.Oracles; in.KnownBad != "" {
		d.Kept = append(d.Kept, cases.Part{Key: "controls", YAML: "controls:\n  known_bad: " + in.KnownBad})
	}
	// A line break could add a key.
	if strings.ContainsAny(strings.Join(in.Oracles, "")+in.KnownBad, "\r\n\u0085\u2028\u2029") {
		err = errors.New("each oracle, and known_bad, must be on one line")
	}
	return checks, err
}
