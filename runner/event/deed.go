package event

// Deed is something that a person, an agent or a model did, in the terms of a case's step.
type Deed struct {
	// Kind is the step's key, such as "click".
	Kind   string `json:"kind"`
	Target Target `json:"target,omitzero"`
	// Value is the text, key, option or address. With Secret it is the name of a secret.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// Target is how to find something again; see cases.Target.
type Target struct {
	Role  string `json:"role,omitempty"`
	Name  string `json:"name,omitempty"`
	Label string `json:"label,omitempty"`
	Text  string `json:"text,omitempty"`
	CSS   string `json:"css,omitempty"`
	Nth   int    `json:"nth,omitempty"`
}
