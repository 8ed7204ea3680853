// Package cases is assay's case format: its types, and the loading, checking
// and selection of case files.
//
// A loaded [Case] is complete. Defaults are merged, flows are expanded, and a
// matrix has become one case for each combination. Only values that exist once
// an attempt runs are left to fill in; see [Text].
package cases

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col) }

// Status is where a case stands in its life.
type Status string

// The statuses.
const (
	Live    Status = "live"
	Draft   Status = "draft"
	Flaky   Status = "flaky"
	Blocked Status = "blocked"
	// KnownBug is a case that is expected to fail.
	KnownBug Status = "known-bug"
)

// Case is one thing to verify. It is not changed after loading.
type Case struct {
	// ID is unique in a project. For a matrix it ends in the combination, as
	// in "notes/save[size=80x24]".
	ID string
	// Name is the ID without the combination.
	Name   string
	Matrix []Setting
	// SharedFiles are those from which it has a folder's defaults.
	SharedFiles []string
	Pos         Pos
	// Hash changes when what the case does changes, through its defaults and
	// flows too. Its layout, labels and status are not part of it.
	Hash string

	Scenario string
	Priority string
	Status   Status
	// Quarantine is nil unless the status is Flaky, and may be so then.
	Quarantine *Quarantine
	// Admitted is nil unless it was made live by [Admit].
	Admitted    *Admission
	Tags        []string
	Covers      []string
	Constraints []string
	// Fidelity is empty unless it is stated. GaveUp is the evidence that the case goes without.
	Fidelity Fidelity
	GaveUp   []string
	Requires Requires
	// Needs is the evidence that it asks for, besides what its steps call for, and Observe
	// the observers that it adds.
	Needs, Observe []string
	// WritesForReal says that it changes an app which outlives it.
	WritesForReal bool
	// Escalate tries the next plane after a fail or an unobserved.
	Escalate bool
	// Replay, if set, disturbs each of its ordinary attempts. It is spelt as a diagnosis spells it.
	Replay string
	// Proxied says that it uses a proxy_port or a request oracle, and so the proxy observer.
	Proxied bool
	// Timeout is the deadline of each step that has none of its own.
	Timeout time.Duration

	// Masks apply to every snapshot, and to settling.
	Masks []Mask

	// Params are those of its parameters that are plain text, and that it uses.
	Params []Setting
	// Model, Budget, Vocabulary and Tools are for its act and judge steps.
	Model      Model
	Budget     Budget
	Vocabulary []Setting
	Tools      []Tool

	Sandbox  Sandbox
	Secrets  []string
	Setup    []Task
	Services []Service
	Trigger  Trigger
	Steps    []Step
	Oracles  []Oracle
	Controls []Control
	Cleanup  []Task
	// Checks has each of its checks and controls on a line, in full, to tell whether one has changed.
	Checks []string
}

// Counts reports whether the case's verdict is part of a run's now, on a machine that can run it.
func (c *Case) Counts() bool { return c.Status != Draft && !c.Quarantined(time.Now()) }

// Dir is the folder of the case's file.
func (c *Case) Dir() string { return filepath.Dir(c.Pos.File) }

// Snapshots lists the case's snapshots, of screens and of streams.
func (c *Case) Snapshots() []Snapshot {
	var all []Snapshot
	for _, step := range c.Steps {
		switch action := step.Action.(type) {
		case Snapshot:
			all = append(all, action)
		case Run:
			for _, s := range []*Snapshot{action.Stdout.Snapshot, action.Stderr.Snapshot} {
				if s != nil {
					all = append(all, *s)
				}
			}
		}
	}
	return all
}

// AllOracles lists the oracles among the steps, and then the case's own.
func (c *Case) AllOracles() []Oracle {
	var all []Oracle
	for _, step := range c.Steps {
		if o, ok := step.Action.(Oracle); ok {
			all = append(all, o)
		}
	}
	return append(all, c.Oracles...)
}

// Setting is a name with its text, such as a matrix value or a parameter.
type Setting struct{ Name, Value string }

func matrixSuffix(settings []Setting) string {
	if len(settings) == 0 {
		return ""
	}
	words := make([]string, len(settings))
	for i, s := range settings {
		words[i] = s.Name + "=" + s.Value
	}
	return "[" + strings.Join(words, ",") + "]"
}

// Requires is what a machine must have for a case to count on it.
type Requires struct {
	// OS and Arch are lists of which any will do, in Go's spelling.
	OS, Arch []string
	Programs []string
	// Env names variables that must be set.
	Env []string
}

// Sandbox is the folder and environment that an attempt starts with.
type Sandbox struct {
	// Fixtures is a folder to copy, before Files are written.
	Fixtures string
	Files    []File
	PassEnv  []string
	Env      []Variable
}

// Passes reports whether pass_env lets a variable through.
func (s Sandbox) Passes(name string) bool {
	return slices.ContainsFunc(s.PassEnv, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

// Variable is an environment variable.
type Variable struct {
	Name  string
	Value Text
	// Unset takes a variable out of the environment.
	Unset bool
}

// File is a file to lay down.
type File struct {
	// Path is relative to the working folder, or to HOME if InHome is set.
	Path       string
	InHome     bool
	Content    Text
	Executable bool
}

// Task is a setup, cleanup or build command.
type Task struct {
	Command Command
	// Timeout is zero unless the task has its own.
	Timeout time.Duration
}

// Service is a program that runs in the background for a whole attempt.
type Service struct {
	Name    string
	Command Command
	Env     []Variable
	Ready   Readiness
	Timeout time.Duration
}

// Readiness says when a service can be used. With nothing set, that is when its
// port accepts a connection.
type Readiness struct {
	Port    bool
	Output  Text
	HTTP    Text
	Command *Command
}

// Size is a terminal's columns and rows.
type Size struct{ Cols, Rows int }

// Trigger starts the target.
type Trigger struct {
	// Run is nil for a case that starts no program of its own.
	Run  *Command
	Size Size
	// Adapter and Emulator are empty for the default.
	Adapter    string
	AdapterPos Pos
	Emulator   string
	// Light is theme: light, and Clusters is widths: clusters. Rewrap is nil unless it is given.
	Light, Clusters bool
	Rewrap          *bool
	// Confined keeps the programs on the case's terminals from acting outside the attempt.
	Confined bool
	// Cwd, if set, replaces the fresh working folder. Relative, it starts from
	// CwdBase.
	Cwd     Text
	CwdBase string
	Settle  time.Duration
	// Horizon is 0 where the case leaves it to the default.
	Horizon time.Duration
	Stop    []Step
	Grace   time.Duration
	// TimeZone is empty unless the case or its defaults name one.
	TimeZone string

	Subject Subject
	Page    Page
	Session Session
}

// Subject is the kind of thing that a trigger's target is.
type Subject string

// The subjects. A case with no target has AProgram.
const (
	AProgram Subject = ""
	APage    Subject = "page"
	AWindow  Subject = "window"
	AMachine Subject = "machine"
	ADevice  Subject = "device"
)

// HasSurface reports whether the target shows elements or pixels, and is no program on a terminal.
func (t Trigger) HasSurface() bool { return t.Subject != AProgram }
