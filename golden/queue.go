package golden

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Outcome is how a snapshot compared with its baseline.
type Outcome string

// The outcomes.
const (
	Matched Outcome = "matched"
	// New: there is no approved baseline.
	New Outcome = "new"
	// Changed: it differs from the approved one.
	Changed Outcome = "changed"
	// Unapproved: the baseline's file was edited by hand, and the snapshot matches
	// either that or the approved version.
	Unapproved Outcome = "edited"
	// Unreadable: the baseline is damaged.
	Unreadable Outcome = "damaged"
)

// Judge compares a snapshot with the baseline. The Diff is from the version that
// was last approved, if there is one.
func (b *Baseline) Judge(s *Snapshot) (Outcome, Diff) {
	var diff Diff
	approved := b.Approved()
	if approved != nil {
		diff = Compare(approved, s)
	}
	switch {
	case b.State == Damaged:
		return Unreadable, diff
	case b.State == Missing:
		return New, diff
	case b.State == Edited && (diff.Same() || Compare(b.Written, s).Same()):
		return Unapproved, diff
	case diff.Same():
		return Matched, diff
	}
	return Changed, diff
}

// Candidate judges a snapshot, and also returns it as a file. The candidate is yet to be given its
// folder, its run and that file's path.
func (b *Baseline) Candidate(s *Snapshot) (c Candidate, diff Diff, file []byte) {
	file = Encode(b.Ref, s)
	c = Candidate{Case: b.Case, Name: b.Name, Time: time.Now().UTC(), Digest: Digest(file), Stamp: b.Stamp}
	if c.Outcome, diff = b.Judge(s); c.Outcome == Changed {
		c.Gist, c.Signature = diff.Summary(false), diff.Signature()
	}
	if !diff.Same() {
		c.Summary = diff.Summary(true)
	}
	return c, diff, file
}

// Candidate is a snapshot that waits for a decision. Its paths start from the
// project's root.
type Candidate struct {
	Case string `json:"case"`
	Name string `json:"name"`
	// Dir is the folder of its baseline.
	Dir     string  `json:"dir"`
	Outcome Outcome `json:"outcome"`
	// Summary puts the change in words. Gist does so without places, and is shared,
	// like Signature, by candidates that make the same change.
	Summary   string `json:"summary,omitempty"`
	Gist      string `json:"gist,omitempty"`
	Signature string `json:"signature,omitempty"`
	// Doubt says why the candidate should not be taken on trust, if there is a
	// reason: its attempt failed for another, or attempts disagreed.
	Doubt string `json:"doubt,omitempty"`
	// OtherCommit is that of its run, if that is known and is not the one checked out. A review sets it.
	OtherCommit string `json:"other_commit,omitempty"`

	Run  string    `json:"run"`
	Time time.Time `json:"time"`
	// File holds the snapshot, and Digest makes sure that it still does.
	File   string `json:"file"`
	Digest string `json:"digest"`
	// Stamp is that of the baseline that it was compared with.
	Stamp string `json:"stamp"`
}

func (c Candidate) String() string { return c.Case + ":" + c.Name }

// Reviewable reports whether there is something to decide on: the snapshot did not match,
// and could be stored.
func (c Candidate) Reviewable() bool { return c.Outcome != Matched && c.File != "" }

// Digest returns what a Candidate's Digest must be for a file.
func Digest(file []byte) string { return digest(normalize(file)) }

// Queue is a project's candidates: the latest one for each baseline. Any number of
// processes may use it at once.
type Queue struct {
	Root string
}

// queueDir is where a project keeps its queue, from its root.
const queueDir = ".assay/pending"

type queued struct {
	Version int `json:"version"`
	Candidate
}

// Ref returns the baseline that a candidate is for.
func (q Queue) Ref(c Candidate) Ref {
	return Ref{Dir: filepath.Join(q.Root, c.Dir), Case: c.Case, Name: c.Name}
}

func (q Queue) dir() string { return filepath.Join(q.Root, queueDir) }

func entryName(c Candidate) string { return digest(c.Dir+"\n"+c.Case+"\n"+c.Name) + ".json" }

// Propose queues a candidate in place of any earlier one for its baseline. One that
// matched only takes the earlier one away.
func (q Queue) Propose(c Candidate) error {
	if c.Outcome == Matched {
		entry := filepath.Join(q.dir(), entryName(c))
		if _, err := os.Lstat(entry); err != nil {
			return nil //nolint:nilerr // no earlier one can be read, and a read-only disk would refuse even to try
		}
		if err := os.Remove(entry); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(queued{formatVersion, c})
	if err != nil {
		return err
	}
	f, err := openFolder(q.dir(), true)
	if err != nil {
		return err
	}
	defer f.close()
	return f.write(entryName(c), ".tmp", data, false)
}

// List returns the candidates in the order of their names. It reads no baseline, and
// so does not know which have been overtaken.
func (q Queue) List() ([]Candidate, error) {
	entries, err := os.ReadDir(q.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []Candidate
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		c, readErr := q.readEntry(entry.Name())
		if errors.Is(readErr, ErrNewer) {
			return nil, readErr
		}
		if readErr == nil { // any other was just decided, or is made again by the next run
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(a.Name, b.Name)) })
	return all, err
}

func (q Queue) readEntry(name string) (Candidate, error) {
	var entry queued
	data, err := os.ReadFile(filepath.Join(q.dir(), name))
	if err == nil {
		err = json.Unmarshal(data, &entry)
	}
	if entry.Version > formatVersion {
		err = fmt.Errorf("%s was %w", filepath.Join(q.dir(), name), ErrNewer)
	}
	return entry.Candidate, err
}

// Open reads a candidate's snapshot, exactly as its run stored it.
func (q Queue) Open(c Candidate) (*Snapshot, error) {
	s, _, err := q.open(c)
	return s, err
}

func (q Queue) open(c Candidate) (*Snapshot, string, error) {
	path := filepath.Join(q.Root, c.File)
	data, err := os.ReadFile(path)
	if err == nil && Digest(data) != c.Digest {
		err = errors.New("it has changed since its run")
	}
	if err != nil {
		return nil, "", &DamageError{Path: path, Err: cause(err)}
	}
	s, _, err := Decode(data)
	return s, normalize(data), err
}

// Holds reports whether the baseline is already what a candidate proposes.
func (b *Baseline) Holds(c Candidate) bool {
	return b.State == Approved && digest(b.content) == c.Digest
}

// Approve makes exactly this candidate the baseline, and takes it off the queue. The
// error is [ErrChanged] if the baseline has changed since the candidate's run.
func (q Queue) Approve(c Candidate, signoff Signoff) (*Baseline, error) {
	_, content, err := q.open(c)
	if err != nil {
		return nil, err
	}
	b, err := change(q.Ref(c), c.Stamp, signoff, func(*folder, *Baseline) (Version, error) {
		return Version{Action: Approval, Run: c.Run, content: content}, nil
	})
	if err != nil {
		return b, err
	}
	return b, q.Reject(c)
}

// Reject takes a candidate off the queue, unless a later one has taken its place.
// Its run still has it.
func (q Queue) Reject(c Candidate) error {
	f, err := openFolder(q.dir(), true)
	if err != nil {
		return err
	}
	defer f.close()
	if now, err := q.readEntry(entryName(c)); err == nil && now.Digest == c.Digest {
		return f.root.Remove(entryName(c))
	}
	return nil
}
