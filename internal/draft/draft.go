// Package draft writes what was done to a target as a case for a person to read.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Draft is a case in the making. Its steps, trigger and oracles are as a case file has them.
type Draft struct {
	// Remarks go at the top, as comments.
	Remarks []string
	// Doubts are reasons to distrust it that no replay shows.
	Doubts       []string
	ID, Scenario string
	// Params are put in place of their values, wherever a whole text, a whole line or a part of an address is one.
	Params  []cases.Setting
	Secrets []string
	// Requires has the programs that must be installed.
	Requires []string
	Setup    []string
	Trigger  []string
	Steps    []string
	Oracles  []string
	// Defaults is a document of defaults to put before the case, if any.
	Defaults string
	// Kept are keys that are written out already. Each takes the place of the field of that name.
	Kept []cases.Part
	// Values are those of an attempt, by reference, which is put in their place within any text.
	Values map[string]string

	// given has the Params that have been put into a step.
	given []cases.Setting
}

// Literal spells text so that nothing in it is filled in.
func Literal(text string) string { return spelling.Scalar(Escape(text)) }

// Escape keeps anything in text from being filled in.
func Escape(text string) string { return strings.ReplaceAll(text, "${{", "$${{") }

// withParam returns the parameter whose value is all of text, less a last newline. With none, it returns otherwise.
func (d *Draft) withParam(text, otherwise string) string {
	for _, p := range d.Params {
		if end, starts := strings.CutPrefix(text, p.Value); starts && p.Value != "" && (end == "" || end == "\n") {
			d.given = append(d.given, p)
			return "${{ params." + p.Name + " }}" + end
		}
	}
	return d.withValues(otherwise)
}

func (d *Draft) withValues(text string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(d.Values[b])-len(d.Values[a]), cmp.Compare(a, b)) }
	pairs := []string{"${{", "$${{"}
	for _, ref := range slices.SortedFunc(maps.Keys(d.Values), longestFirst) {
		pairs = append(pairs, d.Values[ref], "${{ "+ref+" }}")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Text spells text, or the parameter that it is.
func (d *Draft) Text(text string) string { return spelling.Scalar(d.withParam(text, text)) }

// check spells what a program showed. A parameter that it was given may stand there among other words.
func (d *Draft) check(text string) string {
	const shortest = 3
	for _, p := range slices.Backward(d.given) {
		alone := regexp.MustCompile(`(?:^|[\s"'(\[])(` + regexp.QuoteMeta(p.Value) + `)[.,:;!?"')\]]*(?:$|\s)`)
		if at := alone.FindStringSubmatchIndex(text); at != nil && len(p.Value) >= shortest {
			before, after := d.withValues(text[:at[2]]), d.withValues(text[at[3]:])
			return spelling.Scalar(before + "${{ params." + p.Name + " }}" + after)
		}
	}
	return d.Text(text)
}

var addressPart = regexp.MustCompile(`[^/?&=#]+`)

// Address spells an address, with parameters for the parts after its host that are theirs.
func (d *Draft) Address(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	return spelling.Scalar(scheme + "://" + host + "/" +
		addressPart.ReplaceAllStringFunc(path, func(part string) string {
			plain, _ := url.QueryUnescape(part) // what cannot be is no parameter
			return d.withParam(plain, part)
		}))
}

// Secret spells a secret, and lists it.
func (d *Draft) Secret(name string) string {
	if !slices.Contains(d.Secrets, name) {
		d.Secrets = append(d.Secrets, name)
	}
	return spelling.Scalar("${{ secrets." + name + " }}")
}

// AddToTrigger gives the trigger one more key, written with its value.
func (d *Draft) AddToTrigger(entry string) {
	at := slices.IndexFunc(d.Kept, func(p cases.Part) bool { return p.Key == "trigger" })
	if at < 0 {
		d.Trigger = append(slices.Clip(d.Trigger), entry)
		return
	}
	d.Kept = slices.Clone(d.Kept)
	trigger := &d.Kept[at].YAML
	switch inside, onOneLine := strings.CutPrefix(*trigger, "trigger: {"); {
	case !onOneLine:
		*trigger += "\n  " + entry
	case inside == "}":
		*trigger = "trigger: {" + entry + "}"
	default:
		*trigger = strings.TrimSuffix(*trigger, "}") + ", " + entry + "}"
	}
}

// Add adds a deed as a step.
func (d *Draft) Add(deed event.Deed) {
	d.Steps = append(d.Steps, d.step(deed))
}

func (d *Draft) step(deed event.Deed) string {
	value := d.Text(deed.Value)
	switch {
	case deed.Secret:
		value = d.Secret(deed.Value)
	case deed.Kind == deedkind.Goto && d.Values == nil:
		value = d.Address(deed.Value)
	case deed.Kind == deedkind.Press || deed.Kind == deedkind.Tool:
		value = Literal(deed.Value)
	}
	return deed.Written(d.Text, value)
}

func (d *Draft) String() string {
	var b strings.Builder
	for _, remark := range d.Remarks {
		b.WriteString("# " + strings.Join(strings.Fields(ink.Safe(remark)), " ") + "\n")
	}
	if d.Defaults != "" {
		b.WriteString(d.Defaults + "\n---\n")
	}
	if b.WriteString("id: " + Literal(d.ID) + "\n"); d.Scenario != "" {
		b.WriteString("scenario: " + Literal(d.Scenario) + "\n")
	}
	b.WriteString("status: draft\n")
	section := func(key, lead string, items []string) {
		if len(items) > 0 && !slices.ContainsFunc(d.Kept, func(p cases.Part) bool { return p.Key == key }) {
			b.WriteString(key + ":\n")
			for _, item := range items {
				b.WriteString(lead + strings.ReplaceAll(item, "\n", "\n    ") + "\n")
			}
		}
	}
	kept := func(late bool) {
		for _, p := range d.Kept {
			if slices.Contains([]string{"oracles", "controls", "cleanup"}, p.Key) == late {
				b.WriteString(p.YAML + "\n")
			}
		}
	}
	var params []string
	for _, p := range d.Params {
		params = append(params, Literal(p.Name)+": "+Literal(p.Value))
	}
	if len(d.Requires) > 0 {
		section("requires", "  ", []string{"programs: [" + strings.Join(d.Requires, ", ") + "]"})
	}
	section("params", "  ", params)
	section("secrets", "  - ", d.Secrets)
	kept(false)
	section("setup", "  - ", d.Setup)
	section("trigger", "  ", d.Trigger)
	section("steps", "  - ", d.Steps)
	section("oracles", "  - ", d.Oracles)
	kept(true)
	return b.String()
}

var notPlain = regexp.MustCompile(`[^a-z0-9_]+`)

// Save writes the draft in dir, under a name made from its id that no file has, and returns the path.
// The id takes any number that the name needed.
func (d *Draft) Save(dir string) (string, error) { return d.save(dir, true) }

func (d *Draft) pathIn(dir, suffix string) string {
	stem := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(filepath.Base(d.ID)), "-"), "-")
	return filepath.Join(dir, cmp.Or(stem, "draft")+suffix+cases.Suffix)
}

// FreePath returns a path for the draft in dir that no file has yet.
func (d *Draft) FreePath(dir string) string {
	path := d.pathIn(dir, "")
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = d.pathIn(dir, fmt.Sprint("-", n))
	}
}

func (d *Draft) save(dir string, numberID bool) (string, error) {
	for n, suffix := 1, ""; ; n, suffix = n+1, fmt.Sprint("-", n+1) {
		path := d.pathIn(dir, suffix)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		if numberID {
			d.ID += suffix
		}
		_, err = file.WriteString(SchemaLine(dir) + d.String())
		return path, errors.Join(err, file.Close())
	}
}
