package cases

import (
	"net/url"
	"regexp"

	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/internal/base/spelling"
)

// Suggest returns "did you mean …?" for the choice that a misspelt word is
// nearest to, or else a list of the choices if that is short.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func Suggest(word string, choices []string) string {
	return spelling.Suggest(word, choices)
}

// Spell writes text as a scalar of a case file, in quotes only if it needs them.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func Spell(text string) string {
	return spelling.Scalar(text)
}

// Glob compiles a pattern for ids, in which * is any text, slashes included,
// and ? is any one character. Nothing else is special.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func Glob(glob string) *regexp.Regexp {
	return pattern.Glob(glob)
}

// Origin returns an address's scheme, host and port as a browser writes them.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func Origin(u *url.URL) string {
	return origin.Of(u)
}
