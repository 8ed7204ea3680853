package event

import "slices"

// Level is how a target was found.
type Level string

// The levels, from the one that rests on most.
const (
	BySelector    Level = "selector"
	ByText        Level = "text"
	ByPixelText   Level = "pixel-text"
	ByImage       Level = "image"
	ByCoordinates Level = "coordinates"
)

// Or returns the level that rests on less. Either may be empty.
func (l Level) Or(other Level) Level {
	order := []Level{BySelector, ByText, ByPixelText, ByImage, ByCoordinates}
	if slices.Index(order, l) > slices.Index(order, other) {
		return l
	}
	return other
}

// StepRecord is the file that is kept for each step on a desktop, a machine or a device.
type StepRecord struct {
	Version int `json:"version"`
	Ref
	Adapter string  `json:"adapter"`
	Step    Step    `json:"step"`
	Verdict Verdict `json:"verdict"`
	Basis   string  `json:"basis,omitempty"`
	FoundBy Level   `json:"found_by,omitempty"`
	// Points are where the pointer was used.
	Points []Place `json:"points,omitempty"`
	// Before and After are pictures. One that could have shown a secret is left out.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
