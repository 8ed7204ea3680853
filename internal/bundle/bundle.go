// Package bundle packs a stored run into one file, and unpacks it elsewhere.
//
// A bundle is a zip file of a run's folder, with a manifest. It may come from anywhere, so nothing
// in it is used until all of it has been checked.
package bundle

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

const (
	version      = 1
	manifestName = "bundle.json"

	mostFiles    = 200_000
	mostBytes    = 2 << 30
	mostPerFile  = 64 << 20
	mostManifest = 32 << 20
)

type manifest struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	// Files has the SHA-256 of each, by name.
	Files map[string]string `json:"files"`
}

var (
	runID    = regexp.MustCompile(`^\d{8}-\d{9}-[0-9a-f]{4}$`)
	fileName = regexp.MustCompile(`^\w[\w.-]*$`)
)

// Write packs a run.
func Write(w io.Writer, run runs.Run) error {
	entries, err := os.ReadDir(run.Dir)
	if err != nil {
		return err
	}
	archive, m := zip.NewWriter(w), manifest{version, run.ID, map[string]string{}}
	for _, entry := range entries {
		if isFileName(entry.Name()) && entry.Type().IsRegular() {
			if m.Files[entry.Name()], err = add(archive, run.Path(entry.Name())); err != nil {
				return err
			}
		}
	}
	last, err := archive.Create(manifestName)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(last).Encode(m), archive.Close())
}

func add(archive *zip.Writer, path string) (digest string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	entry, err := archive.Create(filepath.Base(path))
	if err != nil {
		return "", err
	}
	return copySummed(entry, file)
}

func copySummed(to io.Writer, from io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(io.MultiWriter(to, sum), from)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Unpack checks a bundle, and puts its run in a new folder within dir. If anything is wrong it leaves
// nothing there.
func Unpack(path, dir string) (runs.Run, error) {
	switch info, err := os.Stat(path); {
	case err != nil: // opening it says why
	case !info.Mode().IsRegular():
		return runs.Run{}, fmt.Errorf("%s is refused: it is not a plain file", filepath.Base(path))
	case info.Size() == 0:
		return runs.Run{}, fmt.Errorf(
			"%s is refused: it is empty, so its run had no cases to choose from, or never ended", filepath.Base(path))
	}
	archive, err := zip.OpenReader(path)
	if _, unopened := errors.AsType[*os.PathError](err); unopened {
		return runs.Run{}, err
	} else if err != nil {
		return runs.Run{}, fmt.Errorf("%s is refused: it is damaged, or is no bundle", filepath.Base(path))
	}
	defer func() { _ = archive.Close() }()
	run, err := unpack(&archive.Reader, dir)
	if err != nil {
		return runs.Run{}, errors.Join(fmt.Errorf("%s is refused: %w", filepath.Base(path), err), os.RemoveAll(run.Dir))
	}
	return run, nil
}

func unpack(archive *zip.Reader, dir string) (run runs.Run, err error) {
	m, err := readManifest(archive)
	if err != nil {
		return run, err
	}
	run.ID = m.Run
	if run.Dir, err = os.MkdirTemp(dir, "bundle"); err != nil {
		return run, err
	}
	for _, entry := range archive.File {
		if entry.Name != manifestName {
			if err := extract(entry, run.Path(entry.Name), m.Files[entry.Name]); err != nil {
				return run, fmt.Errorf("%s in it: %w", entry.Name, err)
			}
		}
	}
	return run, errors.Join(os.Chmod(run.Dir, 0o755), inspect(run))
}

// readManifest also checks the names and sizes, before any of it is unpacked. The zip reader fails a
// file that is longer than it says.
func readManifest(archive *zip.Reader) (m manifest, err error) {
	if len(archive.File) > mostFiles {
		return m, fmt.Errorf("it has over %d files", mostFiles)
	}
	var total uint64
	for _, entry := range archive.File {
		switch size := entry.UncompressedSize64; {
		case !isFileName(entry.Name) || !entry.Mode().IsRegular():
			return m, fmt.Errorf("%.200q is not a plain file within it", entry.Name)
		case size > mostBytes-total:
			return m, fmt.Errorf("it unpacks to over %d GB", mostBytes>>30)
		case size > mostPerFile && entry.Name != event.EventsFile:
			return m, fmt.Errorf("%s in it is over %d MB", entry.Name, mostPerFile>>20)
		default:
			total += size
		}
	}
	file, err := archive.Open(manifestName)
	if err != nil {
		return m, errors.New("it has no manifest, and so is no bundle")
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, mostManifest))
	switch err = errors.Join(err, json.Unmarshal(data, &m)); {
	case m.Version > version:
		return m, fmt.Errorf("it was %w", event.ErrNewer)
	case err != nil || !runID.MatchString(m.Run) || len(m.Files) != len(archive.File)-1:
		return m, errors.New("it is damaged: its manifest does not say what it holds")
	}
	return m, nil
}

func extract(entry *zip.File, path, digest string) error {
	from, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	sum, err := copySummed(to, from)
	if _, unwritten := errors.AsType[*os.PathError](err); !unwritten && (err != nil || sum != digest) {
		err = errors.New("it is damaged")
	}
	return errors.Join(err, to.Close())
}

func isFileName(name string) bool { return len(name) <= 200 && fileName.MatchString(name) }
