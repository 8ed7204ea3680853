// Package watch tells when files change.
package watch

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watcher watches folders. It watches folders and not files because editors save
// by renaming a new file over the old.
type Watcher struct {
	inner *fsnotify.Watcher

	adding sync.Mutex
	// folders has what each path was when it was added.
	folders map[string]os.FileInfo
}

// New returns a watcher with nothing to watch.
func New() (*Watcher, error) {
	inner, err := fsnotify.NewWatcher()
	return &Watcher{inner: inner, folders: map[string]os.FileInfo{}}, err
}

// Add watches the folders, without those inside them, and reports whether any
// was new.
func (w *Watcher) Add(folders ...string) (added bool, err error) {
	w.adding.Lock()
	defer w.adding.Unlock()
	// A watch goes with a folder that moves, and would keep it from being watched under its new name.
	for path, was := range w.folders {
		if now, err := os.Stat(path); err != nil || !os.SameFile(was, now) {
			_ = w.inner.Remove(path) // it may have ended by itself
			delete(w.folders, path)
		}
	}
	watched := slices.Sorted(slices.Values(w.inner.WatchList()))
	for _, folder := range folders {
		if _, have := slices.BinarySearch(watched, folder); have {
			continue
		}
		info, err := os.Stat(folder)
		if err == nil {
			w.folders[folder], err = info, w.inner.Add(folder)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return false, err
		}
	}
	return slices.ContainsFunc(w.inner.WatchList(), func(folder string) bool {
		_, had := slices.BinarySearch(watched, folder)
		return !had
	}), nil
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
