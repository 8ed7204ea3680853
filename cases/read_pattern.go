package cases

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
)

func (d *decoder) pattern(n *node) (Pattern, *regexp.Regexp) {
	p := Pattern{source: d.text(n)}
	if p.IsZero() {
		return p, nil
	}
	source, _ := p.source.fill(p.source.standIns(), regexp.QuoteMeta) // each hole has one
	re, err := d.allowance.compile("(?m)" + source)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		d.fail(n, "the syntax is Go's, which has no look-around or back-references", "invalid regex: %s: %s", bad.Code,
			strings.TrimPrefix(bad.Expr, "(?m)"))
	}
	if p.source.firstHole() == "" {
		p.compiled = re
	}
	return p, re
}

// capturing reads a pattern that checks something, and whose named groups later
// steps may use.
func (d *decoder) capturing(n *node) Pattern {
	p, re := d.pattern(n)
	if re == nil {
		return p
	}
	if re.MatchString("") && re.MatchString("\x00") {
		d.fail(n, "make it need at least one character, with + in place of *",
			"the regex matches anything, so it cannot fail")
	}
	for _, name := range re.SubexpNames() {
		if name != "" {
			d.holes = append(d.holes, "vars."+name)
		}
	}
	return p
}
