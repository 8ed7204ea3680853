package cases

import (
	"reflect"
	"slices"
	"time"
)

// MainTerminal is the name of the trigger's terminal.
const MainTerminal = "main"

// Step is one action or check.
type Step struct {
	// Kind is the step's key in the file, such as "expect".
	Kind   string
	Action Action
	Name   string
	// Summary is the step on one line, with secrets left unfilled.
	Summary string
	// Timeout is zero unless the step has its own.
	Timeout time.Duration
	Pos     Pos
	// Via lists the use steps that led here, innermost first.
	Via []Pos
	// OnPage says that it acts on a page, a window, a machine or a device, and not on a terminal.
	OnPage bool
	// Optional says that it stands under an if, and so may be passed over.
	Optional bool
}

// Action is what a step does: one of the types in this package that has such a key.
type Action interface{ action() }

// stepKinds lists every step, in the order of the reference. Each is described in a file named step_*.go.
var stepKinds = slices.Concat(
	[]stepKind{expectStep, snapshotStep}, keyboardSteps, pointerSteps, pageSteps, terminalSteps,
	commandSteps, []stepKind{oracleStep}, modelSteps, []stepKind{ifStep},
)

// stepKind describes one step. The reader, the reference, the schema and the runner all go by it.
type stepKind struct {
	Key
	role stepRole
	// quoted puts a text value in quotes in the step's summary.
	quoted bool
	reader actionReader
	// maps are the maps that the step brings to the reference. The first is the step's own value.
	maps []Section
}

// stepRole is the part that a step plays in a case.
type stepRole int

const (
	// noRole is that of a step which this version does not know.
	noRole stepRole = iota
	// givesInput acts on the current target.
	givesInput
	// checksTarget checks the current target.
	checksTarget
	// checksElsewhere checks evidence that comes from no target.
	checksElsewhere
	// changesTarget makes another target the current one.
	changesTarget
	// modelActs lets a model give input to the current target.
	modelActs
	// modelJudges shows the current target to a model.
	modelJudges
	// branches looks at the current target, to choose which steps come next.
	branches
)

// actionReader reads the value of a step.
type actionReader struct {
	makes reflect.Type
	read  func(*decoder, *node) Action
}

func reads[A Action](read func(*decoder, *node) A) actionReader {
	return actionReader{reflect.TypeFor[A](), func(d *decoder, n *node) Action { return read(d, n) }}
}

// kind finds a step's description by its action. A step from a stored run has only its Kind.
func (s Step) kind() stepKind {
	for _, k := range stepKinds {
		if k.reader.makes == reflect.TypeOf(s.Action) || s.Action == nil && k.Name == s.Kind {
			return k
		}
	}
	return stepKind{}
}

func (s Step) hasRole(roles ...stepRole) bool { return slices.Contains(roles, s.kind().role) }

// IsInput reports whether the step gives its target input, or lets a model do so.
func (s Step) IsInput() bool { return s.hasRole(givesInput, modelActs) }

// IsCheck reports whether the step can be evidence for a pass. A model's word is not, and nor is a step that may
// be passed over.
func (s Step) IsCheck() bool { return !s.Optional && s.hasRole(checksTarget, checksElsewhere) }

// UsesTarget reports whether the step is about a terminal or a page. A run step and an oracle are not.
func (s Step) UsesTarget() bool { return !s.hasRole(checksElsewhere) }

// UsesModel reports whether the step is a model's to do.
func (s Step) UsesModel() bool { return s.hasRole(modelActs, modelJudges) }

// Is reports whether a step is of the kind whose action is A. It also answers for a step of a stored
// run, of which only the Kind is known.
func Is[A Action](s Step) bool { return s.kind().reader.makes == reflect.TypeFor[A]() }
