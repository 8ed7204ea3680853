package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

const memoryFile = event.StateDir + "/gate.json"

// memory is what the gate keeps between calls. Losing it costs no more than a longer check.
type memory struct {
	Version int `json:"version"`
	// Base is where the change that has yet to get through begins. Dirty lists, from the root, the files
	// that were not as Base has them when the gate opened, so that Base's versions are not taken as verified.
	Base  string   `json:"base,omitempty"`
	Dirty []string `json:"dirty,omitempty"`
	// Blocks counts how often in a row an agent's Session has been sent back.
	Session string `json:"session,omitempty"`
	Blocks  int    `json:"blocks,omitempty"`
	// Told has the doubts that an agent has been sent back with.
	Told []string `json:"told,omitempty"`
}

func recall(root string) (m memory) {
	if data, err := os.ReadFile(filepath.Join(root, memoryFile)); err != nil || json.Unmarshal(data, &m) != nil || m.Version != 1 {
		return memory{Version: 1}
	}
	return m
}

// advance moves the base up to HEAD once all that came before has got through, and anything
// doubtful in it has been told.
func (m *memory) advance(ctx context.Context, root string, f Finding, told bool) {
	if m.Base = cmp.Or(m.Base, f.Base); f.Verdict != event.Pass {
		return
	}
	repo, err := change.Open(ctx, root)
	if told || len(f.Doubts) == 0 {
		m.Base = head(ctx, root)
	}
	dirty, dirtyErr := repo.Differing(ctx, m.Base)
	if m.Dirty = nil; err != nil || dirtyErr != nil {
		m.Base = ""
	}
	for _, file := range dirty {
		rel, _ := filepath.Rel(root, file) // both are absolute
		m.Dirty = append(m.Dirty, rel)
	}
}

// changes lists the files that may differ from when the gate last opened, on whatever branch that was.
func (m memory) changes(ctx context.Context, repo change.Repo, root string) (files []string, known bool) {
	if m.Base == "" {
		return nil, false
	}
	files, err := repo.Differing(ctx, m.Base)
	for _, rel := range m.Dirty {
		files = append(files, filepath.Join(root, rel))
	}
	return files, err == nil
}

func head(ctx context.Context, root string) string { return change.Repo{Top: root}.Fork(ctx, "HEAD") }

func (m memory) store(root string) error {
	data, err := json.Marshal(m)
	if _, stateErr := runs.MakeState(root); err != nil || stateErr != nil {
		return errors.Join(err, stateErr)
	}
	return replaceFile(filepath.Join(root, memoryFile), data, 0o644)
}

// replaceFile writes a file in one step.
func replaceFile(path string, data []byte, mode os.FileMode) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".assay-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }() // it is gone if all went well
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
