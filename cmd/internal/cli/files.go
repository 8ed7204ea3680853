package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
)

// This file writes the files that flags name.

// startOf returns the first bytes of a plain file, or nil.
func startOf(path string) []byte {
	const enough = 64
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(file, enough))
	return start
}

// isZip reports whether a file begins as a bundle does.
func isZip(path string) bool { return bytes.HasPrefix(startOf(path), []byte("PK\x03\x04")) }

// resolved follows the links in a path, also those that lead to something that is not there yet.
func resolved(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, os.ErrNotExist) || path == filepath.Dir(path) {
			return cmp.Or(target, path)
		}
		dir := resolved(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		if target, err = os.Readlink(path); err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
	}
	return path
}

// isProjectFile reports whether a path is a case file, assay.yaml, or a baseline with its picture and history.
func isProjectFile(path string) bool {
	parts := strings.Split(filepath.ToSlash(path), "/")
	at := slices.Index(parts, golden.DirName)
	ofBaseline := func(part string) bool {
		return strings.HasSuffix(part, ".history") || strings.HasSuffix(part, ".snap")
	}
	return cases.IsCaseFile(path) || filepath.Base(path) == cases.ConfigName ||
		at >= 0 && slices.ContainsFunc(parts[at:], ofBaseline) || golden.IsBaseline(startOf(path)) ||
		bytes.HasPrefix(startOf(path), []byte("assay approval ")) ||
		strings.HasSuffix(path, ".png") && golden.IsBaseline(startOf(strings.TrimSuffix(path, ".png")+".snap"))
}

func writtenOver(given string) error {
	return usagef("%s would be written over; give the report a name of its own", given)
}

// placeFor returns where to write a file, and makes its folder.
func (a *app) placeFor(given string) (string, error) {
	path := a.path(given)
	if isProjectFile(path) || isProjectFile(resolved(path)) {
		return "", writtenOver(given)
	}
	return path, os.MkdirAll(filepath.Dir(path), 0o755)
}

func (a *app) createFile(given string, mode int) (*os.File, error) {
	path, err := a.placeFor(given)
	if err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
}

// clearFile makes sure that a file can be written, and leaves nothing under its name.
func (a *app) clearFile(given string) error {
	file, err := a.createFile(given, os.O_TRUNC)
	if err != nil {
		return err
	}
	defer removeIfEmpty(file.Name())
	return file.Close()
}

// removeIfEmpty leaves links and devices alone.
func removeIfEmpty(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		_ = os.Remove(path) // its folder may not allow that
	}
}

// writeFile writes a new file under another name first, so that it is never there in part.
func (a *app) writeFile(given string, mode int, write func(io.Writer) error) error {
	path, err := a.placeFor(given)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return writeTo(path, mode, write)
	}
	temporary := filepath.Join(filepath.Dir(path), ".assay-"+rand.Text())
	defer func() { _ = os.Remove(temporary) }() // it is there only after an error
	if err := writeTo(temporary, os.O_EXCL, write); err != nil {
		return &os.PathError{Op: "write", Path: given, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return os.Rename(temporary, path)
}

func writeTo(path string, mode int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return cmp.Or(write(buffered), buffered.Flush(), file.Close())
}
