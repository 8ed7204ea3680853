package ptydriver

import "github.com/assay/assay/ptydriver/screen"

// Glimpse is how a condition stands at one moment. It is no evidence: the program may not have answered yet.
type Glimpse struct {
	// True says that it is true now, and WasTrue that it also was before the last input.
	True, WasTrue bool
	// Why says what is there instead, if the condition is false.
	Why string
	// Matches are those of its texts and patterns on the screen.
	Matches []screen.Match
}

// Glance judges a condition on what the program shows now. It does not wait, and changes nothing.
func (s *Session) Glance(c Condition) Glimpse {
	seen := s.device.Observe()
	j := newJudge(c, s)
	if j.offScreen(seen) {
		return Glimpse{Why: "that is outside the screen"}
	}
	found := j.evaluate(seen)
	g := Glimpse{True: found.holds(), Matches: j.matchesOnScreen(seen)}
	if g.True && s.before.Frame != nil {
		earlier := newJudge(c, s)
		g.WasTrue = earlier.evaluate(s.before).holds()
	}
	if !g.True {
		miss := newMiss(StillBusy, seen, "")
		j.explain(miss, found)
		g.Why = "wanted " + miss.Expected
		if miss.Detail != "" {
			g.Why += "; " + miss.Detail
		}
	}
	return g
}

func (j *judge) matchesOnScreen(seen Observation) (matches []screen.Match) {
	if seen.Frame == nil || j.In != TheScreen || j.findPlace(seen) != nil {
		return nil
	}
	if j.Text != "" {
		matches = j.accepted(seen, j.findText(seen, j.Text, findOnScreen))
	}
	if j.Regex != nil {
		matches = append(matches, j.accepted(seen, j.findRegex(seen))...)
	}
	for _, text := range j.Absent {
		matches = append(matches, j.findText(seen, text, findWithAnyTabs)...)
	}
	for _, also := range j.also {
		matches = append(matches, also.matchesOnScreen(seen)...)
	}
	return matches
}
