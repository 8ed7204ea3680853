// Package timeline replays a stored attempt frame by frame, and finds where a failing one
// parts from those that passed.
package timeline

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/asciicast"
	"github.com/assay/assay/internal/keystroke"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/ptydriver/screen"
)

// CommandSource is the source of what a run step wrote.
const CommandSource = "run"

// Moment is one thing that happened, and how things stood after it.
type Moment struct {
	At time.Duration
	// Step counts from 1, and is 0 before the first.
	Step int
	// Source is the terminal, or CommandSource.
	Source string
	Frame  *screen.Frame
	// Picture is that of a page, if one was kept. Its path starts from the project's root.
	Picture string
	// Input names the keys that were sent at this moment, if any.
	Input string
	// State is what the program was last seen doing, or "" if it has not been looked at
	// since it was given input or drew.
	State string
}

// Timeline is an attempt's moments, of which there is at least one.
type Timeline struct {
	*runs.Attempt
	Moments []Moment
	// Judged is the moment that a failure was judged on. For a pass it is the end of the last step.
	Judged int
	// Output is all the text that the terminals and commands wrote.
	Output string
	// Gaps says what is missing, if anything is.
	Gaps []string
}

// happening is a cast's event or a change of state, before they are put in order.
type happening struct {
	asciicast.Event
	source  string
	state   string
	frame   *screen.Frame
	picture string
}

// Replay reads an attempt's recordings.
func Replay(run runs.Run, attempt *runs.Attempt) *Timeline {
	t := &Timeline{Attempt: attempt}
	emulators := map[string]*screen.Emulator{}
	var all []happening
	for _, recording := range attempt.Recordings {
		data, err := os.ReadFile(run.Path(recording.Path))
		var cast *asciicast.Cast
		if err == nil {
			cast, err = asciicast.Parse(data)
		}
		if err != nil {
			t.Gaps = append(t.Gaps, fmt.Sprintf("the recording of %s cannot be read", recording.Terminal))
			continue
		}
		if recording.Truncated {
			t.Gaps = append(t.Gaps, fmt.Sprintf("the recording of %s was cut short", recording.Terminal))
		}
		emulator, _ := screen.NewWith(screen.CVT, cast.Size, cast.Emulation) // Parse has checked the size
		defer emulator.Close()
		emulators[recording.Terminal] = emulator
		for _, e := range cast.Events {
			all = append(all, happening{Event: e, source: recording.Terminal})
		}
	}
	all = append(all, t.besidesRecordings(emulators)...)
	slices.SortStableFunc(all, func(a, b happening) int { return cmp.Compare(a.At, b.At) })
	t.play(all, emulators)
	t.findJudged()
	return t
}

func micro(us int64) time.Duration { return time.Duration(us) * time.Microsecond }

func (t *Timeline) besidesRecordings(emulators map[string]*screen.Emulator) (all []happening) {
	for _, activity := range t.Activities {
		for _, s := range activity.States {
			if emulators[activity.Terminal] != nil {
				all = append(all, happening{Event: asciicast.Event{At: micro(s.AtUS)}, source: activity.Terminal, state: s.State})
			}
		}
	}
	for _, s := range t.Steps {
		h := happening{Event: asciicast.Event{At: micro(s.EndUS), Code: stepEnd}, source: s.Terminal}
		if s.Page != nil {
			h.Data, h.frame, h.picture = s.Page.Tree+"\n", s.Page.Frame(), s.Page.Picture
		} else if cases.Is[cases.Run](cases.Step{Kind: s.Kind}) || emulators[s.Terminal] == nil {
			for _, log := range s.Logs {
				h.Data += log.Text + "\n"
			}
			h.source, h.frame = CommandSource, screen.OfText(h.Data)
		}
		all = append(all, h)
	}
	return all
}

const stepEnd asciicast.Code = "step"

func (t *Timeline) play(all []happening, emulators map[string]*screen.Emulator) {
	const mostMoments, mostOutput = 4000, 1 << 20
	every := len(all)/mostMoments + 1
	if every > 1 {
		t.Gaps = append(t.Gaps, fmt.Sprintf("only one frame in %d is shown", every))
	}
	var output []byte
	states, step := map[string]string{}, 0
	for i, h := range all {
		for step < len(t.Steps) && micro(t.Steps[step].StartUS) < h.At {
			step++
		}
		m, emulator := Moment{At: h.At, Step: step, Source: h.source, Frame: h.frame, Picture: h.picture}, emulators[h.source]
		switch {
		case h.frame != nil:
			output = append(output, h.Data...)
		case h.Code == asciicast.Output:
			_, _ = emulator.Write([]byte(h.Data)) // never fails
			emulator.TakeReplies()
			output = emulator.TakeText(output[:min(len(output), mostOutput)])
		case h.Code == asciicast.Input:
			m.Input = keystroke.Name(h.Data)
		default:
			h.Apply(emulator)
		}
		if h.state != "" || h.Code != stepEnd && states[h.source] != "exited" {
			states[h.source] = h.state
		}
		if m.State = states[h.source]; i%every == 0 || h.Code == stepEnd || m.Input != "" {
			if m.Frame == nil {
				m.Frame = emulator.Frame()
			}
			t.add(m)
		}
	}
	if t.Output = string(output); len(t.Moments) == 0 {
		t.Moments = []Moment{{Frame: screen.OfText("")}}
	}
}

// add leaves out a moment that shows nothing new.
func (t *Timeline) add(m Moment) {
	if n := len(t.Moments) - 1; n >= 0 && m.Input == "" {
		if last := t.Moments[n]; last.Frame == m.Frame && last.Step == m.Step && (last.State == m.State || m.State == "") {
			return
		}
	}
	t.Moments = append(t.Moments, m)
}

// InStep returns the range of a step's moments. If it has none, that is the last moment before it.
func (t *Timeline) InStep(step int) (first, last int) {
	after := slices.IndexFunc(t.Moments, func(m Moment) bool { return m.Step > step })
	if after < 0 {
		after = len(t.Moments)
	}
	last = max(after-1, 0)
	for first = last; first > 0 && t.Moments[first-1].Step == step; {
		first--
	}
	return first, last
}

// Beside returns the moment of t that lines up with one of another attempt: as far into the
// same step.
func (t *Timeline) Beside(other *Timeline, i int) int {
	step := other.Moments[i].Step
	first, last := t.InStep(step)
	theirFirst, theirLast := other.InStep(step)
	if i == theirLast {
		return last
	}
	// Frames count, and not changes of state, which depend on when we looked.
	at := first
	for k := theirFirst; k < i; k++ {
		if other.Moments[k+1].Frame != other.Moments[k].Frame {
			for from := at; at < last && t.Moments[at].Frame == t.Moments[from].Frame; {
				at++
			}
		}
	}
	return at
}
