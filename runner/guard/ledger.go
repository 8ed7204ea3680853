package guard

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/base/gitignore"
	"github.com/assay/assay/runner/event"
)

// ledger is what is kept of one task, in a folder of its own.
type ledger struct {
	dir  string
	file *os.File
}

const (
	commitFile  = "committed"
	verdictFile = "verdict.json"
	logFile     = "log.jsonl"
	deedsFile   = "actions.jsonl"
)

// ledgerDir returns the folder that holds a task's commit, verdict, log and recorded actions. Removing
// it lets the task commit again.
func ledgerDir(configDir, task string) string {
	sum := sha256.Sum256([]byte(task))
	return filepath.Join(configDir, event.StateDir, "guard", fmt.Sprintf("%x", sum[:8]))
}

func openLedger(configDir, task string) (l *ledger, err error) {
	l = &ledger{dir: ledgerDir(configDir, task)}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return nil, err
	}
	if err := gitignore.All(filepath.Join(configDir, event.StateDir)); err != nil {
		return nil, err
	}
	l.file, err = l.appendTo(logFile)
	return l, err
}

func (l *ledger) appendTo(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(l.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (l *ledger) close() { _ = l.file.Close() }

// log is best done: a full disk stops the commit, and so the save.
func (l *ledger) log(e Entry) { _ = json.NewEncoder(l.file).Encode(e) }

func (l *ledger) committed() bool {
	_, err := os.Lstat(filepath.Join(l.dir, commitFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// commit succeeds once, whichever process asks. The file's being there is all that it says.
func (l *ledger) commit() error {
	file, err := os.OpenFile(filepath.Join(l.dir, commitFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	dir, err := os.Open(l.dir)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(dir.Sync(), dir.Close(), file.Close())
}

func (l *ledger) conclude(report Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(l.dir, verdictFile), data, 0o600)
}

// report returns the stored verdict, or otherwise if there is none that this version can read.
func (l *ledger) report(otherwise Report) (stored Report) {
	data, err := os.ReadFile(filepath.Join(l.dir, verdictFile))
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != event.Version {
		return otherwise
	}
	return stored
}
