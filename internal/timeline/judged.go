package timeline

import (
	"cmp"
	"slices"
)

// findJudged sets Judged. A failure's own screen becomes a moment if the recording does not end the step on it.
func (t *Timeline) findJudged() {
	step := len(t.Steps)
	if t.Failure != nil && t.Failure.Step > 0 {
		step = min(t.Failure.Step, step)
	}
	t.Judged = t.endOf(step)
	if t.Failure == nil || t.Failure.Screen == nil {
		t.backOverBlanks()
		return
	}
	judged := t.Failure.Screen
	shows := func(m Moment) bool { return m.Frame.SameCells(judged) }
	if shows(t.Moments[t.Judged]) {
		return
	}
	// What goes wrong outside the steps is found after the last one.
	if later := slices.IndexFunc(t.Moments[t.Judged:], shows); t.Failure.Step == 0 && later >= 0 {
		t.Judged += later
		return
	}
	m := Moment{At: t.Moments[t.Judged].At, Step: step, Frame: judged}
	m.Source = cmp.Or(t.Failure.Terminal, t.Moments[t.Judged].Source)
	t.Judged++
	t.Moments = slices.Insert(t.Moments, t.Judged, m)
}

// endOf returns the last moment before a step ended. Later ones show the program being ended.
func (t *Timeline) endOf(step int) int {
	if step == 0 || t.Steps[step-1].Verdict == "" {
		return len(t.Moments) - 1
	}
	end := micro(t.Steps[step-1].EndUS)
	after := slices.IndexFunc(t.Moments, func(m Moment) bool { return m.At > end })
	if after < 0 {
		after = len(t.Moments)
	}
	return max(after-1, 0)
}

// backOverBlanks passes over the empty screen that a full-screen program leaves when its last step makes it exit.
func (t *Timeline) backOverBlanks() {
	for i, m := range slices.Backward(t.Moments[:t.Judged+1]) {
		if m.Step != t.Moments[t.Judged].Step {
			return
		}
		if m.Picture != "" || m.Frame.String() != "" {
			t.Judged = i
			return
		}
	}
}
