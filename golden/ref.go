package golden

import (
	"path/filepath"
	"regexp"
	"strings"
)

// DirName is the name of the folder, beside a case file, that holds its baselines.
const DirName = "baselines"

// OfGoTest starts the id, up to a slash, of a baseline that a Go test has in place of a case.
const OfGoTest = "go-test"

const (
	currentSuffix = ".snap"
	historySuffix = ".history"
	pictureSuffix = ".png"
)

// Ref names a baseline.
type Ref struct {
	// Dir is the folder that holds it.
	Dir string
	// Case is the case's id, and Name the snapshot's.
	Case, Name string
}

// String returns the name that people use: CASE-ID:NAME.
func (r Ref) String() string { return r.Case + ":" + r.Name }

// Path returns the file that holds the approved version.
func (r Ref) Path() string { return filepath.Join(r.Dir, r.stem()+currentSuffix) }

// stem is the baseline's path within its folder, without a suffix.
func (r Ref) stem() string {
	id, matrix, _ := strings.Cut(r.Case, "[")
	parts := strings.Split(id, "/")
	if id != r.Case {
		parts[len(parts)-1] += "[" + matrix
	}
	parts = append(parts, r.Name)
	for i, part := range parts {
		parts[i] = fileName(part)
	}
	return filepath.Join(parts...)
}

var (
	plainName    = regexp.MustCompile(`^[a-z0-9_][a-z0-9_-]{0,63}$`)
	reservedName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
	notPlain     = regexp.MustCompile(`[^a-z0-9_]+`)
)

// fileName makes any text a name that is safe and distinct on every file system.
// What is not plain gets a hash after a character that no plain name has, so
// neither dots, slashes, letter case nor Unicode normalization can matter.
func fileName(part string) string {
	const longest, hashLength = 48, 10
	if plainName.MatchString(part) && !reservedName.MatchString(part) {
		return part
	}
	slug := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(part), "-"), "-")
	return slug[:min(len(slug), longest)] + "+" + digest(part)[:hashLength]
}
