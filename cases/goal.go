package cases

import (
	"slices"
	"time"
)

// Budget bounds an act step.
type Budget struct {
	Actions, Calls int
	Time           time.Duration
}

var defaultBudget = Budget{Actions: 25, Calls: 25, Time: 120 * time.Second}

// Provider is a way to reach a model.
type Provider string

// The providers.
const (
	Anthropic Provider = "anthropic"
	OpenAI    Provider = "openai"
	// Stdio is a command that reads a request and prints a call.
	Stdio Provider = "command"
)

// Model says which model decides. Its Provider is empty if there is none.
type Model struct {
	Provider Provider
	Name     string
	// Endpoint and KeyEnv are empty for the provider's own.
	Endpoint, KeyEnv string
	Command          Command
}

// Tool is a command of the project's that a model may be permitted to run.
type Tool struct {
	Name, About string
	Command     Command
	// Args name its arguments, which the command has as "args.NAME", and say what each is.
	Args []Setting
}

// UsesModel reports whether any step is a model's to do.
func (c *Case) UsesModel() bool { return slices.ContainsFunc(c.Steps, Step.UsesModel) }
