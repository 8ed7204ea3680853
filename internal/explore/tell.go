package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/ptydriver/screen"
)

// Way puts some steps on one line.
func Way(steps []string) string { return cmp.Or(strings.Join(joinPresses(steps), "; "), "no input") }

// BriefWay is Way, with only the last few of many steps.
func BriefWay(steps []string) string {
	const most, longest = 8, 40
	brief := slices.Clone(steps[max(len(steps)-most, 0):])
	for i, step := range brief {
		brief[i] = ink.Clip(step, longest)
	}
	if len(steps) > most {
		return ink.Count(len(steps)-most, "input") + ", then " + Way(brief)
	}
	return Way(brief)
}

func startOf(size screen.Size) string {
	if slices.Contains(smallStarts, size) {
		return "a start at " + size.String() + "; "
	}
	return ""
}

// Tell puts a finding in words. run is the command that runs its draft.
func (f Finding) Tell(t story.Teller, run string) []string {
	lines := []string{ink.Bad(strings.ToUpper(string(f.Kind))) + " " + ink.Strong(f.ID)}
	lines = append(lines, t.Field("what", f.Summary)...)
	lines = append(lines, t.Field("inputs", startOf(f.Size)+Way(f.Steps))...)
	lines = append(lines, t.Field("refused", strings.Join(f.Refused, "\n"))...)
	// Without its colours, the empty rows of a full screen can be left out.
	if plain, err := screen.Compose(f.Frame.Size, concealed(f.Frame), nil); err == nil && plain.String() != "" {
		lines = append(lines, t.Screen("", plain)...)
	}
	return append(lines, t.Field("run", run)...)
}

// Progress sums an exploration up on one line.
func (r *Report) Progress() string {
	took := (time.Duration(r.ExploredMS) * time.Millisecond).Round(time.Second)
	return fmt.Sprintf("%s, %s in %s (%d a second)",
		ink.Count(len(r.Screens), "screen"), ink.Count(r.Inputs, "input"), took, r.Rate())
}

// Unreached returns the screens that no case is known to reach.
func (r *Report) Unreached() (screens []Screen) {
	for _, s := range r.Screens {
		if len(s.Cases) == 0 {
			screens = append(screens, s)
		}
	}
	return screens
}

// Remarks tells all that limits what the exploration shows.
func (r *Report) Remarks(t story.Teller) (lines []string) {
	for _, a := range r.SetAside {
		lines = append(lines, t.Field("set aside", a.Why+", after "+startOf(a.Size)+BriefWay(a.Steps))...)
	}
	lines = append(lines, t.Field("refused", strings.Join(r.Refused, "\n"))...)
	for _, note := range r.Notes {
		lines = append(lines, t.Field("note", note)...)
	}
	if r.NotRun > 0 {
		note := "the screens of " + ink.Count(r.NotRun, "case") + " are not known until assay run"
		lines = append(lines, t.Field("note", note)...)
	}
	return lines
}
