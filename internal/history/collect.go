package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// Limits say which runs to keep.
type Limits struct {
	Bytes int64
	Age   time.Duration
	// DryRun only says what would go.
	DryRun bool
}

// Collected is what Collect did. Its sizes are in bytes.
type Collected struct {
	Removed int   `json:"removed"`
	Freed   int64 `json:"freed"`
	Kept    int   `json:"kept"`
	Size    int64 `json:"size"`
	// Pinned counts the runs that are past a limit, but hold a waiting candidate or are
	// still going.
	Pinned int `json:"pinned"`
}

// Collect removes the runs that are too old, and then the oldest until the rest fit. Their
// attempts leave the history.
func Collect(ctx context.Context, root string, limits Limits) (Collected, error) {
	var c Collected
	all, err := runs.List(root)
	if err != nil {
		return c, err
	}
	if !limits.DryRun {
		_ = os.RemoveAll(filepath.Join(root, event.ViewsDir)) // they are only copies
	}
	// Runs that end between here and the queue being read would otherwise be missed by both.
	pinned := map[string]bool{}
	for _, run := range all {
		pinned[run.ID] = going(run)
	}
	waiting, err := golden.Queue{Root: root}.List()
	if err != nil {
		return c, err
	}
	for _, candidate := range waiting {
		pinned[candidate.Run] = true
	}
	sizes, changed := make([]int64, len(all)), make([]time.Time, len(all))
	for i, run := range all {
		sizes[i], changed[i] = measure(run.Dir)
		c.Size += sizes[i]
	}
	for i, run := range slices.Backward(all) {
		switch past := c.Size > limits.Bytes || time.Since(changed[i]) > limits.Age; {
		case past && !pinned[run.ID]:
			if !limits.DryRun {
				err = errors.Join(err, os.RemoveAll(run.Dir))
			}
			c.Removed, c.Freed, c.Size = c.Removed+1, c.Freed+sizes[i], c.Size-sizes[i]
			continue
		case past:
			c.Pinned++
		}
		c.Kept++
	}
	if limits.DryRun || c.Removed == 0 {
		return c, err
	}
	return c, errors.Join(err, Use(ctx, root, func(x *Index) error {
		_, err := x.db.ExecContext(ctx, "VACUUM")
		return err
	}))
}

// going reports whether a run's writer still holds its lock, or may be about to take it.
func going(run runs.Run) bool {
	file, err := os.Open(run.Path(event.EventsFile))
	if err != nil {
		_, changed := measure(run.Dir)
		return time.Since(changed) < time.Minute
	}
	defer func() { _ = file.Close() }()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// measure returns the room that a folder takes, in whole blocks, and when it last changed.
func measure(dir string) (size int64, changed time.Time) {
	const block = 4096
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // what cannot be read cannot be counted
		}
		if info, err := entry.Info(); err == nil {
			if size += (info.Size() + block - 1) / block * block; info.ModTime().After(changed) {
				changed = info.ModTime()
			}
		}
		return nil
	})
	return size, changed
}
