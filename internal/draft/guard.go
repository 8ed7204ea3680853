package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/runner/guard"
)

// OfGuard makes a draft, to be saved beside guard.yaml, of a run whose actions were recorded.
func OfGuard(config *cases.Guard, report guard.Report) *Draft {
	d := &Draft{
		Remarks: []string{"Recorded by assay guard from a save that its oracles verified. Running it saves again, with no guard."},
		ID:      "task-" + strings.Trim(notPlain.ReplaceAllString(strings.ToLower(config.Task.ID), "-"), "-"), Scenario: "What the agent did for the task " + config.Task.ID,
		Params: config.Task.Params(), Secrets: slices.Clone(config.Secrets), Oracles: config.WrittenOracles,
	}
	d.Trigger = []string{"url: " + d.Address(report.Deeds[0].Value), "cwd: ."}
	for _, deed := range report.Deeds[1:] {
		d.Add(deed)
	}
	switch p := report.Proposal; {
	case p != nil:
		d.Remarks = []string{
			"Recorded by assay guard from a save that was NOT verified. Running it saves again, with no guard.",
			"Its oracle is only proposed, from one of the app's own reads. Confirm that it shows what must be stored.",
			"It failed, as it should, on: " + strings.Join(p.Rejects, ", "),
		}
		d.Oracles = []string{d.proposed(p)}
	case len(d.Oracles) == 0:
		d.Remarks = []string{"Recorded by assay guard from a save that was NOT verified. It needs an oracle. Running it saves again, with no guard."}
	}
	return d
}

func (d *Draft) proposed(p *guard.Proposal) string {
	source := d.Address(p.URL)
	if p.NeedsCookies {
		source = fmt.Sprintf("{url: %s, headers: {Cookie: %s}}", source, d.Secret("APP_COOKIE"))
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(p.Fields)) {
		fields = append(fields, fmt.Sprintf(`%s: "${{ params.%s }}"`, spelling.Scalar(name), p.Fields[name]))
	}
	check := "has"
	if strings.HasSuffix(p.Path, "[*]") { // a list gains a record
		check = "added"
	}
	return fmt.Sprintf("{http: %s, json: %s, %s: {%s}}", source, Literal(p.Path), check, strings.Join(fields, ", "))
}
