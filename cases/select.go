package cases

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/internal/base/spelling"
)

// Filter narrows a project. A case must match one of the IDs, if there are any,
// and have one of the Tags, if there are any.
type Filter struct {
	// IDs are globs; see [Glob]. An id without its matrix suffix matches every
	// combination.
	IDs  []string
	Tags []string
}

// Selected is a case that a filter chose.
type Selected struct {
	*Case
	// Named says that the case was asked for by its exact id or by its file,
	// which is what makes a draft run.
	Named bool
}

// Of returns the cases of a selection.
func Of(selected []Selected) []*Case {
	all := make([]*Case, len(selected))
	for i, c := range selected {
		all[i] = c.Case
	}
	return all
}

// Select returns the cases that a filter matches. It fails if an id or a tag
// matches nothing, so that a typing mistake cannot pass for a clean run.
func (p *Project) Select(f Filter) ([]Selected, error) {
	globs := make([]*regexp.Regexp, len(f.IDs))
	for i, id := range f.IDs {
		globs[i] = pattern.Glob(id)
	}
	var chosen []Selected
	var names, tags []string
	matched := make([]bool, len(globs))
	for _, c := range p.Cases {
		names, tags = append(names, c.Name), append(tags, c.Tags...)
		wanted := len(globs) == 0
		for i, glob := range globs {
			if glob.MatchString(c.ID) || glob.MatchString(c.Name) {
				wanted, matched[i] = true, true
			}
		}
		if wanted && (len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, func(tag string) bool { return slices.Contains(c.Tags, tag) })) {
			named := slices.Contains(f.IDs, c.ID) || slices.Contains(f.IDs, c.Name) || slices.Contains(p.named, c.Pos.File)
			chosen = append(chosen, Selected{Case: c, Named: named})
		}
	}
	if len(p.Cases) == 0 {
		return nil, ErrNoCases
	}
	if i := slices.Index(matched, false); i >= 0 {
		return nil, unmatched("no case has the id", f.IDs[i], names)
	}
	for _, tag := range f.Tags {
		if !slices.Contains(tags, tag) {
			return nil, unmatched("no case has the tag", tag, tags)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no case has both such an id and such a tag")
	}
	return chosen, nil
}

// ErrNoCases is returned when there is nothing to select from.
var ErrNoCases = errors.New("no cases found")

func unmatched(message, word string, choices []string) error {
	slices.Sort(choices)
	if hint := spelling.Suggest(word, slices.Compact(choices)); hint != "" {
		return fmt.Errorf("%s %q; %s", message, word, hint)
	}
	return fmt.Errorf("%s %q", message, word)
}
