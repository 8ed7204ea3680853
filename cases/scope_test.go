package cases_test

import (
	"strings"
	"testing"
)

func TestKeysWithoutEffectAreRefused(t *testing.T) {
	const steps = "\nsteps: [expect: a]"
	for content, want := range map[string]string{
		"trigger: {run: cat, viewport: 9x9}" + steps:                    "trigger.viewport would have no effect",
		"trigger: {url: a.html, stop: q}" + steps:                       "trigger.stop would have no effect",
		"trigger: {pane: '%1', timezone: Asia/Tokyo}" + steps:           "trigger.timezone would have no effect",
		"trigger: {run: cat, timezone: UTC, env: {TZ: GMT}}" + steps:    "as env sets TZ",
		"trigger: {run: cat}\nmask: [{role: timer}]" + steps:            "this mask would hide nothing",
		"trigger: {run: cat}\nsteps: [snapshot: {name: a, kind: tree}]": "a terminal has no tree",

		"trigger: {stop: q}\nsteps: [start: {run: cat, as: b}]":                "",
		"trigger: {url: a.html, size: 9x9}\nsteps: [start: {run: cat, as: b}]": "",
		"trigger: {url: a.html, timezone: UTC, env: {TZ: GMT}}" + steps:        "",
	} {
		got := problemsIn(t, files{"c.assay.yaml": content})
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngives %q, want %q", content, got, want)
		}
	}
}

func TestDefaultsApplyWhereTheyCan(t *testing.T) {
	got := problemsIn(t, files{
		"assay.yaml":   "trigger: {size: 100x30, viewport: 800x600, stop: q}\nmask: [{row: 1}, {role: timer}]",
		"a.assay.yaml": "trigger: {run: cat}\nsteps: [expect: a]",
		"b.assay.yaml": "trigger: {url: a.html}\nsteps: [expect: a]",
		"c.assay.yaml": "steps: [run: 'true']",
	})
	if got != "" {
		t.Error(got)
	}
}

func TestASizeOnAPageIsStatedAndNotRefused(t *testing.T) {
	c := files{"c.assay.yaml": "trigger: {url: a.html, size: 9x9}\nsteps: [expect: a]"}.load(t).Cases[0]
	if len(c.Constraints) != 1 || !strings.Contains(c.Constraints[0], "trigger.size was ignored") {
		t.Errorf("its constraints are %q", c.Constraints)
	}
}

func TestACasesOwnZoneComesBeforeADefault(t *testing.T) {
	const steps = "\nsteps: [run: date]"
	f := files{"assay.yaml": "env: {TZ: UTC}", "c.assay.yaml": "trigger: {timezone: Asia/Tokyo}" + steps}
	c := f.load(t).Cases[0]
	if c.Trigger.TimeZone != "Asia/Tokyo" || len(c.Sandbox.Env) > 0 {
		t.Errorf("its zone is %q, and its env %v", c.Trigger.TimeZone, c.Sandbox.Env)
	}
	f = files{"assay.yaml": "trigger: {timezone: Asia/Tokyo}", "c.assay.yaml": "pass_env: [TZ]" + steps}
	c = f.load(t).Cases[0]
	if c.Trigger.TimeZone != "" {
		t.Errorf("its zone is %q, though it lets TZ through", c.Trigger.TimeZone)
	}
}
