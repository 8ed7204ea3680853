package verdict

import (
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner/backend"
)

// Constraint is a way in which a result proves less than it seems to. A session's own are
// [ptydriver.Caveat] values.
type Constraint string

// The constraints.
const (
	ExistingSession Constraint = "It ran on an existing session, which is less isolated than a fresh one"
	HeldByHand      Constraint = "The attempt was held by hand, while its target ran on"
	ByCoordinates   Constraint = "A target was found by its coordinates, not by what is there"
	NoLayout        Constraint = "The adapter has no layout, so it cannot tell what is visible, covered or in reach"
	PictureWithheld Constraint = "A picture was withheld, as it could have shown a secret"
	GuidedByPixels  Constraint = "Some steps were guided by what was made out in pixels, which proves nothing by itself"
	OnlyLasted      Constraint = "A condition was judged by lasting to its deadline, " +
		"on a program that was not reading the terminal"
	Confined       Constraint = "The confinement refused something, so the program may act otherwise without it"
	NeverHeld      Constraint = "The call that was to be held was never made, so the attempt was not disturbed"
	ImagesIgnored             = "Images are left out beside a baseline of format version 1, until trigger.rewrap is set"
	CellMaskUnused Constraint = "A mask of rows or columns hid nothing, as the program has no screen"
	AreaMaskUnused Constraint = "A mask of an area hid nothing in the snapshot of a tree"

	OracleTooSoon  Constraint = "An oracle was judged before the target had settled"
	CommandTooSoon Constraint = "A run step began before the program had finished with the last input"
	ServicesUnseen Constraint = "The case has no trigger, so nothing waited for its services to finish with a run step"
	EndedTooSoon   Constraint = "The case ended before the program had finished with the last input"

	ModelChose         Constraint = "A model chose actions, so the fault may be its own"
	ModelDroveControls Constraint = "The model's actions did not pass when replayed, " +
		"so it also drove the known-bad controls"
)

// Untried is the constraint of an adapter that has never been run against the real thing.
func Untried(info backend.Info) Constraint {
	return Constraint("The " + info.Name + " adapter was " + info.Untried)
}

// Tolerant is the constraint of an image that need not be the same as its baseline.
func Tolerant(s cases.Snapshot) Constraint {
	return Constraint(fmt.Sprintf("The image %s may differ from its baseline by %s",
		s.Name, golden.ToleranceWords(s.Tolerance)))
}

func uncontrolledJudge(step int) Constraint {
	return Constraint(fmt.Sprintf(
		"A model judged step %d, and no control shows that it would object to a wrong screen", step))
}
