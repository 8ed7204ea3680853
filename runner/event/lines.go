package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

const linePrefix = `{"type":"`

// AppendLine appends an event as one line of JSON, which starts with its type.
func AppendLine(dst []byte, e Event) ([]byte, error) {
	fields, err := json.Marshal(e)
	if err != nil {
		return dst, err
	}
	dst = append(append(append(dst, linePrefix...), e.Type()...), `",`...)
	return append(append(dst, fields[1:]...), '\n'), nil
}

// LineType returns the type of the event on a line without decoding it, or ""
// if the line holds none.
func LineType(line []byte) string {
	rest, ok := bytes.CutPrefix(line, []byte(linePrefix))
	name, _, closed := bytes.Cut(rest, []byte{'"'})
	if !ok || !closed {
		return ""
	}
	return string(name)
}

// ErrNewer is wrapped by the error for a stream that a later assay wrote.
var ErrNewer = errors.New("written by a newer assay; upgrade to read it")

// ParseLine reads what AppendLine wrote. For a type that it does not know it
// returns nil and no error, so that a version can gain events.
func ParseLine(line []byte) (Event, error) {
	switch LineType(line) {
	case "":
		return nil, errors.New("not an event")
	case RunStarted{}.Type():
		var header struct{ Version int }
		if json.Unmarshal(line, &header) == nil && header.Version > Version {
			return nil, fmt.Errorf("format %d was %w", header.Version, ErrNewer)
		}
		return parseAs[RunStarted](line)
	case BuildStarted{}.Type():
		return parseAs[BuildStarted](line)
	case Notice{}.Type():
		return parseAs[Notice](line)
	case AttemptStarted{}.Type():
		return parseAs[AttemptStarted](line)
	case StepStarted{}.Type():
		return parseAs[StepStarted](line)
	case StepFinished{}.Type():
		return parseAs[StepFinished](line)
	case Moved{}.Type():
		return parseAs[Moved](line)
	case Activity{}.Type():
		return parseAs[Activity](line)
	case Calls{}.Type():
		return parseAs[Calls](line)
	case Operation{}.Type():
		return parseAs[Operation](line)
	case Held{}.Type():
		return parseAs[Held](line)
	case Screen{}.Type():
		return parseAs[Screen](line)
	case AttemptFinished{}.Type():
		return parseAs[AttemptFinished](line)
	case CaseFinished{}.Type():
		return parseAs[CaseFinished](line)
	case RunFinished{}.Type():
		return parseAs[RunFinished](line)
	}
	return nil, nil
}

func parseAs[T Event](line []byte) (Event, error) {
	var e T
	if err := json.Unmarshal(line, &e); err != nil {
		return nil, err
	}
	return e, nil
}

// Where a project keeps its runs, from its root.
const (
	// StateDir holds all that assay writes for itself. It ignores itself in git.
	StateDir = ".assay"
	// RunsDir has a folder for each run, named by its id.
	RunsDir = StateDir + "/runs"
	// ViewsDir has pictures that were written out for a viewer. gc empties it.
	ViewsDir = StateDir + "/views"
	// EventsFile, in a run's folder, has one event on each line.
	EventsFile = "events.jsonl"
)
