package cases_test

import (
	"strings"
	"testing"

	"github.com/assay/assay/cases"
)

func problemsIn(t *testing.T, f files) string {
	t.Helper()
	dir := f.lay(t)
	_, err := cases.Load(dir)
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), dir+"/", "")
}

func TestMistakesInSteps(t *testing.T) {
	for step, want := range map[string]string{
		"sleep: 1s":                              `3:5: unknown key "sleep" in a step; there is no sleep; write expect: TEXT`,
		"sleep 1":                                `3:5: expected a step, found "sleep 1"; there is no sleep`,
		"expcet: x":                              `3:5: unknown key "expcet" in a step; did you mean "expect"?`,
		"press: entr":                            `3:12: unknown key "entr"; did you mean "enter"?`,
		"press: hello world":                     `3:12: unknown key "hello world"; use type for text`,
		"{type: a, press: b}":                    `3:15: a step does one thing, but this one has type and press`,
		"name: x":                                `3:5: the step has no action`,
		"expect:":                                `3:5: expected text, found nothing`,
		`expect: ""`:                             `3:13: expected text, found ""`,
		"expect: [OK]":                           `3:13: expected text, found a list; put quotes around`,
		"expect: Item #3":                        `3:13: "#3" reads as a comment`,
		"expect: Total: 5":                       `3:18: invalid YAML: mapping values are not allowed in this context; put quotes around text that holds ": "`,
		"expect: !important":                     `3:13: !important reads as a YAML tag`,
		"expect: {text: Hello, Ada!}":            `3:27: unknown key "Ada!" in a condition; inside { }, put quotes around text that holds a comma`,
		"expect: {text: ${{ work }}}":            `put quotes around text that holds ${{ … }}`,
		"expect: {timeout: 1s}":                  `3:13: the condition checks nothing`,
		"expect: {fg: red}":                      `3:14: fg has nothing to apply to; add text or regex`,
		"expect: {text: a, fg: gren}":            `3:27: unknown colour "gren"; did you mean "green"?`,
		"expect: {text: a, row: 0}":              `3:28: expected a row, found "0"; rows count from 1`,
		"expect: {text: a, hold: 5}":             `3:29: expected a length of time, found "5"; write it with a unit`,
		"expect: {regex: 'a*'}":                  `3:21: the regex matches anything, so it cannot fail`,
		"expect: {regex: '(?=a)'}":               `3:21: invalid regex: invalid or unsupported Perl syntax`,
		"expect: {idle: false}":                  `3:20: only true has a meaning here`,
		"expect: {text: a, text: b}":             `3:23: "text" is given twice, first on line 3`,
		"expect: ${{ vars.id }}":                 `3:13: nothing is named "vars.id" here; capture it in an earlier step`,
		"type: ${{ secrets.PW }}":                `3:11: nothing is named "secrets.PW" here; list PW under secrets`,
		"type: ${{ wrok }}":                      `did you mean "work"?`,
		"resize: ${{ work }}":                    `3:13: ${{ work }} is not known until the case runs`,
		"resize: 5000x2":                         `3:13: expected a size, found "5000x2"`,
		"switch: mian":                           `3:13: no terminal named "mian" has been started; did you mean "main"?`,
		"start: {run: x, as: main}":              `3:25: there already is a terminal named "main"`,
		"use: login":                             `3:10: there is no flow named "login"; define it under flows`,
		"signal: BOOM":                           `3:13: expected a signal's name`,
		"run: {stdout: x}":                       `3:10: a run step needs "command"`,
		`run: "cat <<'E'\n${{ work }}\nE"`:       `3:10: a value cannot be filled into a quoted here-document`,
		"snapshot: a\n  - snapshot: a":           `4:15: the case already has a snapshot named "a", on line 3`,
		"expect:\n      text: a\n      fg: #fff": `5:7: expected a colour, found nothing; # starts a comment`,
	} {
		got := problemsIn(t, files{"c.assay.yaml": "trigger: {run: x}\nsteps:\n  - " + step + "\n"})
		if !strings.Contains(got, want) || strings.Contains(got, "\n") && !strings.Contains(step, "!") {
			t.Errorf("%s\n got: %s\nwant: %s", step, got, want)
		}
	}
}

func TestMistakesInCases(t *testing.T) {
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for _, n := range "1234567" {
		bomb += "x-" + string(n) + ": &a" + string(n) + " [" + strings.Repeat("*a"+string(n-1)+", ", 10) + "]\n" //nolint:modernize // a few short pieces
	}
	for content, want := range map[string]string{
		"id: a\n" + trivial + "---\nid: a\n" + trivial:          `4:1: the id "a" is already used on line 1; give each case its own id`,
		"id: a\n" + trivial + "id: b\n":                         `3:1: "id" is given twice, first on line 1; put a line of --- between two cases`,
		"steps: [expect: x]":                                    `1:9: expect needs a program to act on; add trigger`,
		"scenario: nothing":                                     `1:1: the case does nothing`,
		"- id: a":                                               `1:1: expected a case, found a list`,
		"status: lvie\n" + trivial:                              `1:9: unknown status "lvie"; did you mean "live"?`,
		"files: {../x: y}\n" + trivial:                          `1:9: "../x" is outside the attempt's folders`,
		"fixtures: nowhere\n" + trivial:                         `1:11: there is no folder "nowhere"`,
		"matrix: {a: [1, 1]}\n" + trivial:                       `1:17: the matrix lists "1" twice`,
		"matrix: {a: []}\n" + trivial:                           `1:13: expected at least one value`,
		"steps:\n\t- run: date":                                 `indent with plain spaces`,
		"id: a\nscenario:\u00a0b\n" + trivial:                   `no-break space`,
		"```yaml\n" + trivial + "\n```":                         `from Markdown`,
		"// a note\n{\n  \"id\": \"a\"\n}":                      `a comment starts with #`,
		"scenario: caf\xe9\n" + trivial:                         `1:14: this is not UTF-8 or UTF-16 text`,
		"flows: {a: [use: a]}\n" + trivial:                      `1:18: the flow "a" uses itself: a uses a`,
		bomb + trivial:                                          `this document has over 1048576 values`,
		"flows: {a: [run: '${{ params.x }}']}\nsteps: [use: a]": `2:14: the flow needs the parameter "x"`,
		"flows: {a: [run: '${{ params.x }}']}\nsteps: [use: {flow: a, with: {x: a, y: b}}]": `2:37: the flow has no parameter "y"`,
	} {
		if got := problemsIn(t, files{"c.assay.yaml": content}); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got: %s\nwant: %s", content, got, want)
		}
	}
}

func TestEveryMistakeIsReportedOnce(t *testing.T) {
	got := problemsIn(t, files{
		"assay.yaml":   "timeuot: 1s\nflows:\n  unused: [prses: a]\n",
		"a.assay.yaml": "id: a\nsteps: [run: 'x]\n---\nid: c\nmatrix: {n: [1, 2, 3]}\nsteps: [sleep: 1]\n",
		"b.assay.yaml": "priority: P9\n" + trivial,
	})
	var places []string
	for line := range strings.Lines(got) {
		place, _, _ := strings.Cut(line, ": ")
		places = append(places, place)
	}
	if want := "a.assay.yaml:2:14 a.assay.yaml:6:9 assay.yaml:1:1 assay.yaml:3:12 b.assay.yaml:1:11"; strings.Join(places, " ") != want {
		t.Errorf("got:\n%s\nwant them at %s", got, want)
	}
}
