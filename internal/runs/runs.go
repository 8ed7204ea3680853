// Package runs reads the runs that a project has stored.
package runs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/gitignore"
	"github.com/assay/assay/runner/event"
)

// Run is a stored run.
type Run struct {
	ID  string
	Dir string
}

// At returns the run with an id, in the project at root.
func At(root, id string) Run { return Run{ID: id, Dir: filepath.Join(root, event.RunsDir, id)} }

// MakeState makes the folder for a project's runs, and returns the one above it, which git ignores.
func MakeState(root string) (string, error) {
	state := filepath.Join(root, event.StateDir)
	if err := os.MkdirAll(filepath.Join(root, event.RunsDir), 0o755); err != nil {
		return "", err
	}
	return state, gitignore.All(state)
}

// Short returns the end of a run's id, which is enough to name it.
func Short(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }

// List returns the runs of the project at root, the newest first.
func List(root string) ([]Run, error) {
	dir := filepath.Join(root, event.RunsDir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Run
	for _, entry := range slices.Backward(entries) {
		if entry.IsDir() {
			all = append(all, At(root, entry.Name()))
		}
	}
	return all, nil
}

// ErrNotFound is wrapped by the error for a name that no run has.
var ErrNotFound = errors.New("no such run")

// Find returns the newest run with a whole or short id, or with "last" the newest
// of all.
func Find(root, name string) (Run, error) {
	all, err := List(root)
	if err != nil {
		return Run{}, err
	}
	if len(all) == 0 {
		return Run{}, errors.New("no runs are stored in this project yet; start one with: assay run")
	}
	if i := slices.IndexFunc(all, func(r Run) bool { return name == "last" || r.ID == name || Short(r.ID) == name }); i >= 0 {
		return all[i], nil
	}
	return Run{}, fmt.Errorf("%w: %q; the last one is %s", ErrNotFound, name, Short(all[0].ID))
}

// Path returns where a file that an event names is.
func (r Run) Path(name string) string { return filepath.Join(r.Dir, filepath.Base(name)) }

// Replay passes the run's events to handle: those of the given types, or all if
// none is given. A last line that a crash cut short is left out.
func (r Run) Replay(handle func(event.Event), types ...event.Event) error {
	return r.Scan(func(e event.Event, _ int64) { handle(e) }, 0, nil, types...)
}

// Scan is Replay from an offset in the file, for as long as more returns true if it is
// given. It also passes each event's offset.
func (r Run) Scan(handle func(e event.Event, offset int64), from int64, more func() bool, types ...event.Event) error {
	path := r.Path(event.EventsFile)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, from, math.MaxInt64-from), 16<<10)
	for next := from; more == nil || more(); {
		line, err := readLine(lines)
		offset := next
		next += int64(len(line))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		kind := event.LineType(line)
		wanted := len(types) == 0 || slices.ContainsFunc(types, func(e event.Event) bool { return e.Type() == kind })
		if !wanted && offset > 0 && kind != "" { // the first line has the version
			continue
		}
		e, err := event.ParseLine(line)
		if err != nil {
			return fmt.Errorf("%s, at byte %d: %w", path, offset, err)
		}
		if e != nil && wanted {
			handle(e, offset)
		}
	}
	return nil
}

// readLine returns a line that is valid until the next call.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = slices.Clone(line)
		var rest []byte
		rest, err = r.ReadBytes('\n')
		line = append(line, rest...)
	}
	return line, err
}

// Code returns the digest of the files that the run was of, or "" if that is not known.
func (r Run) Code() string { return r.start().Code }

// Revision returns the commit that the run was of, or "" if that is not known.
func (r Run) Revision() string { return r.start().Revision }

func (r Run) start() (started event.RunStarted) {
	read := false
	_ = r.Scan(func(e event.Event, _ int64) { // of a run that cannot be read, nothing is known
		started, _ = e.(event.RunStarted)
		read = true
	}, 0, func() bool { return !read })
	return started
}

// Report reads the run's verdicts.
func (r Run) Report() (event.Report, error) {
	var tally event.Tally
	err := r.Replay(tally.Add, event.RunStarted{}, event.Notice{}, event.CaseFinished{}, event.RunFinished{})
	report := tally.Report()
	if err == nil && report.Run == "" {
		err = fmt.Errorf("the run %s ended before it stored anything", Short(r.ID))
	}
	return report, err
}
