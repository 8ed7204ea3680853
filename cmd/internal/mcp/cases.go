package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (s *server) addCaseTools() {
	add(s, "list_cases", "List cases, each with its status and its last verdict.", true, s.list)
	add(s, "plan_cases", "Say which adapter would drive each case, and why.", true, s.plan)
	add(s, "run_cases", "Run cases, and tell of each that does not pass. A draft runs only when its exact id is given.", false, s.runCases)
	add(s, "read_failure", "Tell in full how a case went: its steps, what was expected and seen, the screen, and its oracles.", true, s.readFailure)
	add(s, "stress_case", "Run one case many times, and name the cause if it flakes.", false, s.stress)
}

var teller = story.Teller{Indent: "  "}

type selection struct {
	IDs  []string `json:"ids,omitempty" jsonschema:"Ids, in which * is any text. The default is every case"`
	Tags []string `json:"tags,omitempty" jsonschema:"Only cases with any of these"`
}

func (s *server) selectCases(in selection) (*cases.Project, []cases.Selected, error) {
	project, err := s.load()
	if err != nil {
		return nil, nil, err
	}
	selected, err := project.Select(cases.Filter(in))
	return project, selected, err
}

func (s *server) oneCase(id string) (*cases.Project, cases.Selected, error) {
	project, selected, err := s.selectCases(selection{IDs: []string{id}})
	if err == nil && len(selected) > 1 {
		err = fmt.Errorf("%q names several cases, such as %s and %s", id, selected[0].ID, selected[1].ID)
	}
	if err != nil {
		return nil, cases.Selected{}, err
	}
	return project, selected[0], nil
}

func (s *server) list(ctx context.Context, in selection) (*sdk.CallToolResult, error) {
	project, selected, err := s.selectCases(in)
	if errors.Is(err, cases.ErrNoCases) {
		return say("There are no cases yet. To write one, use open_session."), nil
	} else if err != nil {
		return nil, err
	}
	latest, _ := history.LatestOf(ctx, project.Root) // the list is of use without
	var lines []string
	for _, c := range selected {
		line := fmt.Sprintf("%s  %s:%d  %s  last verdict: %s", c.ID, project.Rel(c.Pos.File), c.Pos.Line, c.Status, cmp.Or(latest[c.ID].Verdict, "none"))
		lines = append(append(lines, line), teller.Field("scenario", c.Scenario)...)
	}
	return say(lines...), nil
}

func (s *server) plan(ctx context.Context, in selection) (*sdk.CallToolResult, error) {
	project, selected, err := s.selectCases(in)
	if err != nil {
		return nil, err
	}
	plans, err := runner.Explain(ctx, project, cases.Of(selected), runner.Options{})
	var lines []string
	for _, p := range plans {
		lines = append(lines, console.TellPlan(teller, p)...)
	}
	return say(lines...), err
}

func (s *server) runCases(ctx context.Context, in selection) (*sdk.CallToolResult, error) {
	project, selected, err := s.selectCases(in)
	if err != nil {
		return nil, err
	}
	return run(ctx, project, selected, runner.Options{})
}

// run answers with the verdict first, and then with what needs a look.
func run(ctx context.Context, project *cases.Project, selected []cases.Selected, options runner.Options) (*sdk.CallToolResult, error) {
	started, err := runner.Start(ctx, project, selected, options)
	if err != nil {
		return nil, err
	}
	report := started.Wait(nil)
	lines := append([]string{fmt.Sprintf("verdict: %s (%s)", report.Verdict, story.Counts(report.Cases))}, report.Notices...)
	if !options.Unstored {
		lines = append(lines, "run: "+runs.Short(report.Run))
	}
	reporter := console.Reporter{Teller: teller}
	for _, passed := range []bool{false, true} {
		for _, r := range report.Cases {
			if (r.Verdict == event.Pass) == passed {
				lines = append(lines, reporter.Tell(&r)...)
			}
		}
	}
	return say(lines...), nil
}

type failureRequest struct {
	ID  string `json:"id" jsonschema:"The case's id"`
	Run string `json:"run,omitempty" jsonschema:"The default is the case's last run"`
}

func (s *server) readFailure(ctx context.Context, in failureRequest) (*sdk.CallToolResult, error) {
	if in.Run == "" {
		latest, err := history.LatestOf(ctx, s.Root)
		if in.Run = latest[in.ID].Run; in.Run == "" {
			return nil, cmp.Or(err, fmt.Errorf("no case with the id %q has been run", in.ID))
		}
	}
	stored, err := runs.Find(s.Root, in.Run)
	if err != nil {
		return nil, err
	}
	report, err := stored.Report()
	i := slices.IndexFunc(report.Cases, func(r event.Result) bool { return r.ID == in.ID })
	if i < 0 {
		return nil, cmp.Or(err, fmt.Errorf("the run %s has no case %q", in.Run, in.ID))
	}
	r := &report.Cases[i]
	attempts, err := stored.Attempts(r.ID)
	var steps []string
	if at := slices.IndexFunc(attempts, func(a runs.Attempt) bool { return a.Verdict == r.Verdict || r.Flaky && a.Verdict != event.Pass }); at >= 0 {
		for _, step := range attempts[at].Steps {
			steps = append(steps, fmt.Sprintf("%d. %s: %s", step.Number, step.Summary, step.Verdict))
		}
	}
	return say(slices.Concat([]string{teller.Heading(r)}, teller.Field("meaning", r.Reason.Info().Meaning), teller.Field("steps", strings.Join(steps, "\n")),
		teller.Failure(&r.Outcome), teller.Evidence(r, true), teller.Remarks(&r.Outcome))...), err
}

type stressRequest struct {
	ID       string `json:"id" jsonschema:"The case's id"`
	Attempts int    `json:"attempts,omitempty" jsonschema:"From 1 to 200. The default is 20"`
	Shake    bool   `json:"shake,omitempty" jsonschema:"Also disturb timing, and run beside copies and after other cases"`
}

func (s *server) stress(ctx context.Context, in stressRequest) (*sdk.CallToolResult, error) {
	const mostAttempts = 200
	if in.Attempts < 0 || in.Attempts > mostAttempts {
		return nil, fmt.Errorf("attempts must be from 1 to %d", mostAttempts)
	}
	project, c, err := s.oneCase(in.ID)
	if err != nil {
		return nil, err
	}
	options := flake.Options{Attempts: cmp.Or(in.Attempts, flake.DefaultAttempts), Shake: in.Shake, Seed: flake.NewSeed()}
	return run(ctx, project, []cases.Selected{c}, runner.Options{Experiment: flake.Experiment(project.Root, options), Disturbs: in.Shake})
}
