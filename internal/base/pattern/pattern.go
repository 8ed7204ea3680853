// Package pattern has helpers for globs and regular expressions.
package pattern

import (
	"regexp"
	"strings"
	"sync"
)

// Lazy compiles an expression when it is first used. Those with Unicode classes are slow to compile, and would
// hold up every start of assay and of its keepers.
func Lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Glob compiles a pattern for ids, in which * is any text, slashes included,
// and ? is any one character. Nothing else is special.
func Glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\ufffd"))
	return regexp.MustCompile("^" + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(quoted) + "$")
}

// NamedGroups returns what re's named groups matched in text, given the
// indexes of one match.
func NamedGroups(re *regexp.Regexp, text []byte, at []int) map[string]string {
	var groups map[string]string
	for i, name := range re.SubexpNames() {
		if name == "" {
			continue
		}
		if groups == nil {
			groups = map[string]string{}
		}
		if at[2*i] >= 0 {
			groups[name] = string(text[at[2*i]:at[2*i+1]])
		} else if _, set := groups[name]; !set {
			groups[name] = ""
		}
	}
	return groups
}
