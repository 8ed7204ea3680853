// Package pilot is the contract between the runner and whatever proposes the calls of an act step.
//
// A pilot only proposes. The runner checks each call's shape and the budget, finds its target,
// acts, and says what was really done.
package pilot

import (
	"context"
	"encoding/json"
)

// Pilot is a model, or an agent in its place.
type Pilot interface {
	// Next returns the call to make. It must return when ctx ends. An error ends the step.
	Next(ctx context.Context, turn Turn) (Call, error)
}

// Turn is all that a pilot is told. It has had secrets removed, and is bounded in size.
type Turn struct {
	// Rules are the same in every turn of a step. Task is the goal, with what goes with it.
	Rules, Task string
	// Ledger has a line for each of the latest steps and calls, the oldest first.
	Ledger []string
	// Setback says that the last call was refused or went wrong.
	Setback bool
	// Left says how much of the budget there is.
	Left        string
	Observation string
	// Picture is a masked PNG, or nil.
	Picture []byte
	// Verbs are the calls that can be made here.
	Verbs []Verb
}

// Verb is one kind of call.
type Verb struct {
	Name  string `json:"name"`
	About string `json:"description"`
	// Schema is the JSON Schema of its arguments.
	Schema json.RawMessage `json:"input_schema"`
}

// Call is a proposal, as it came. One without a name stands for an answer that held no call.
type Call struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"arguments"`
}
