package sandbox

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Scratch is a run's temporary folder. It makes attempts' folders ahead of need
// and removes them behind, so that neither is on a case's path. It is safe for
// concurrent use.
type Scratch struct {
	dir, token string
	fresh      chan folders
	used       chan string
	stop       chan struct{}
	background sync.WaitGroup
}

type folders struct {
	handle, work, home string
	err                error
}

// NewScratch makes a scratch folder. The paths in it all have the same length
// from run to run, so that one on a screen does not move what follows it.
func NewScratch() (*Scratch, error) {
	base, err := filepath.Abs(os.TempDir())
	if err == nil {
		base, err = filepath.EvalSymlinks(base)
	}
	if err != nil {
		return nil, err
	}
	var random [4]byte
	_, _ = rand.Read(random[:]) // never fails
	s := &Scratch{token: hex.EncodeToString(random[:]), fresh: make(chan folders), used: make(chan string, 64), stop: make(chan struct{})}
	s.dir = filepath.Join(base, "assay-"+s.token)
	if err := os.Mkdir(s.dir, 0o700); err != nil {
		return nil, err
	}
	s.background.Go(s.supply)
	s.background.Go(func() {
		for dir := range s.used {
			_ = Remove(dir) // Close tries again, and reports
		}
	})
	return s, nil
}

// Dir returns the folder's path.
func (s *Scratch) Dir() string { return s.dir }

// Bin is where a project's build puts its programs.
func (s *Scratch) Bin() string { return filepath.Join(s.dir, "bin") }

func (s *Scratch) supply() {
	for n := 1; ; n++ {
		serial := fmt.Sprintf("%06d", n)
		f := folders{handle: "h" + s.token + serial, work: filepath.Join(s.dir, "work"+serial), home: filepath.Join(s.dir, "home"+serial)}
		if f.err = os.Mkdir(f.work, 0o755); f.err == nil {
			f.err = os.Mkdir(f.home, 0o700)
		}
		select {
		case s.fresh <- f:
		case <-s.stop:
			return
		}
	}
}

// Close removes the folder. Every sandbox must have been released.
func (s *Scratch) Close() error {
	close(s.stop)
	close(s.used)
	s.background.Wait()
	return Remove(s.dir)
}

// Remove removes a folder, also where a program made parts of it read-only.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the next removal reports what this could not mend
		}
		return nil
	})
	return os.RemoveAll(dir)
}
