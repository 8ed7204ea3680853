package golden

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// folder is an open, locked folder. No path or link can lead out of it.
type folder struct {
	root *os.Root
	// lock is the folder itself. Locking that leaves no file for git to see, and
	// ends when the process does, however it ends.
	lock *os.File
}

// openFolder waits for the folder's lock, which readers share. For a writer it
// makes the folder if need be.
func openFolder(dir string, write bool) (*folder, error) {
	how := unix.LOCK_SH
	if write {
		how = unix.LOCK_EX
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{root: root}
	if f.lock, err = root.Open("."); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(f.lock.Fd()), how)
	}
	if err != nil && write { // where nobody can lock, nobody can be writing
		f.close()
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return f, nil
}

func (f *folder) close() {
	_ = f.lock.Close() // nothing was written through either
	_ = f.root.Close()
}

func (f *folder) path(name string) string { return filepath.Join(f.root.Name(), name) }

// read returns a file's contents, which must be of a sensible size.
func (f *folder) read(name string) ([]byte, error) {
	const largest = 64 << 20
	file, err := f.root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, largest))
}

// list returns the names in a folder, of which one that is missing has none.
func (f *folder) list(name string) ([]string, error) {
	dir, err := f.root.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Readdirnames(-1)
}

// write replaces a file in one step, by way of a temporary one. With durable it
// also survives a power cut.
func (f *folder) write(name, temporary string, data []byte, durable bool) error {
	if err := f.root.Remove(temporary); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := f.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = f.root.Rename(temporary, name)
	}
	if err != nil {
		_ = f.root.Remove(temporary) // the first error is the one to tell
		return err
	}
	if !durable {
		return nil
	}
	dir, err := f.root.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
