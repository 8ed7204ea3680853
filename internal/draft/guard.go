package draft

import (
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/guard"
)

// OfGuard makes a draft, to be saved beside guard.yaml, of a run whose actions were recorded.
func OfGuard(config *cases.Guard, report guard.Report) *Draft {
	d := &Draft{
		ID:       "task-" + strings.Trim(notPlain.ReplaceAllString(strings.ToLower(config.Task.ID), "-"), "-"),
		Scenario: "What the agent did for the task " + config.Task.ID,
		Params:   config.Task.Params(), Secrets: slices.Clone(config.Secrets), Setup: config.Reset,
		Oracles: slices.Clone(config.WrittenOracles),
	}
	d.Trigger = []string{"url: " + d.Address(report.Deeds[0].Value), "cwd: ."}
	for i, deed := range report.Deeds[1:] {
		for _, shown := range report.Identities {
			if shown.Before == i+1 {
				d.checkIdentity(config, shown)
			}
		}
		d.Add(deed)
	}
	var writes []string
	for _, w := range report.Writes {
		request := "method: " + w.Method + ", url: " + d.Address(w.URL)
		writes = append(writes, "{"+request+"}")
		if w.Delayed {
			d.Steps = append(d.Steps, "expect: {request: {"+request+", since: start}, timeout: 35s}")
		}
	}
	d.addOracles(config, report)
	d.Kept = []cases.Part{{Key: "writes_for_real", YAML: "writes_for_real: true"}}
	if len(d.Oracles) > 0 {
		d.Kept = append(d.Kept, cases.Part{Key: "controls", YAML: "controls:\n  known_bad:\n" +
			"    name: the save is lost\n" +
			"    trigger: {block: [" + strings.Join(writes, ", ") + "]}\n    fails_at: oracles"})
	}
	return d
}

// addOracles adds those that the guard found, and says what the draft is worth.
func (d *Draft) addOracles(config *cases.Guard, report guard.Report) {
	const again = " Running it saves again, with no guard."
	compares := slices.ContainsFunc(config.Oracles, func(o cases.Oracle) bool { return o.Changes != nil })
	d.Remarks = []string{"Recorded by assay guard from a save that its oracles verified." + again}
	if len(config.Oracles) == 0 {
		d.Remarks = []string{"Recorded by assay guard from a save that was NOT verified." + again}
	}
	if p := report.Proposal; p != nil {
		d.Remarks = append(d.Remarks,
			"Its oracle is only proposed, from one of the app's own reads. Confirm that it shows what must be stored.",
			"It failed, as it should, on: "+strings.Join(p.Rejects, ", "))
		d.Oracles = []string{d.proposed(p)}
		compares = strings.HasSuffix(p.Path, "[*]")
	}
	if c := report.Collection; c != nil {
		d.Oracles = append(d.Oracles, d.ofCollection(c))
	} else if !compares {
		d.Remarks = append(d.Remarks,
			"It needs an oracle that nothing else changed, with added or changed, before it can be admitted.")
	}
}

func param(name string) string { return "${{ params." + name + " }}" }

func (d *Draft) ofCollection(c *guard.Collection) string {
	var fields []string
	for _, name := range c.Fields {
		fields = append(fields, spelling.Scalar(name)+": "+spelling.Scalar(param(name)))
	}
	change := "added: {" + strings.Join(fields, ", ") + "}"
	if c.Record != "" {
		id := spelling.Scalar(param(c.Record))
		change = fmt.Sprintf("changed: {where: {id: %s}, to: {%s}}", id, strings.Join(fields, ", "))
	}
	return "{http: " + d.Address(c.URL) + ", " + change + "}"
}

// checkIdentity adds a step for each field of the task's record, which stops the case on any other record.
func (d *Draft) checkIdentity(config *cases.Guard, shown guard.Identity) {
	first := len(d.Steps)
	for _, f := range config.Screen {
		if !slices.Contains(config.Task.Record, f.Setting) {
			continue
		}
		e := f.Element
		target := event.Target{
			Role: e.Role, Name: e.Name.String(), Label: e.Label.String(), CSS: e.CSS.String(), Nth: e.Nth,
		}
		keys := target.Keys(Literal)
		switch held, isField := shown.Held[f.Name]; {
		case f.InURL:
			keys = []string{"url: " + d.addressOfRecord(shown.URL, f.Setting)}
		case isField:
			value := strings.Replace(Escape(held), Escape(f.Value), param(f.Name), 1)
			keys = append(keys, "value: "+spelling.Scalar(value))
		default:
			keys = append(keys, "regex: "+spelling.Scalar(patternOfRecord(f)))
		}
		if step := "expect: {" + strings.Join(keys, ", ") + "}"; !slices.Contains(d.Steps[first:], step) {
			d.Steps = append(d.Steps, step)
		}
	}
}

// addressOfRecord follows the parameter also where it is only a piece of a part, as in /customer-7.
func (d *Draft) addressOfRecord(address string, f cases.Setting) string {
	spelt := d.Address(address)
	if at := strings.LastIndex(address, f.Value); at >= 0 && !strings.Contains(spelt, param(f.Name)) {
		return spelling.Scalar(Escape(address[:at]) + param(f.Name) + Escape(address[at+len(f.Value):]))
	}
	return spelt
}

// patternOfRecord is the field's pattern, with the parameter in place of its group.
func patternOfRecord(f cases.ScreenField) string {
	const mark = "THEVALUE"
	pattern, _ := f.Regex.Compile(nil) // loading has compiled it
	if pattern == nil {
		return `\A` + param(f.Name) + `\z`
	}
	tree, _ := syntax.Parse(pattern.String(), syntax.Perl) // as Compile did
	var fill func(*syntax.Regexp)
	fill = func(part *syntax.Regexp) {
		if part.Op == syntax.OpCapture {
			*part = syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(mark)}
		}
		for _, inner := range part.Sub {
			fill(inner)
		}
	}
	fill(tree)
	value := param(f.Name)
	if startsWord.MatchString(f.Value) { // so that 7 is not found in 17
		value = `\b` + value
	}
	if endsWord.MatchString(f.Value) {
		value += `\b`
	}
	return strings.Replace(Escape(tree.String()), mark, value, 1)
}

var startsWord, endsWord = regexp.MustCompile(`^\w`), regexp.MustCompile(`\w$`)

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
