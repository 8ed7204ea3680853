package goal

import (
	"fmt"
	"slices"

	"github.com/assay/assay/runner/event"
)

const (
	// rounds is how often a call, or a cycle of them, may come round on the same screens.
	rounds       = 3
	longestCycle = 4
	mostFailures = 4
)

// attempt is a call, with the state of the screen that it was made on.
type attempt struct{ call, state string }

// repetition notices a pilot that is getting nowhere. A call that is repeated while the screen moves on
// is progress.
type repetition struct {
	made     []attempt
	failures int
}

func (r *repetition) add(a attempt, failed bool) *Ending {
	r.made = append(r.made, a)
	if failed {
		r.failures++
	} else {
		r.failures = 0
	}
	if r.failures >= mostFailures {
		return &Ending{event.CallsFailing, fmt.Sprintf("%d calls in a row were refused or went wrong", r.failures)}
	}
	for length := 1; length <= longestCycle && length*rounds <= len(r.made) && r.failures < length*rounds; length++ {
		last := r.made[len(r.made)-length*rounds:]
		switch {
		case !slices.Equal(last[length:], last[:len(last)-length]):
		case length == 1:
			return &Ending{event.CallRepeated, fmt.Sprintf("the model made the same call %d times on the same screen", rounds)}
		default:
			return &Ending{event.CallsCycling, fmt.Sprintf("the model went round the same %d calls and screens %d times", length, rounds)}
		}
	}
	return nil
}
