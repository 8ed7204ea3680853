package golden

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// Scan finds the baselines in a folder, with those that have been removed and
// still have a history. Strays are the files that look like baselines but cannot
// be told to be the one that their place says.
func Scan(dir string) (refs []Ref, strays []string, err error) {
	f, err := openFolder(dir, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	defer f.close()
	var stems []string
	err = fs.WalkDir(f.root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if stem, ok := strings.CutSuffix(path, historySuffix); ok && entry.IsDir() {
			stems = append(stems, stem)
			return fs.SkipDir
		}
		if stem, ok := strings.CutSuffix(path, currentSuffix); ok && !entry.IsDir() {
			stems = append(stems, stem)
		}
		return nil
	})
	slices.Sort(stems)
	for _, stem := range slices.Compact(stems) {
		if ref, ok := f.nameOf(stem); ok {
			refs = append(refs, Ref{Dir: dir, Case: ref.Case, Name: ref.Name})
		} else if data, _ := f.read(stem + currentSuffix); IsBaseline(data) {
			strays = append(strays, f.path(stem+currentSuffix))
		}
	}
	return refs, strays, err
}

// nameOf reads a baseline's name from its file, or else from its history.
func (f *folder) nameOf(stem string) (Ref, bool) {
	named := func(text string) (Ref, bool) {
		fields, _, _ := parseHeader("baseline", baselineVersion, text)
		ref := Ref{Case: fields["case"], Name: fields["name"]}
		return ref, ref.stem() == stem
	}
	data, _ := f.read(stem + currentSuffix)
	if ref, ok := named(normalize(data)); ok {
		return ref, true
	}
	files, _ := f.versionFiles(stem)
	for _, file := range files {
		if ref, ok := named(f.readVersion(file).content); ok {
			return ref, true
		}
	}
	return Ref{}, false
}
