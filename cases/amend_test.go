package cases_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/cases"
)

func TestAmendmentsKeepTheLayout(t *testing.T) {
	const block = "trigger:\n  run: cat # the target\nsteps:\n  - press: a\n  - expect: {text: b, timeout: 1s}\n"
	const flow = "trigger: {run: cat, size: 40x9}\nsteps: [{press: a}, {expect: b}]\n"
	const shot = "trigger: {run: cat}\nsteps: [snapshot: a]\n"
	const served = "services: {api: {run: serve 8123}}\ntrigger: {run: cat}\nsteps: [expect: '81234']\n"
	wide := cases.Amendment{Size: cases.Size{Cols: 160, Rows: 24}}
	longer := cases.Amendment{Step: 2, Timeout: 8 * time.Second}
	settle := cases.Amendment{Step: 1, SettleFirst: true}
	for _, test := range []struct {
		content   string
		amendment cases.Amendment
		old, want string
	}{
		{block, wide, "target\n", "target\n  size: 160x24\n"},
		{block, longer, "1s", "8s"},
		{block, settle, "  - press", "  - expect: {settled: true}\n  - press"},
		{shot, cases.Amendment{Snapshot: "a", Mask: `\d+ms`}, "a]", `{name: a, mask: ['\d+ms']}]`},
		{served, cases.Amendment{Service: "api", Port: 8123}, "serve 8123", "'serve ${{ services.api.port }}'"},
		{flow, wide, "40x9", "160x24"},
		{flow, longer, "b}", "b, timeout: 8s}"},
		{flow, settle, "[", "[{expect: {settled: true}}, "},
	} {
		c := files{"c.assay.yaml": test.content}.load(t).Cases[0]
		if err := cases.Amend(c, test.amendment); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(c.Pos.File)
		if want := strings.Replace(test.content, test.old, test.want, 1); string(got) != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestAnAmendmentThatCouldChangeACheckIsRefused(t *testing.T) {
	for content, amendment := range map[string]cases.Amendment{
		"steps: [snapshot: a]": {Size: cases.Size{Cols: 160, Rows: 24}},
		"steps: [{press: a}]\noracles: [{file: a, exists: true, since: 1}]": {Step: 1, SettleFirst: true},
		"flows: {f: [{press: a}]}\nsteps: [{use: f}]":                       {Step: 1, Timeout: time.Second},
	} {
		c := files{"c.assay.yaml": "trigger: {run: cat}\n" + content}.load(t).Cases[0]
		if _, after, err := c.Amended(amendment); err == nil {
			t.Errorf("it became\n%s", after)
		}
	}
}
