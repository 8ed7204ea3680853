// Package history indexes a project's attempts in SQLite. The index holds nothing that
// the runs do not, so it is rebuilt whenever it cannot be read.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
	_ "modernc.org/sqlite" // the driver

	"github.com/assay/assay/runner/event"
)

// File is where a project keeps its index, from its root.
const File = event.StateDir + "/history.db"

const schemaVersion = 1

// An attempt is ordinary if it says something of how the case behaves when left alone.
// Tallies sums the ordinary attempts up by what must be equal for two to be comparable.
const schema = `
CREATE TABLE runs (id TEXT PRIMARY KEY, revision TEXT, code TEXT, started INTEGER, size INTEGER, finished INTEGER) WITHOUT ROWID;
CREATE TABLE attempts (
	case_id TEXT, run TEXT, at INTEGER, number INTEGER, hash TEXT, code TEXT, revision TEXT, adapter TEXT, verdict TEXT, reason TEXT,
	signature TEXT, duration_ms INTEGER, started INTEGER, disturbance TEXT, ordinary INTEGER,
	PRIMARY KEY (case_id, run, at)) WITHOUT ROWID;
CREATE INDEX attempts_by_run ON attempts (run);
CREATE TABLE results (
	case_id TEXT, stress INTEGER, run TEXT, at INTEGER, verdict TEXT, reason TEXT, counted INTEGER, cause TEXT,
	PRIMARY KEY (case_id, stress, run)) WITHOUT ROWID;
CREATE INDEX results_by_run ON results (run);
CREATE TABLE tallies (
	case_id TEXT, hash TEXT, code TEXT, adapter TEXT, pass INTEGER, fail INTEGER, unobserved INTEGER, blocked INTEGER, last_failure INTEGER,
	mixed INTEGER GENERATED ALWAYS AS ((pass > 0) + (fail > 0) + (unobserved > 0) + (blocked > 0) > 1) STORED,
	PRIMARY KEY (case_id, hash, code, adapter)) WITHOUT ROWID;
CREATE INDEX mixed_tallies ON tallies (case_id) WHERE mixed;
PRAGMA user_version = 1;
`

// Index is an open index that is up to date with the runs.
type Index struct {
	ctx  context.Context
	db   *sql.DB
	root string
}

// Use brings the index of the project at root up to date, and passes it to read, which
// may be nil and may be called again after a rebuild. Processes take turns. Where the
// index cannot be stored it is made in memory.
func Use(ctx context.Context, root string, read func(*Index) error) error {
	path := filepath.Join(root, File)
	lock, err := os.Open(filepath.Dir(path))
	if err != nil || unix.Access(lock.Name(), unix.W_OK) != nil {
		if err == nil {
			_ = lock.Close()
		}
		return use(ctx, root, ":memory:", read)
	}
	defer func() { _ = lock.Close() }()
	for errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX), unix.EINTR) {
		continue // where there are no such locks, SQLite's own must do
	}
	source := (&url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)&_pragma=synchronous(off)&_txlock=immediate"}).String()
	if err = use(ctx, root, source, read); err == nil || errors.Is(err, event.ErrNewer) || ctx.Err() != nil {
		return err
	}
	for _, suffix := range []string{"", "-journal", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return use(ctx, root, ":memory:", read)
		}
	}
	if err = use(ctx, root, source, read); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func use(ctx context.Context, root, source string, read func(*Index) error) (err error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)
	var version int
	switch err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); {
	case err != nil:
	case version > schemaVersion:
		err = fmt.Errorf("%s was %w", File, event.ErrNewer)
	case version < schemaVersion:
		_, err = db.ExecContext(ctx, "BEGIN;"+schema+"COMMIT;")
	}
	x := &Index{ctx: ctx, db: db, root: root}
	if err == nil {
		err = x.sync()
	}
	if err == nil && read != nil {
		err = read(x)
	}
	return err
}

// each runs a query, and calls row after scanning each result into the destinations.
func (x *Index) each(query string, args, into []any, row func()) error {
	rows, err := x.db.QueryContext(x.ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}
