package target

import (
	"context"
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
)

// Grant is what a model's step lets the model see and do.
type Grant struct {
	// Judging says that the model only gives its opinion of what is shown.
	Judging bool
	// Pixels lets it see pictures.
	Pixels bool
	// Hidden is what it is not shown, besides the case's masks.
	Hidden []cases.Mask
	// Origins are where a page may go, besides its own origin.
	Origins []cases.Text
}

// Scene is a target during one of a model's steps.
type Scene interface {
	// Look waits for the target to settle, and puts what it shows in words.
	Look(ctx context.Context) (goal.Sight, error)
	// Verbs lists the calls that the target can take, besides typing and pressing keys.
	Verbs() []string
	// Origins lists where a page may go. Each ends in a slash.
	Origins() []string
	// Permit returns a [goal.Setback] if a deed cannot be done on the last sight. step is the deed as it
	// would be performed.
	Permit(ctx context.Context, sight goal.Sight, deed event.Deed, step cases.Step) error
}

// Setbackf tells a model why its call was refused or went wrong.
func Setbackf(format string, args ...any) error { return goal.Setback(fmt.Sprintf(format, args...)) }

// ErrUnseen refuses a deed on a target that the model could not see.
var ErrUnseen = goal.Setback("the observation is unavailable")

// Permit returns a [goal.Setback] if a backend cannot meet the needs.
func (n *Needs) Permit(info backend.Info) error {
	if len(n.Refused) > 0 {
		return Setbackf("there is no %s here", n.Refused[0])
	}
	for _, c := range n.Capabilities {
		if !info.Can(c) {
			return Setbackf("that takes %s, which there is not here", c.Meaning())
		}
	}
	return nil
}
