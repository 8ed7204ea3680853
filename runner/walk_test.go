package runner_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

// The walk tries every key of the format on every kind of target. Each must be refused before the case
// runs, or must change what reaches the backend or what is concluded. A new key fails it until it has a
// sample in walk_samples_test.go.

// targetKind is a trigger, and the steps that turn to the target in question.
type targetKind struct {
	name    string
	trigger []string
	turn    string
	// fresh says that it could also be run as an existing session, but is not.
	fresh bool
}

var walkProgram = "run: [sh, -c, " + strconv.Quote(walkScript) + "]"

var targetKinds = []targetKind{
	{name: "terminal", trigger: []string{walkProgram}},
	{name: "pipes", trigger: []string{walkProgram, "adapter: exec"}},
	{name: "pane", trigger: []string{"pane: '%1'"}},
	{
		name: "terminal beside a page", trigger: []string{"url: 'http://walk.test/'"},
		turn: "{start: {" + walkProgram + ", as: beside}}, ", fresh: true,
	},
	{name: "page", trigger: []string{"url: 'http://walk.test/'"}, fresh: true},
	{name: "existing page", trigger: []string{"url: 'http://walk.test/'", "endpoint: '127.0.0.1:1'", "reset: none"}},
	{name: "window", trigger: []string{"run: [cat]", "adapter: desktop"}, fresh: true},
	{name: "machine", trigger: []string{"adapter: vnc", "endpoint: '127.0.0.1:1'"}},
	{name: "device", trigger: []string{"device: a"}},
}

const hurry = "settle: 21ms"

const walkDefaults = `
timeout: 20s
trigger: {horizon: 10ms, grace: 20ms}
tools: {fails: {about: a, run: 'false'}}
flows: {types: [type: a]}
`

// write returns a case with one side of a sample.
func (k targetKind) write(section string, s sample, side string) string {
	trigger := k.trigger
	steps := k.turn + "{expect: One}"
	if section == "a trigger" && side != "" {
		key, _, _ := strings.Cut(side, ":")
		trigger = slices.DeleteFunc(slices.Clone(trigger), func(own string) bool {
			return strings.HasPrefix(own, key+":")
		})
		trigger = append(trigger, side)
	} else if side != "" {
		steps += ", {" + side + "}"
	}
	if k.name == "pipes" && section != "a trigger" { // or a wait for calm would last until its deadline
		trigger = append(slices.Clone(trigger), hurry)
	}
	if s.then != "" {
		steps += ", {" + s.then + "}"
	}
	places := strings.NewReplacer("AT1", "{x: 1, y: 1}", "AT2", "{x: 2, y: 22}", "CONTAINER", "{role: row}")
	if strings.Contains(k.name, "terminal") || k.name == "pipes" || k.name == "pane" {
		places = strings.NewReplacer("AT1", "{row: 1, col: 1}", "AT2", "{row: 2, col: 2}", "CONTAINER", "Three")
	}
	content := fmt.Sprintf("trigger: {%s}\nsteps: [%s]\n", strings.Join(trigger, ", "), places.Replace(steps))
	if strings.Contains(s.with, "WALK_SECRET") {
		content += "secrets: [WALK_SECRET]\n"
	}
	return content
}

// walked is what came of one case.
type walked struct {
	refusal string
	// seen is all that the case can be seen to have done. deadlines has its steps' names and timeouts.
	seen, deadlines string
	// hurried says that the walk added a settle of its own, which may or may not come before the program is idle.
	hurried bool
}

// runWalk runs some cases, and returns what came of each by its content.
func runWalk(t *testing.T, contents []string) map[string]*walked {
	t.Helper()
	all := files{"assay.yaml": walkDefaults, "noise.png": string(noise(2, 8)), "fixtures/a": ""}
	byContent, byID := map[string]*walked{}, map[string]*walked{}
	for _, content := range contents {
		if byContent[content] == nil {
			id := "c" + strconv.Itoa(len(byContent))
			byContent[content] = &walked{hurried: strings.Contains(content, hurry)}
			byID[id] = byContent[content]
			all[id+cases.Suffix] = content
		}
	}
	project, err := runner.Load(all.lay(t))
	problems, _ := errors.AsType[cases.Problems](err)
	for _, p := range problems {
		byID[strings.TrimSuffix(filepath.Base(p.Pos.File), cases.Suffix)].refusal = p.Message
	}
	selected, err := project.Select(cases.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	options := runner.Options{
		Workers: 12, Pilot: spyPilot{},
		Env: []string{"PATH=" + programPath(), "WALK=a", "WALK_SECRET=walked-secret"},
	}
	spy := func(b backend.Backend) backend.Backend { return spyBackend{b} }
	run, err := runner.StartWrapped(t.Context(), project, selected, options, spy)
	if err != nil {
		t.Fatal(err)
	}
	run.Wait(func(e event.Event) {
		switch e := e.(type) {
		case event.StepStarted:
			byID[e.Case].deadlines += fmt.Sprintln(e.Step.Name, e.Step.TimeoutMS)
		case event.CaseFinished:
			byID[e.ID].take(e.Result, func(path string) string { return readIn(t, project, path) })
		}
	})
	return byContent
}

// telling matches the notes and constraints that do not depend on timing.
var telling = regexp.MustCompile(spyMark + "|may differ|was ignored")

func (w *walked) take(r event.Result, read func(path string) string) {
	if r.Reason == event.UnsupportedStep {
		w.refusal = r.Failure.Observed
	}
	byQuiet := !w.hurried && slices.Contains(r.Constraints, string(ptydriver.QuietTimeOnly))
	w.seen = fmt.Sprintln(r.Verdict == event.Pass, byQuiet)
	for _, note := range slices.Concat(r.Notes, r.Constraints) {
		if telling.MatchString(note) {
			w.seen += note + "\n"
		}
	}
	for _, s := range r.Snapshots {
		w.seen += fmt.Sprintf("%x\n", sha256.Sum256([]byte(strings.Replace(read(s.File), r.ID, "", 1))))
	}
	for _, g := range r.Goals {
		w.seen += g.Said + "\n"
	}
}

func TestEveryKeyHasItsEffectOrIsRefused(t *testing.T) {
	t.Parallel()
	needPrograms(t, "tmux")
	if testing.Short() {
		t.Skip("it runs cases for every key of the format")
	}
	type cell struct {
		kind         targetKind
		section, key string
		sample
	}
	var cells []cell
	var contents []string
	for _, section := range sectionsToWalk(t) {
		for _, key := range section.Keys {
			s := samples[section.Title][key.Name]
			for _, kind := range targetKinds {
				cells = append(cells, cell{kind, section.Title, key.Name, s})
				contents = append(contents, kind.write(section.Title, s, s.without),
					kind.write(section.Title, s, s.with))
			}
		}
	}
	results := runWalk(t, contents)
	worksSomewhere := map[string]bool{}
	for i, c := range cells {
		without, with := results[contents[2*i]], results[contents[2*i+1]]
		name := fmt.Sprintf("%s of %s", c.key, c.section)
		worksSomewhere[name] = worksSomewhere[name] || with.refusal == ""
		aboutDeadlines := c.key == "timeout" || c.key == "name" && c.section == "a step"
		switch {
		case with.refusal != "" || c.testedBy != "" || c.onlyExisting && c.kind.fresh:
		case aboutDeadlines && with.deadlines != without.deadlines:
		case with.seen == without.seen:
			t.Errorf("%s is accepted on a %s, and has no effect:\n%s%s", name, c.kind.name, contents[2*i+1], with.seen)
		}
	}
	for name, works := range worksSomewhere {
		if !works {
			t.Errorf("the sample for %s is refused on every target", name)
		}
	}
}

// The walk could not fail if two cases that do the same could be told apart.
func TestWalkSeesNoEffectWhereThereIsNone(t *testing.T) {
	t.Parallel()
	var contents []string
	for _, kind := range targetKinds {
		for _, step := range []string{"", "type: a", "snapshot: a", "act: a"} {
			content := kind.write("a step", sample{}, step)
			contents = append(contents, content, content+"scenario: the same\n")
		}
	}
	results := runWalk(t, contents)
	for i := 0; i < len(contents); i += 2 {
		first, second := results[contents[i]], results[contents[i+1]]
		if first.seen != second.seen || first.refusal != "" {
			t.Errorf("%sgives\n%+v\nand then\n%+v", contents[i], first, second)
		}
		if i%8 == 0 && !strings.HasPrefix(first.seen, "true") {
			t.Errorf("%sdoes not pass, so no key could be seen to make it fail", contents[i])
		}
	}
}

// sectionsToWalk returns the sections whose keys may depend on the target, once each key has a sample.
func sectionsToWalk(t *testing.T) (sections []cases.Section) {
	t.Helper()
	for _, section := range cases.Reference() {
		if slices.Contains(notAboutTargets, section.Title) {
			continue
		}
		for _, key := range section.Keys {
			if _, ok := samples[section.Title][key.Name]; !ok {
				t.Errorf("the key %s of %s has no sample in walk_samples_test.go", key.Name, section.Title)
			}
		}
		sections = append(sections, section)
	}
	if t.Failed() {
		t.FailNow()
	}
	return sections
}
