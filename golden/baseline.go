package golden

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
)

// State is the condition of a baseline's files.
type State string

// The states.
const (
	// Missing: there is no baseline, or it was removed.
	Missing State = "missing"
	// Approved: its file is the version that was last approved.
	Approved State = "approved"
	// Edited: its file can be read, but is not what was last approved.
	Edited State = "edited"
	// Damaged: its file, or the last approval's, cannot be read.
	Damaged State = "damaged"
)

// Baseline is a baseline as it stood at one moment.
type Baseline struct {
	Ref
	State State
	// Last is the version that was last approved, if there is one that can be
	// read. Its Number is not set.
	Last *Version
	// Written is what the file holds, if it can be read.
	Written *Snapshot
	Damage  *DamageError
	// Versions counts the entries in its history.
	Versions int
	// Stamp changes whenever the baseline does.
	Stamp string

	content string // the normalized file, or "" if there is none
	// files are the versions that count, and abandoned those that never did.
	files, abandoned []versionFile
}

// Approved returns the snapshot that a run is held to, or nil if there is none.
func (b *Baseline) Approved() *Snapshot {
	if b.Last == nil || b.State == Missing {
		return nil
	}
	return b.Last.Snapshot
}

// Load reads a baseline. Whatever keeps it from being read is its Damage.
func Load(ref Ref) *Baseline {
	f, err := openFolder(ref.Dir, false)
	if errors.Is(err, fs.ErrNotExist) {
		return &Baseline{Ref: ref, State: Missing, Stamp: digest("")}
	}
	if err != nil {
		return &Baseline{Ref: ref, State: Damaged, Damage: &DamageError{Path: ref.Dir, Err: cause(err)}}
	}
	b := f.load(ref)
	f.close()
	if len(b.abandoned) > 0 || slices.ContainsFunc(b.files, func(file versionFile) bool { return file.pending }) {
		return cmp.Or(tidied(ref), b)
	}
	return b
}

// tidied clears away what a killed change has left, and reads the baseline again. It returns nil if it cannot.
func tidied(ref Ref) *Baseline {
	f, err := openFolder(ref.Dir, true)
	if err != nil {
		return nil
	}
	defer f.close()
	if b := f.load(ref); b.Damage != nil || f.finishEarlier(b) != nil {
		return nil
	}
	return f.load(ref)
}

func (f *folder) load(ref Ref) *Baseline {
	b, stem := &Baseline{Ref: ref, State: Missing}, ref.stem()
	damage := func(name string, err error) {
		if b.Damage == nil {
			b.Damage = &DamageError{Path: f.path(name), Err: cause(err)}
		}
	}
	data, err := f.read(stem + currentSuffix)
	var writtenAs Ref
	if err == nil {
		b.content = "\n" // an empty file is not a missing one
		if text := normalize(data); text != "" {
			b.content = text
		}
		b.Written, writtenAs, err = decode(b.content)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		damage(stem+currentSuffix, err)
	}
	if b.files, err = f.versionFiles(stem); err != nil {
		damage(stem+historySuffix, err)
	}
	if _, err := f.root.Lstat(temporaryOf(stem)); err == nil {
		b.abandoned = append(b.abandoned, versionFile{name: temporaryOf(stem)})
	}
	b.files = slices.DeleteFunc(b.files, func(file versionFile) bool {
		if !file.pending {
			return false
		}
		v := f.readVersion(file)
		if v.Damage == nil && v.content == b.content {
			return false
		}
		b.abandoned = append(b.abandoned, file)
		return true
	})
	stamp := f.readLast(b)
	b.Versions, b.Stamp = len(b.files), digest(stamp+b.content)

	switch {
	case b.Damage != nil:
		b.State = Damaged
	case b.content == "":
	case b.Last != nil && b.Last.content == b.content && writtenAs.String() == ref.String():
		b.State = Approved
	default:
		b.State = Edited
	}
	return b
}

// readLast finds the last version, and returns what identifies the history's end.
// Merged branches can leave several last ones, of which the file may be any.
func (f *folder) readLast(b *Baseline) (stamp string) {
	var damage *DamageError
	for _, file := range slices.Backward(b.files) {
		if file.serial != b.files[len(b.files)-1].serial {
			break
		}
		stamp += file.digest
		switch v := f.readVersion(file); {
		case v.Damage != nil:
			damage = v.Damage
		case b.Last == nil || v.content == b.content || b.Last.content != b.content && v.Time.After(b.Last.Time):
			b.Last = &v
		}
	}
	if b.Damage == nil {
		b.Damage = damage
	}
	return stamp
}
