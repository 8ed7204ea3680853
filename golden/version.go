package golden

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Action is what a version did to its baseline.
type Action string

// The actions.
const (
	Approval    Action = "approved"
	Restoration Action = "restored"
	Removal     Action = "removed"
)

// Signoff says who decided on a change, and why.
type Signoff struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Interactive says that it was decided at a terminal, where it had been shown.
	Interactive bool `json:"interactive"`
}

// Version is one entry in a baseline's history.
type Version struct {
	// Number counts from 1.
	Number int    `json:"number"`
	Action Action `json:"action"`
	Signoff
	Time time.Time `json:"time"`
	// Run is the run that the snapshot came from.
	Run string `json:"run,omitempty"`
	// Restores is the number of the version that was brought back.
	Restores int `json:"restores,omitempty"`
	// Snapshot is nil for a removal, and if the version is damaged.
	Snapshot *Snapshot `json:"-"`
	// Damage says why the version cannot be read, if it cannot.
	Damage *DamageError `json:"-"`

	file    versionFile
	content string
}

// DamageError says that a file cannot be used.
type DamageError struct {
	Path string
	Err  error
}

func (e *DamageError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *DamageError) Unwrap() error { return e.Err }

// versionFile is a name in a history folder. Each version has a file of its own,
// with its own log entry, so branches never write the same line. The name ends in
// a digest of the file, which tells if it has been touched, and keeps apart two
// branches' versions with one serial.
type versionFile struct {
	name   string
	serial int
	digest string
	// pending says that the version counts only if the baseline's file already
	// matches it. See commit.
	pending bool
}

const (
	versionSuffix = ".txt"
	pendingSuffix = ".pending"
)

var versionName = regexp.MustCompile(`^(\d{4,9})-([0-9a-f]{16})(\.txt|\.pending)$`)

// versionFiles lists a history folder, the oldest first.
func (f *folder) versionFiles(stem string) ([]versionFile, error) {
	names, err := f.list(stem + historySuffix)
	var files []versionFile
	for _, name := range names {
		if m := versionName.FindStringSubmatch(name); m != nil {
			serial, _ := strconv.Atoi(m[1])
			files = append(files, versionFile{filepath.Join(stem+historySuffix, name), serial, m[2], m[3] == pendingSuffix})
		}
	}
	slices.SortFunc(files, func(a, b versionFile) int { return cmp.Or(a.serial-b.serial, cmp.Compare(a.name, b.name)) })
	return files, err
}

func (v *Version) encode() string {
	how, restores := "not interactive", ""
	if v.Interactive {
		how = "interactive"
	}
	if v.Restores > 0 {
		restores = strconv.Itoa(v.Restores)
	}
	return normalize([]byte(header("approval", formatVersion,
		field{"action", string(v.Action)}, field{"from", restores}, field{"by", v.By}, field{"time", v.Time.Format(time.RFC3339Nano)},
		field{"reason", v.Reason}, field{"run", v.Run}, field{"how", how},
	) + v.content))
}

func (f *folder) readVersion(file versionFile) Version {
	v := Version{file: file}
	damaged := func(err error) Version {
		return Version{file: file, Damage: &DamageError{Path: f.path(file.name), Err: cause(err)}}
	}
	data, err := f.read(file.name)
	if err != nil {
		return damaged(err)
	}
	text := normalize(data)
	fields, content, err := parseHeader("approval", formatVersion, text)
	if err != nil {
		return damaged(err)
	}
	if digest(text) != file.digest {
		return damaged(errors.New("it was changed after it was written; git may have the original"))
	}
	v.Action, v.Run, v.content = Action(fields["action"]), fields["run"], content
	v.Signoff = Signoff{By: fields["by"], Reason: fields["reason"], Interactive: fields["how"] == "interactive"}
	v.Restores, _ = strconv.Atoi(fields["from"])
	if v.Time, err = time.Parse(time.RFC3339, fields["time"]); err == nil && v.Action != Removal {
		v.Snapshot, _, err = decode(content)
	}
	if err != nil {
		return damaged(err)
	}
	return v
}

// cause drops the path from an error, where the path is given anyway.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// History returns every version of a baseline, the oldest first.
func History(ref Ref) ([]Version, error) {
	f, err := openFolder(ref.Dir, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.history(f.load(ref)), nil
}

func (f *folder) history(b *Baseline) []Version {
	versions := make([]Version, len(b.files))
	for i, file := range b.files {
		versions[i] = f.readVersion(file)
	}
	slices.SortStableFunc(versions, func(a, b Version) int { return cmp.Or(a.file.serial-b.file.serial, a.Time.Compare(b.Time)) })
	for i := range versions {
		versions[i].Number = i + 1
	}
	return versions
}

func (v *Version) fileName(stem string, serial int, suffix string) string {
	return filepath.Join(stem+historySuffix, fmt.Sprintf("%04d-%s%s", serial, digest(v.encode()), suffix))
}

// Path returns the file that holds a version of a baseline.
func (v Version) Path(ref Ref) string { return filepath.Join(ref.Dir, v.file.name) }
