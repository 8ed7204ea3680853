// Package watch tells when files change.
package watch

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watcher watches folders. It watches folders and not files because editors save
// by renaming a new file over the old.
type Watcher struct{ inner *fsnotify.Watcher }

// New returns a watcher with nothing to watch.
func New() (*Watcher, error) {
	inner, err := fsnotify.NewWatcher()
	return &Watcher{inner: inner}, err
}

// Add watches the folders, without those inside them, and reports whether any
// was new.
func (w *Watcher) Add(folders ...string) (added bool, err error) {
	watched := w.inner.WatchList()
	slices.Sort(watched)
	for _, folder := range folders {
		if _, have := slices.BinarySearch(watched, folder); have {
			continue
		}
		switch err := w.inner.Add(folder); {
		case err == nil:
			added = true
		case !errors.Is(err, os.ErrNotExist):
			return added, err
		}
	}
	return added, nil
}

// Next waits until a path that matters has changed and the burst is over. It
// returns false once the watcher is closed.
func (w *Watcher) Next(matters func(path string) bool) bool {
	const burst, longest = 80 * time.Millisecond, time.Second
	var quiet, overdue <-chan time.Time
	for {
		select {
		case e, open := <-w.inner.Events:
			if !open {
				return false
			}
			if !matters(e.Name) {
				continue
			}
		case _, open := <-w.inner.Errors: // events were lost, so anything may have changed
			if !open {
				return false
			}
		case <-quiet:
			return true
		case <-overdue:
			return true
		}
		if quiet = time.After(burst); overdue == nil {
			overdue = time.After(longest)
		}
	}
}

// Close stops the watcher.
func (w *Watcher) Close() error { return w.inner.Close() }
