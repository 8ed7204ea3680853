package golden

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// ErrChanged says that a baseline is no longer as it was when the decision about
// it was made.
var ErrChanged = errors.New("the baseline has changed since")

// change locks a baseline, checks that it is as stamp says, and commits the version
// that decide returns. It returns the baseline as that leaves it.
func change(ref Ref, stamp string, signoff Signoff, decide func(*folder, *Baseline) (Version, error)) (*Baseline, error) {
	if strings.TrimSpace(signoff.By) == "" || strings.TrimSpace(signoff.Reason) == "" {
		return nil, errors.New("a change to a baseline must say who made it, and why")
	}
	f, err := openFolder(ref.Dir, true)
	if err != nil {
		return nil, err
	}
	defer f.close()
	b := f.load(ref)
	if b.Damage != nil && errors.Is(b.Damage, ErrNewer) {
		return nil, b.Damage
	}
	if b.Stamp != stamp {
		return b, ErrChanged
	}
	v, err := decide(f, b)
	if err != nil {
		return nil, err
	}
	v.Signoff, v.Time = signoff, time.Now().UTC().Truncate(time.Millisecond)
	if err := f.commit(b, &v); err != nil {
		return nil, err
	}
	return f.load(ref), nil
}

// commit adds a version in three steps, each atomic: write it as pending, replace
// the baseline's file, and drop "pending" from its name. The second is the one that
// counts, for a pending version is part of the history exactly when the file matches
// it. So a crash anywhere leaves the old version or the new, each with its log entry.
func (f *folder) commit(b *Baseline, v *Version) error {
	stem := b.stem()
	history := stem + historySuffix
	temporary := temporaryOf(stem)
	if err := errors.Join(f.root.MkdirAll(history, 0o755), f.finishEarlier(b)); err != nil {
		return err
	}
	serial := 1
	if n := len(b.files); n > 0 {
		serial = b.files[n-1].serial + 1
	}
	// What someone wrote by hand is in no version, and is not ours to lose.
	if b.content != "" && b.content != v.content && (b.Last == nil || b.content != b.Last.content) {
		kept := filepath.Join(history, fmt.Sprintf("%04d-%s.unapproved", serial, digest(b.content)))
		if err := f.write(kept, temporary, []byte(b.content), true); err != nil {
			return err
		}
	}
	pending := v.fileName(stem, serial, pendingSuffix)
	err := f.write(pending, temporary, []byte(v.encode()), true)
	switch {
	case err != nil:
	case v.Action != Removal:
		err = f.write(stem+currentSuffix, temporary, []byte(v.content), true)
	case b.content != "":
		err = f.root.Remove(stem + currentSuffix)
	}
	if err != nil {
		return err
	}
	if err := f.root.Rename(pending, v.fileName(stem, serial, versionSuffix)); err != nil {
		return err
	}
	return f.copyPicture(b, temporary, v.content)
}

// temporaryOf names the file by way of which a baseline's files are written.
func temporaryOf(stem string) string { return filepath.Join(stem+historySuffix, ".tmp") }

// copyPicture keeps a PNG beside an image's baseline, for a pull request to show. It is never read.
func (f *folder) copyPicture(was *Baseline, temporary, content string) error {
	stem := was.stem()
	if s, _, err := decode(content); err == nil && s.kind == Image {
		return f.write(stem+pictureSuffix, temporary, s.picture.png, false)
	}
	if was.Last != nil && was.Last.Snapshot != nil && was.Last.Snapshot.kind == Image {
		_ = f.root.Remove(stem + pictureSuffix) // it may be gone already
	}
	return nil
}

// finishEarlier tidies up after a commit that was cut short.
func (f *folder) finishEarlier(b *Baseline) (err error) {
	for _, file := range b.abandoned {
		err = errors.Join(err, f.root.Remove(file.name))
	}
	for _, file := range b.files {
		if file.pending {
			err = errors.Join(err, f.root.Rename(file.name, strings.TrimSuffix(file.name, pendingSuffix)+versionSuffix))
		}
	}
	return err
}

// Restore makes an earlier version the approved one again, as a new version. It is
// refused if the baseline is no longer as b has it.
func Restore(b *Baseline, number int, signoff Signoff) (*Baseline, error) {
	return change(b.Ref, b.Stamp, signoff, func(f *folder, b *Baseline) (Version, error) {
		versions := f.history(b)
		if number < 1 || number > len(versions) {
			return Version{}, fmt.Errorf("there is no version %d; the last is %d", number, len(versions))
		}
		switch old := versions[number-1]; {
		case old.Damage != nil:
			return Version{}, old.Damage
		case old.Snapshot == nil:
			return Version{}, fmt.Errorf("version %d is a removal, and holds nothing", number)
		default:
			return Version{Action: Restoration, Restores: number, Run: old.Run, content: string(Encode(b.Ref, old.Snapshot))}, nil
		}
	})
}

// Retire removes a baseline and keeps its history, from which it can be restored.
// It is refused if the baseline is no longer as b has it.
func Retire(b *Baseline, signoff Signoff) (*Baseline, error) {
	return change(b.Ref, b.Stamp, signoff, func(*folder, *Baseline) (Version, error) { return Version{Action: Removal}, nil })
}

// Current returns the number of the version in a baseline's history that was last
// approved, or 0.
func (b *Baseline) Current(history []Version) int {
	for _, v := range history {
		if b.Last != nil && v.file.digest == b.Last.file.digest {
			return v.Number
		}
	}
	return 0
}
