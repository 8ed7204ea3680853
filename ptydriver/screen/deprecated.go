package screen

import (
	"regexp"

	"github.com/assay/assay/internal/base/pattern"
)

// NamedGroups returns what re's named groups matched in text, given the
// indexes of one match.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func NamedGroups(re *regexp.Regexp, text []byte, at []int) map[string]string {
	return pattern.NamedGroups(re, text, at)
}
