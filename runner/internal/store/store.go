// Package store writes a run's evidence under .assay/runs. It only ever creates
// files and appends to them.
package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/gitignore"
	"github.com/assay/assay/runner/event"
)

// NewID returns a name for a run that sorts by time and ends in a short random
// part, by which people refer to it.
func NewID(now time.Time) string {
	var random [2]byte
	_, _ = rand.Read(random[:]) // never fails
	return fmt.Sprintf("%s-%x", strings.Replace(now.UTC().Format("20060102-150405.000"), ".", "", 1), random)
}

// Run is one run's folder. Append and Flush belong to one goroutine; the rest is
// safe for concurrent use. A nil Run stores nothing.
type Run struct {
	dir    string
	file   *os.File
	events *bufio.Writer
	line   []byte

	mu  sync.Mutex
	err error
}

// Create makes the folder for a new run of the project at root.
func Create(root, id string) (*Run, error) {
	dir := filepath.Join(root, event.RunsDir, id)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	if err := gitignore.All(filepath.Join(root, event.StateDir)); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := create(filepath.Join(dir, event.EventsFile))
	if err != nil {
		return nil, err
	}
	// The lock says that the run is still going. Where there are no locks, gc goes by its age.
	_ = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	return &Run{dir: dir, file: file, events: bufio.NewWriterSize(file, 64<<10)}, nil
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o644)
}

func writeNew(path string, data []byte) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// note keeps the first error.
func (r *Run) note(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
}

// Err returns the first thing that could not be stored.
func (r *Run) Err() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// Append adds an event to the log.
func (r *Run) Append(e event.Event) {
	if r == nil {
		return
	}
	var err error
	if r.line, err = event.AppendLine(r.line[:0], e); err == nil {
		_, err = r.events.Write(r.line)
	}
	r.note(err)
}

// Flush writes out the events so far.
func (r *Run) Flush() {
	if r != nil {
		r.note(r.events.Flush())
	}
}

// Close closes the log.
func (r *Run) Close() {
	if r != nil {
		r.Flush()
		r.note(r.file.Close())
	}
}

// Put stores a file, and returns its name or "" if it could not.
func (r *Run) Put(name string, data []byte) string {
	if r == nil {
		return ""
	}
	if err := writeNew(filepath.Join(r.dir, name), data); err != nil {
		r.note(err)
		return ""
	}
	return name
}
