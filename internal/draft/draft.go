// Package draft writes what was done to a target as a case for a person to read.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Draft is a case in the making. Its steps, trigger and oracles are as a case file has them.
type Draft struct {
	// Remarks go at the top, as comments.
	Remarks      []string
	ID, Scenario string
	// Params are put in place of their values, wherever a whole text or a part of an address is one.
	Params  []cases.Setting
	Secrets []string
	Setup   []string
	Trigger []string
	Steps   []string
	Oracles []string
}

// Literal spells text so that nothing in it is filled in.
func Literal(text string) string { return cases.Spell(Escape(text)) }

// Escape keeps anything in text from being filled in.
func Escape(text string) string { return strings.ReplaceAll(text, "${{", "$${{") }

func (d *Draft) withParam(text, otherwise string) string {
	if i := slices.IndexFunc(d.Params, func(p cases.Setting) bool { return p.Value == text && text != "" }); i >= 0 {
		return "${{ params." + d.Params[i].Name + " }}"
	}
	return Escape(otherwise)
}

// Text spells text, or the parameter that it is.
func (d *Draft) Text(text string) string { return cases.Spell(d.withParam(text, text)) }

var addressPart = regexp.MustCompile(`[^/?&=#]+`)

// Address spells an address, with parameters for the parts after its host that are theirs.
func (d *Draft) Address(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	return cases.Spell(scheme + "://" + host + "/" + addressPart.ReplaceAllStringFunc(path, func(part string) string {
		plain, _ := url.QueryUnescape(part) // what cannot be is no parameter
		return d.withParam(plain, part)
	}))
}

// Secret spells a secret, and lists it.
func (d *Draft) Secret(name string) string {
	if !slices.Contains(d.Secrets, name) {
		d.Secrets = append(d.Secrets, name)
	}
	return cases.Spell("${{ secrets." + name + " }}")
}

// Add adds a deed as a step.
func (d *Draft) Add(deed event.Deed) {
	var keys []string
	t := deed.Target
	for _, part := range [][2]string{{"role", t.Role}, {"name", t.Name}, {"label", t.Label}, {"text", t.Text}, {"css", t.CSS}} {
		if part[1] != "" {
			keys = append(keys, part[0]+": "+d.Text(part[1]))
		}
	}
	if t.Nth > 0 {
		keys = append(keys, fmt.Sprint("nth: ", t.Nth))
	}
	value := d.Text(deed.Value)
	if deed.Secret {
		value = d.Secret(deed.Value)
	}
	switch deed.Kind {
	case "goto":
		value = d.Address(deed.Value)
	case "press":
		value = Literal(deed.Value)
	case "fill":
		keys = append(keys, "with: "+value)
	case "select":
		keys = append(keys, "option: "+value)
	case "check":
		if deed.Value == "false" {
			keys = append(keys, "checked: false")
		}
	}
	if len(keys) > 0 {
		value = "{" + strings.Join(keys, ", ") + "}"
	}
	d.Steps = append(d.Steps, deed.Kind+": "+value)
}

func (d *Draft) String() string {
	var b strings.Builder
	for _, remark := range d.Remarks {
		b.WriteString("# " + strings.Join(strings.Fields(ink.Safe(remark)), " ") + "\n")
	}
	fmt.Fprintf(&b, "id: %s\nscenario: %s\nstatus: draft\n", Literal(d.ID), Literal(d.Scenario))
	section := func(key, lead string, lines []string) {
		if len(lines) > 0 {
			b.WriteString(key + ":\n" + lead + strings.Join(lines, "\n"+lead) + "\n")
		}
	}
	var params []string
	for _, p := range d.Params {
		params = append(params, p.Name+": "+Literal(p.Value))
	}
	section("params", "  ", params)
	section("secrets", "  - ", d.Secrets)
	section("setup", "  - ", d.Setup)
	section("trigger", "  ", d.Trigger)
	section("steps", "  - ", d.Steps)
	section("oracles", "  - ", d.Oracles)
	return b.String()
}

var notPlain = regexp.MustCompile(`[^a-z0-9_]+`)

// Save writes the draft in dir, under a name made from its id that no file has, and returns the path.
// The id takes any number that the name needed.
func (d *Draft) Save(dir string) (string, error) {
	id, stem := d.ID, strings.Trim(notPlain.ReplaceAllString(strings.ToLower(filepath.Base(d.ID)), "-"), "-")
	for n, suffix := 1, ""; ; n, suffix = n+1, fmt.Sprint("-", n+1) {
		path := filepath.Join(dir, cmp.Or(stem, "draft")+suffix+cases.Suffix)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		d.ID = id + suffix
		_, err = file.WriteString(d.String())
		return path, errors.Join(err, file.Close())
	}
}
