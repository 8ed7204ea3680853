// Package review is what the command line and the workbench both do to decide on
// baselines: group candidates, show differences, check stability and find what is
// no longer used.
package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/runs"
)

// Group is candidates that one decision can cover, because they make the same change
// and no other. Most groups have one.
type Group []golden.Candidate

// Groups gathers candidates, the largest groups first. One that is in doubt, or is
// not a plain change to an approved baseline, stands alone.
func Groups(candidates []golden.Candidate) []Group {
	var groups []Group
	index := map[string]int{}
	for _, c := range candidates {
		if c.Signature == "" || c.Doubt != "" {
			groups = append(groups, Group{c})
			continue
		}
		i, known := index[c.Signature]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[c.Signature] = i
		}
		groups[i] = append(groups[i], c)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b) - len(a) })
	return groups
}

// Key is short, and names this change in just these baselines.
func (g Group) Key() string {
	names := make([]string, len(g))
	for i, c := range g {
		names[i] = c.String()
	}
	slices.Sort(names)
	return golden.Digest(fmt.Appendf(nil, "%s%q", g[0].Signature, names))[:8]
}

// Refresh checks candidates against their baselines as they are now. It drops those
// that the baseline already holds, and doubts those that can no longer be approved.
func Refresh(queue golden.Queue, candidates []golden.Candidate) []golden.Candidate {
	var waiting []golden.Candidate
	commits := map[string]string{}
	head := sync.OnceValue(func() string { return change.Repo{Top: queue.Root}.Fork(context.Background(), "HEAD") })
	for _, c := range candidates {
		commit, known := commits[c.Run]
		if !known {
			commit = runs.At(queue.Root, c.Run).Revision()
			commits[c.Run] = commit
		}
		c.OtherCommit = ""
		if commit != "" && commit != head() {
			c.OtherCommit = commit
		}
		b := golden.Load(queue.Ref(c))
		if b.Stamp != c.Stamp {
			c.Doubt = ErrOvertaken.Error()
		}
		if !b.Holds(c) {
			waiting = append(waiting, c)
		}
	}
	return waiting
}

// Describe says in a few words what a candidate would do.
func Describe(c golden.Candidate) string {
	switch c.Outcome {
	case golden.New:
		return "a new baseline"
	case golden.Unapproved:
		return "the file was edited by hand" + strings.TrimSuffix("; "+c.Summary, "; ")
	case golden.Unreadable:
		return "replaces a damaged baseline"
	default:
		return c.Summary
	}
}

// Comparison is a snapshot and what it is compared with. Before is nil for a first version.
type Comparison struct {
	Before, After *golden.Snapshot
	Diff          golden.Diff
	// Pictures is set if After is an image.
	Pictures *Pictures
}

// Compare compares two snapshots, of which the first may be nil.
func Compare(before, after *golden.Snapshot) *Comparison {
	c := &Comparison{Before: before, After: after, Pictures: picturesOf(before, after)}
	if before == nil {
		before = after
	}
	c.Diff = golden.Compare(before, after)
	return c
}

// Open compares a candidate with the approved baseline. Where the two agree and only
// the baseline's file does not, it is the file that it is compared with.
func Open(queue golden.Queue, c golden.Candidate) (*Comparison, error) {
	after, err := queue.Open(c)
	if err != nil {
		return nil, err
	}
	b := golden.Load(queue.Ref(c))
	comparison := Compare(b.Approved(), after)
	if b.State == golden.Edited && comparison.Diff.Same() {
		comparison = Compare(b.Written, after)
	}
	return comparison, nil
}

// Who returns the name to log for the person at the terminal: git's for the project,
// or else the account's.
func Who(ctx context.Context, root string) string {
	git := exec.CommandContext(ctx, "git", "config", "user.name")
	git.Dir = root
	name, _ := git.Output() // there may be no git, or no name
	account := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	return cmp.Or(strings.TrimSpace(string(name)), account, "unknown")
}

// Origin says that some of the candidates come from another commit, or returns "".
func Origin(candidates ...golden.Candidate) string {
	for _, c := range candidates {
		if c.OtherCommit != "" {
			return fmt.Sprintf("%s comes from commit %.7s, which is not the one checked out", c, c.OtherCommit)
		}
	}
	return ""
}
