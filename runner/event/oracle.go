package event

import "slices"

// Oracle is what an oracle read, and what it made of that.
type Oracle struct {
	Name string `json:"name,omitempty"`
	// Source is such as "file notes.json".
	Source string `json:"source"`
	Location
	// Step is 0 for one that comes after the steps.
	Step     int      `json:"step,omitempty"`
	Verdict  Verdict  `json:"verdict"`
	Strength Strength `json:"strength,omitempty"`
	Before   Reading  `json:"before"`
	After    Reading  `json:"after"`
	// Changes lists the records that were added, changed or removed, as far as a few lines can.
	Changes []string `json:"changes,omitempty"`
}

// Reading is a source at one moment.
type Reading struct {
	// Summary is such as "3 rows", or says why it could not be read.
	Summary string `json:"summary"`
	// Excerpt is the end of it.
	Excerpt string `json:"excerpt,omitempty"`
}

// Strength is how much a check that held shows.
type Strength string

// The strengths, the weakest first. [Strength.Meaning] says what each is.
const (
	ByDriver Strength = "driver"
	Standing Strength = "standing"
	ByValue  Strength = "value"
	ByChange Strength = "change"
	ByWhole  Strength = "whole"
)

// Stronger reports whether s shows more than other.
func (s Strength) Stronger(other Strength) bool {
	order := []Strength{ByDriver, Standing, ByValue, ByChange, ByWhole}
	return slices.Index(order, s) > slices.Index(order, other)
}

// Meaning says what evidence of that strength shows.
func (s Strength) Meaning() string {
	return map[Strength]string{
		ByDriver: "only what the driver saw",
		Standing: "it holds, but is not shown to be this attempt's doing",
		ByValue:  "it came true, and other changes were not looked for",
		ByChange: "nothing else changed in the part that was read",
		ByWhole:  "nothing else changed in the whole database or folder",
	}[s]
}

// Control is how a known-bad control went.
type Control struct {
	Name string `json:"name,omitempty"`
	Location
	FailsAt string `json:"fails_at"`
	// Failed says that it failed there, as it must.
	Failed bool `json:"failed"`
	// Attempt is its number among the case's attempts, or 0 if it could not be run.
	Attempt int `json:"attempt,omitempty"`
	// Step is the step at which it went wrong, if it did so at one.
	Step int `json:"step,omitempty"`
	// Observed says what it did.
	Observed string `json:"observed"`
}
