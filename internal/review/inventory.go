package review

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner"
)

// Entry is a baseline that exists, or that a case asks for.
type Entry struct {
	golden.Ref
	// Case is the case that uses it, or nil if none does.
	User *cases.Case
}

// Used reports whether a case uses it, or a Go test may.
func (e Entry) Used() bool { return e.User != nil || strings.HasPrefix(e.Case, golden.OfGoTest+"/") }

// Inventory lists a project's baselines by name. The project must have been loaded
// from its root and without mistakes, or a baseline could wrongly seem unused. Strays
// are files that were moved or renamed by hand.
func Inventory(project *cases.Project) (entries []Entry, strays []string, err error) {
	known, imageUsers := map[golden.Ref]bool{}, map[golden.Ref]*cases.Case{}
	for _, c := range project.Cases {
		for _, s := range c.Snapshots() {
			if ref := runner.BaselineOf(c, s.Name); s.Image { // which adapters have one is for the files to say
				imageUsers[ref] = c
			} else {
				known[ref], entries = true, append(entries, Entry{Ref: ref, User: c})
			}
		}
	}
	for _, dir := range project.Folders {
		if filepath.Base(dir) != golden.DirName {
			continue
		}
		refs, found, err := golden.Scan(dir)
		if err != nil {
			return nil, nil, err
		}
		strays = append(strays, found...)
		for _, ref := range refs {
			if !known[ref] {
				snapshot, _, isImage := strings.Cut(ref.Name, "@")
				entry := Entry{Ref: ref}
				if isImage {
					entry.User = imageUsers[golden.Ref{Dir: ref.Dir, Case: ref.Case, Name: snapshot}]
				}
				entries = append(entries, entry)
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(a.Name, b.Name)) })
	// What lies in a baselines folder further up is that folder's own.
	strays = slices.DeleteFunc(strays, func(path string) bool {
		return slices.ContainsFunc(entries, func(e Entry) bool { return e.Path() == path })
	})
	return entries, strays, nil
}
