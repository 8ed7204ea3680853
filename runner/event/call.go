package event

// Call is a system call of one of an attempt's processes. Calls are watched only while a stress run
// looks for a race, or replays one.
type Call struct {
	// Site names the call in the same way in every attempt. It is made of Process, Verb, Object and Nth.
	Site string `json:"site"`
	// Process is the command line, and Object what the call acts on. In both, * stands for a part that
	// differs between attempts.
	Process string   `json:"process"`
	Verb    CallVerb `json:"verb"`
	Object  string   `json:"object,omitempty"`
	// Nth counts the calls that have the same Process, Verb and Object, from 1.
	Nth int `json:"nth"`

	Pid    int   `json:"pid"`
	Thread int   `json:"thread"`
	AtUS   int64 `json:"at_us"`
	// Shared is the same for calls of this attempt that act on the same file or pipe.
	Shared string `json:"shared,omitempty"`
	// HeldUS is how long after AtUS it was let go on, if it is the one that was held.
	HeldUS int64 `json:"held_us,omitempty"`
}

// CallVerb says what a call does.
type CallVerb string

// The verbs.
const (
	Writes   CallVerb = "writes to"
	Creates  CallVerb = "creates"
	Replaces CallVerb = "replaces"
	Removes  CallVerb = "removes"
	Starts   CallVerb = "starts"
	Exits    CallVerb = "exits"
	Binds    CallVerb = "binds a socket"
	Sleeps   CallVerb = "sleeps"
	Waits    CallVerb = "waits with a time limit"
	Sends    CallVerb = "sends"
	Handles  CallVerb = "handles"
)

// The objects of a call that are no files.
const (
	APipe       = "a pipe"
	ASocket     = "a socket"
	TheTerminal = "the terminal"
)

// Calls lists the watched calls of an attempt, in the order in which they were begun.
type Calls struct {
	Ref
	Calls []Call `json:"calls"`
}

// Type implements Event.
func (Calls) Type() string { return "calls" }
