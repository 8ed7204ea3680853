package cases

import (
	"strings"
	"time"
)

// SourceKind is where an oracle reads.
type SourceKind string

// The kinds, as their keys are spelt.
const (
	FileSource    SourceKind = "file"
	LogSource     SourceKind = "log"
	ServiceSource SourceKind = "service"
	CommandSource SourceKind = "command"
	HTTPSource    SourceKind = "http"
	SQLSource     SourceKind = "sql"
	RequestSource SourceKind = "request"
)

// Oracle is a check on evidence that does not come from the driver. It is also a step's action.
type Oracle struct {
	Name string
	Pos  Pos
	// Summary is its source on one line, with secrets left unfilled.
	Summary string
	Source  Source
	// JSON is a path that picks values out of the source, or is empty.
	JSON Text

	Match  Match
	Count  *int
	Exists *bool
	// Has are records of which each must be there.
	Has []Record
	// Changes is nil unless the oracle compares before and after.
	Changes *Changes
	// Since is the step before which the source is first read, or 0 for before the trigger.
	Since int

	Hold, Timeout time.Duration

	since *node
}

func (Oracle) action() {}

// Source is what an oracle reads. Its Kind says which fields are set.
type Source struct {
	Kind SourceKind
	// Place is a file's, a folder's or a log's path, a service's name, an address, or the one table
	// of a whole database that counts and text are about.
	Place   Text
	Command Command
	Headers []Variable
	// Status is the one that an HTTP answer must have, or 0 for any from 200 to 299.
	Status int
	// SQLite is a path, and Postgres a connection string. With no Query, every table is read.
	SQLite, Postgres, Query Text
	Request                 Request
}

// Record is values that a record must have. A nested value's name has dots in it.
type Record []Variable

// Null is the value in a Record that is null, and not the text "null".
const Null = "\x00null"

// TableField names, in a record of a whole database, the table that it is in.
const TableField = "_table"

// Changes are all the ways in which the records after may differ from those before.
type Changes struct {
	Added, Removed []Record
	Changed        []Edit
	// Key lists the fields that say which record is which.
	Key []string
	// Ignore lists tables, fields, fields as TABLE.FIELD, and paths in a folder.
	Ignore []string
}

// Edit is a change to one record, in no other field than those of To.
type Edit struct{ Where, To Record }

// Control is the case again with something broken, which must fail.
type Control struct {
	Name string
	Pos  Pos
	Case *Case
	// Step is where it must fail. With 0 that is an oracle: the one numbered Oracle, or any.
	Step, Oracle int
	// FailsAt is that place as it was written.
	FailsAt string
}

// Fidelity is how much of the real system a case runs against, from L0 to L5.
type Fidelity string

var fidelities = []Fidelity{"L0", "L1", "L2", "L3", "L4", "L5"}

// Meaning names the level in a word or two.
func (f Fidelity) Meaning() string {
	return map[Fidelity]string{
		"L0": "preflight", "L1": "hermetic", "L2": "simulated boundary", "L3": "real dependency", "L4": "sandbox system", "L5": "real boundary",
	}[f]
}

// Bind returns a query with a placeholder for each filled value, and those values. placeholder is
// given their count so far.
func (t Text) Bind(values Values, placeholder func(n int) string) (query string, args []string, err error) {
	var b strings.Builder
	for _, p := range t.parts {
		value, err := p.value(values)
		if err != nil {
			return "", nil, err
		}
		if p.kind != written {
			args, value = append(args, value), placeholder(len(args)+1)
		}
		b.WriteString(value)
	}
	return b.String(), args, nil
}

// FillQuoted is Fill with each filled value passed through quote.
func (t Text) FillQuoted(values Values, quote func(string) string) (string, error) {
	return t.fill(values, quote)
}

// Literal returns a Text that is just these characters.
func Literal(text string) Text { return Text{parts: []part{{written, text}}} }
