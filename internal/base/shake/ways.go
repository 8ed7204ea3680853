// Package shake describes each way of disturbing an attempt: how it is spelt, what it does, and how a
// stress run uses it.
package shake

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Way is one way of shaking.
type Way struct {
	Name string
	Form Form
	// Example is an amount for help texts.
	Example string
	// Describe puts a disturbance of this way in words.
	Describe func(Amount) string
	// Needs is what a case must have for the way to affect it.
	Needs Need
	// Rank orders the ways as explanations. The lowest that matters is believed, since a way of a
	// higher rank can bring about what a lower one does.
	Rank int
	// MayHelp says that it can also cure a flake.
	MayHelp bool
	// Stalls says that enough of it makes any case fail.
	Stalls bool

	// hooks is nil for a way that does not act through the targets.
	hooks func(Amount, Size) Hooks
}

// Form says which parts of an Amount a way uses.
type Form int

// The forms.
const (
	// Delayed uses Delay and Seed.
	Delayed Form = iota
	// Copied uses Copies.
	Copied
	// AfterCases uses After.
	AfterCases
	// Phased uses Delay, as a time within a second.
	Phased
	// AtCall uses Delay and Site.
	AtCall
)

// Amount is how much of a way there is.
type Amount struct {
	Delay  time.Duration
	Seed   uint32
	Copies int
	After  []string
	Site   string
}

func (a Amount) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(a.Seed), 0)) }

// Need is something that a case has. Its text says that the case lacks it.
type Need string

// The needs.
const (
	Nothing    Need = ""
	Queries    Need = "no queries"
	Input      Need = "no input"
	OtherCases Need = "no other cases"
	// Mystery is for a way that takes long. It is tried only on a case that can pass, and whose failures no
	// way of a lower rank has explained.
	Mystery Need = "nothing left to explain"
)

// Ways lists them in the order in which they are tried. Those that can leave something behind come last.
var Ways = []Way{
	{
		Name: "late-reply", Example: "50ms", Needs: Queries, MayHelp: true,
		Describe: func(a Amount) string { return fmt.Sprintf("queries answered %s late", a.Delay) },
		hooks:    func(a Amount, _ Size) Hooks { return Hooks{ReplyDelay: a.Delay} },
	},
	{
		Name: "key-gap", Example: "60ms", Needs: Input, MayHelp: true,
		Describe: func(a Amount) string { return fmt.Sprintf("%s before keys", a.Delay) },
		hooks:    keyGaps,
	},
	{
		Name: "slow-read", Example: "20ms", Rank: 4, MayHelp: true, Stalls: true,
		Describe: func(a Amount) string { return fmt.Sprintf("output read in pieces, up to %s late", a.Delay) },
		hooks:    slowReads,
	},
	{
		Name: "pause", Example: "100ms", Rank: 4, MayHelp: true, Stalls: true,
		Describe: func(a Amount) string { return fmt.Sprintf("a pause of %s", a.Delay) },
		hooks:    onePause,
	},
	{
		Name: "clock", Form: Phased, Example: "950ms", Needs: Mystery, Rank: 1,
		Describe: func(a Amount) string { return fmt.Sprintf("a start %s into a second", a.Delay) },
		hooks:    func(a Amount, _ Size) Hooks { return Hooks{phase: a.Delay} },
	},
	{
		Name: "hold", Form: AtCall, Example: "80ms:SITE", Needs: Mystery, Rank: 2,
		Describe: func(a Amount) string {
			if a.Site == "" {
				return "its system calls watched"
			}
			return fmt.Sprintf("a hold of %s at %s", a.Delay, a.Site)
		},
	},
	{
		Name: "beside", Form: Copied, Example: "2", Rank: 3,
		Describe: func(a Amount) string { return fmt.Sprintf("%d copies at once", a.Copies) },
	},
	{
		Name: "after", Form: AfterCases, Example: "ID", Needs: OtherCases, Rank: 3,
		Describe: func(a Amount) string { return "running after " + strings.Join(a.After, ", ") },
	},
}

// Find returns the way of that name.
func Find(name string) (Way, bool) {
	if i := slices.IndexFunc(Ways, func(w Way) bool { return w.Name == name }); i >= 0 {
		return Ways[i], true
	}
	return Way{}, false
}

// keyGaps leaves a gap before about a dozen keys, however many the case has.
func keyGaps(a Amount, size Size) Hooks {
	const gaps = 12
	random := a.random()
	return Hooks{KeyGap: func() time.Duration {
		if random.IntN(max(size.Keys, 1)) < gaps {
			return a.Delay
		}
		return 0
	}}
}

// slowReads cuts the first output small, and waits before some pieces. The waits add up to twice the
// delay at most, so that a long output is not simply made to miss its deadline.
func slowReads(a Amount, _ Size) Hooks {
	const smallPieces, whole = 2000, 1 << 20
	random := a.random()
	reads := 0
	budget := 2 * a.Delay
	return Hooks{Pace: func() (wait time.Duration, most int) {
		reads++
		switch {
		case reads > smallPieces:
			return 0, whole
		case reads == 1:
			wait = a.Delay
		case random.IntN(8) == 0:
			wait = min(a.Delay/8, budget)
		}
		budget -= wait
		return wait, 1 << random.IntN(7)
	}}
}

// onePause picks a moment. Most steps are over within a millisecond, so most pauses come early in one.
func onePause(a Amount, size Size) Hooks {
	random := a.random()
	step := random.IntN(max(size.Steps, 1)) + 1
	after := time.Duration(random.Int64N(int64(32*time.Millisecond)) >> random.IntN(12))
	return Hooks{pause: pause{step: step, after: after, length: a.Delay}}
}
