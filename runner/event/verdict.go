// Package event is what a run says: verdicts, results, and the ordered stream
// of events that carries them. Everything in it has had secrets removed, and
// its paths start from the project's root.
package event

import "slices"

// Verdict is what the evidence shows.
type Verdict string

// The verdicts.
const (
	// Pass: every check was made on evidence, and held.
	Pass Verdict = "pass"
	// Fail: a check was made on evidence, and was false.
	Fail Verdict = "fail"
	// Unobserved: the evidence was not obtained, so nothing is proved.
	Unobserved Verdict = "unobserved"
	// Blocked: the case could not run.
	Blocked Verdict = "blocked"
)

// Verdicts lists the verdicts, the gravest first.
func Verdicts() []Verdict { return []Verdict{Fail, Blocked, Unobserved, Pass} }

// Graver reports whether v outranks other in a run's verdict.
func (v Verdict) Graver(other Verdict) bool {
	order := append(Verdicts(), "")
	return slices.Index(order, v) < slices.Index(order, other)
}

// Overall returns the gravest verdict of the counted results. With none, nothing
// is proved.
func Overall(results []Result) Verdict {
	var verdict Verdict
	for i := range results {
		if results[i].Counted && results[i].Verdict.Graver(verdict) {
			verdict = results[i].Verdict
		}
	}
	if verdict == "" {
		return Unobserved
	}
	return verdict
}

// Reason says why a verdict is not a pass.
type Reason string

// The reasons. [Reasons] says what each means.
const (
	Mismatch        Reason = "mismatch"
	Exited          Reason = "exited"
	Crashed         Reason = "crashed"
	NotHeld         Reason = "not-held"
	BugGone         Reason = "bug-gone"
	AmbiguousTarget Reason = "ambiguous-target"
	MouseOff        Reason = "mouse-off"
	CommandMismatch Reason = "command-mismatch"
	BaselineDiffers Reason = "baseline-differs"
	OracleMismatch  Reason = "oracle-mismatch"
	NotActionable   Reason = "not-actionable"

	StillBusy        Reason = "still-busy"
	StillDrawing     Reason = "still-drawing"
	StillWaiting     Reason = "still-waiting"
	InputUnread      Reason = "input-unread"
	UnexpectedExit   Reason = "unexpected-exit"
	InputImpossible  Reason = "input-impossible"
	UpdateOpen       Reason = "update-open"
	OutputLost       Reason = "output-lost"
	OracleUnreadable Reason = "oracle-unreadable"
	HalfSaved        Reason = "half-saved"
	NoSave           Reason = "no-save"
	ControlNotFailed Reason = "control-not-failed"
	LayoutUnclear    Reason = "layout-unclear"
	ViewPartial      Reason = "view-partial"
	WeakEvidence     Reason = "weak-evidence"
	OutcomeUnknown   Reason = "outcome-unknown"
	NoCheck          Reason = "no-check"
	NoBaseline       Reason = "no-baseline"
	BaselineEdited   Reason = "baseline-edited"
	Disagreement     Reason = "flaky"
	Contradicted     Reason = "contradicted"
	Interrupted      Reason = "interrupted"
	ShardMissing     Reason = "shard-missing"
	Touched          Reason = "touched"
	Draft            Reason = "draft"
	RequiresUnmet    Reason = "requires-unmet"
	Internal         Reason = "internal"

	ModelUnchecked Reason = "model-unchecked"
	ModelGaveUp    Reason = "model-gave-up"
	ModelObjected  Reason = "model-objected"
	ActionsSpent   Reason = "actions-spent"
	CallsSpent     Reason = "calls-spent"
	TimeSpent      Reason = "time-spent"
	CallRepeated   Reason = "call-repeated"
	CallsCycling   Reason = "calls-cycling"
	CallsFailing   Reason = "calls-failing"

	MissingProgram  Reason = "missing-program"
	MissingSecret   Reason = "missing-secret"
	BuildFailed     Reason = "build-failed"
	SetupFailed     Reason = "setup-failed"
	ServiceFailed   Reason = "service-failed"
	UnsupportedStep Reason = "unsupported-step"
	AdapterMissing  Reason = "adapter-missing"
	AdapterFailed   Reason = "adapter-failed"
	Unreachable     Reason = "unreachable"
	ResetFailed     Reason = "reset-failed"
	SessionRefused  Reason = "session-refused"
	BaselineDamaged Reason = "baseline-damaged"
	MarkedBlocked   Reason = "marked-blocked"
	SystemRefused   Reason = "system-refused"
	NoModel         Reason = "no-model"
	ModelFailed     Reason = "model-failed"
)

// ReasonInfo describes a reason.
type ReasonInfo struct {
	Reason  Reason
	Verdict Verdict
	Meaning string
	// Advice says what to try, where the failure itself does not.
	Advice string
}

const (
	splitGoal = "split the goal into several act steps, or raise the budget"
	addWords  = "if the program is right, say how it works under vocabulary"
)

var reasons = []ReasonInfo{
	{Mismatch, Fail, "The program or page is idle and the condition is false.", ""},
	{Exited, Fail, "The program ended, and the condition is false or input was still to come.", ""},
	{Crashed, Fail, "The program was killed by a signal that the case did not cause, and that no step expects.", ""},
	{NotHeld, Fail, "The condition was true, and stopped being so within its `hold`, or the program failed within it.", ""},
	{BugGone, Fail, "A case with `status: known-bug` passed.", "if the bug is mended, remove the status"},
	{AmbiguousTarget, Fail, "A target is there more than once, or less often than `nth`.", ""},
	{MouseOff, Fail, "The program has not turned on the mouse reporting that the step needs.", ""},
	{CommandMismatch, Fail, "A `run` step ended with the wrong exit code or output.", ""},
	{BaselineDiffers, Fail, "A snapshot differs from its approved baseline.", ""},
	{OracleMismatch, Fail, "An oracle read its source, and what it found is wrong.", ""},
	{NotActionable, Fail, "The target is there, but is disabled, covered or out of reach, or does not take this action.", ""},

	{StillBusy, Unobserved, "The program was still computing at the deadline, or had not finished with the last input.", "raise the step's timeout; if the target spins without ever sleeping, set trigger.settle"},
	{StillDrawing, Unobserved, "The screen was still changing at the deadline.", "raise the step's timeout, or mask what keeps changing"},
	{StillWaiting, Unobserved, "The program was waiting on something other than the terminal, work was under way, or the page was waiting on the network.", "raise the step's timeout"},
	{InputUnread, Unobserved, "The program did not read the input.", ""},
	{UnexpectedExit, Unobserved, "The program failed with an exit code that no step expects, so an absence or an old text proves nothing.", ""},
	{InputImpossible, Unobserved, "The terminal or the adapter cannot carry the input: a line is too long, say, or a cell is out of reach.", ""},
	{UpdateOpen, Unobserved, "A synchronized update was never finished.", ""},
	{OutputLost, Unobserved, "The answer may have been in output that was too long to keep, or that went by unseen.", ""},
	{OracleUnreadable, Unobserved, "An oracle's source could not be read, before or after.", ""},
	{HalfSaved, Unobserved, "A guard let only some of a save's writes through.", ""},
	{NoSave, Unobserved, "A guard let no save through.", ""},
	{ControlNotFailed, Unobserved, "A known-bad control did not fail where it must, so the case may not tell good from bad.", ""},
	{LayoutUnclear, Unobserved, "A pane is missing, ambiguous or partly out of sight, or the selection or the focus cannot be told.", ""},
	{ViewPartial, Unobserved, "The adapter could not see or run all of the page, or a window has no tree.", ""},
	{WeakEvidence, Unobserved, "Text or a template was looked for in pixels: it was not found, or nothing stronger came after it.", ""},
	{OutcomeUnknown, Unobserved, "An action was begun, and it is not known whether it took effect. It is never repeated.", "look at the target's state before running the case again"},
	{NoCheck, Unobserved, "The case checks nothing, or one of its checks could not fail.", ""},
	{NoBaseline, Unobserved, "A snapshot has no approved baseline.", ""},
	{BaselineEdited, Unobserved, "A baseline's file is not the version that was last approved.", ""},
	{Disagreement, Unobserved, "Retries or repeats gave different verdicts.", ""},
	{Contradicted, Unobserved, "It failed on a cheap plane and passed on a higher one, so the adapter may be to blame.", ""},
	{Interrupted, Unobserved, "The run was interrupted before the case ended.", ""},
	{ShardMissing, Unobserved, "A bundle that a merge needs was not given.", ""},
	{Touched, Unobserved, "A person used the target by hand during the attempt.", ""},
	{Draft, Unobserved, "The case is a draft and was not named, so it did not run.", ""},
	{RequiresUnmet, Unobserved, "The machine lacks what the case `requires`. With `--strict` this is `blocked`.", ""},
	{Internal, Unobserved, "assay itself went wrong.", "this is a fault in assay and says nothing about the target; please report it"},

	{ModelUnchecked, Unobserved, "A model acted or judged, and the case lacks an independent oracle or a known-bad control.", ""},
	{ModelGaveUp, Unobserved, "The model said that its goal was not achieved.", ""},
	{ModelObjected, Unobserved, "The model said that a rubric was not met.", ""},
	{ActionsSpent, Unobserved, "The model wanted more actions than its budget.", splitGoal},
	{CallsSpent, Unobserved, "The model used all the calls of its budget.", splitGoal},
	{TimeSpent, Unobserved, "The model used all the time of its budget.", splitGoal},
	{CallRepeated, Unobserved, "The model made the same call three times on the same screen.", addWords},
	{CallsCycling, Unobserved, "The model went three times round the same few calls and screens.", addWords},
	{CallsFailing, Unobserved, "Four of the model's calls in a row were refused or went wrong.", addWords},

	{MissingProgram, Blocked, "A program is missing or cannot be executed.", ""},
	{MissingSecret, Blocked, "A variable named under `secrets` is not set.", ""},
	{BuildFailed, Blocked, "The project's `build` failed.", ""},
	{SetupFailed, Blocked, "The files could not be laid down, or a `setup` command failed.", ""},
	{ServiceFailed, Blocked, "A service ended, or was not ready in time.", ""},
	{UnsupportedStep, Blocked, "The chosen adapter cannot perform one of the steps.", ""},
	{AdapterMissing, Blocked, "The adapter that the case calls for is not installed.", ""},
	{AdapterFailed, Blocked, "A browser, tmux or a plug-in crashed, hung or broke its protocol.", ""},
	{Unreachable, Blocked, "A page, an endpoint or a pane cannot be reached.", ""},
	{ResetFailed, Blocked, "An existing session's `reset` is missing, or went wrong.", ""},
	{SessionRefused, Blocked, "What was asked is not allowed on an existing session.", ""},
	{BaselineDamaged, Blocked, "A baseline's file cannot be read.", ""},
	{MarkedBlocked, Blocked, "The case has `status: blocked`.", ""},
	{SystemRefused, Blocked, "The system refused a terminal, a process or a folder.", ""},
	{NoModel, Blocked, "A step needs a model, and none is set or its key is not.", ""},
	{ModelFailed, Blocked, "The model cannot be reached, refuses the request, or breaks its protocol.", ""},
}

// Reasons lists every reason.
func Reasons() []ReasonInfo { return slices.Clone(reasons) }

// Info describes the reason. One that is not in the list proves nothing.
func (r Reason) Info() ReasonInfo {
	if i := slices.IndexFunc(reasons, func(info ReasonInfo) bool { return info.Reason == r }); i >= 0 {
		return reasons[i]
	}
	return ReasonInfo{Reason: r, Verdict: Unobserved}
}
