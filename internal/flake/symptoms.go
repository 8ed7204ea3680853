package flake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// This file reads a cause from how failures differ from passes.

func exits(a *runs.Attempt) []string {
	var all []string
	if a.Failure != nil && a.Failure.Exit != "" {
		all = append(all, a.Failure.Exit)
	}
	for _, t := range a.Activities {
		all = append(all, t.Exit)
	}
	return all
}

// crashes finds a bad end that no pass had. Where a race leads to it, the race says more.
func (q *inquiry) crashes() string {
	if q.shownBy(event.HoldCall) {
		return ""
	}
	for _, exit := range exits(q.failures[0]) {
		if exit == "" || exit == "0" || len(q.passes) == 0 || slices.ContainsFunc(q.passes, func(a *runs.Attempt) bool { return slices.Contains(exits(a), exit) }) {
			continue
		}
		if q.caused(exit) || isBrokenPipe(exit) {
			continue
		}
		how := "exited with code " + exit
		if strings.HasPrefix(exit, "SIG") {
			how = "was killed by " + exit
		}
		so := q.all.failures().where(func(a *runs.Attempt) bool { return slices.Contains(exits(a), exit) })
		q.say("in %d of %d attempts it failed, and the program %s", len(so), len(q.all), how)
		if line := q.errorShown(); line != "" {
			q.say("failures show: %q", line)
		} else if lines := linesOf(q.failed[0].Output); len(lines) > 0 {
			q.say("the last that it wrote: %q", lines[len(lines)-1])
		}
		return "Mend the program: no change to the case will. Its last output is in `assay show`, " +
			"and `assay stress --until-fail` catches it again."
	}
	return ""
}

func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// ownNames matches the parts of a path that assay makes up anew for each run and attempt.
var ownNames = regexp.MustCompile(`assay-[0-9a-f]{8}|\b(?:work|home)\d{6}\b`)

// judged returns the lines that an attempt showed when the step in question ended.
func (q *inquiry) judged(t *timeline.Timeline) []string {
	_, last := t.InStep(q.step)
	var shown []string
	for _, row := range t.Moments[last].Frame.Rows {
		shown = append(shown, row.Concealed().String())
	}
	return linesOf(ownNames.ReplaceAllLiteralString(strings.TrimRight(strings.Join(shown, "\n"), "\n"), "…"))
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// swapped finds two items that both lists have once, in opposite orders.
func swapped(pass, fail []string) (first, second string, found bool) {
	once := func(list []string) map[string]int {
		at := map[string]int{}
		for i, item := range list {
			if _, again := at[item]; again {
				i = -1
			}
			at[item] = i
		}
		return at
	}
	inPass := once(pass)
	inFail := once(fail)
	furthest := -1
	for _, item := range pass {
		i, there := inFail[item]
		if !there || i < 0 || inPass[item] < 0 {
			continue
		}
		if i < furthest {
			return fail[furthest], item, true
		}
		furthest = i
	}
	return "", "", false
}

// outOfOrder finds that every failure has the passes' lines, or a line's words, in an order that no
// pass has.
func (q *inquiry) outOfOrder() string {
	if len(q.passed) == 0 {
		return ""
	}
	for _, items := range []itemizer{writtenLines, q.judged, writtenShapes, q.judgedWords} {
		if first, second, found := q.reordered(items); found {
			q.say("passes have %q before %q, and failures the other way round", first, second)
			return "The program does not keep one order. If the order has a meaning, mend the program. " +
				"If it has none, sort the output, or check each part with its own `text` condition."
		}
	}
	return ""
}

// itemizer cuts what an attempt showed into things that have an order.
type itemizer func(*timeline.Timeline) []string

func writtenLines(t *timeline.Timeline) []string { return linesOf(t.Output) }

func writtenShapes(t *timeline.Timeline) []string {
	lines := writtenLines(t)
	for i, line := range lines {
		lines[i] = timeline.Shape(line)
	}
	return lines
}

func (q *inquiry) judgedWords(t *timeline.Timeline) []string {
	return word.FindAllString(strings.Join(q.judged(t), "\n"), -1)
}

// reordered reports whether every failure has some two items the other way round from every pass, and
// gives the first such pair.
func (q *inquiry) reordered(items itemizer) (first, second string, found bool) {
	for _, failure := range q.failed {
		failed := items(failure)
		for _, pass := range q.wholePasses(items) {
			a, b, swap := swapped(items(pass), failed)
			// What is only reordered is all still there.
			lost := func(item string) bool { return !slices.Contains(failed, item) && q.inEveryPass(items, item) }
			if !swap || slices.ContainsFunc(items(pass), lost) {
				return "", "", false
			}
			if first == "" {
				first, second = a, b
			}
		}
	}
	return first, second, true
}

// wholePasses leaves out a pass that ended before the rest was written, which says nothing of its order.
func (q *inquiry) wholePasses(items itemizer) []*timeline.Timeline {
	return slices.DeleteFunc(slices.Clone(q.passed), func(p *timeline.Timeline) bool {
		some := items(p)
		return slices.ContainsFunc(q.passed, func(other *timeline.Timeline) bool {
			all := items(other)
			return len(some) < len(all) && slices.Equal(some, all[:len(some)])
		})
	})
}

func (q *inquiry) inEveryPass(items itemizer, item string) bool {
	return !slices.ContainsFunc(q.passed, func(p *timeline.Timeline) bool { return !slices.Contains(items(p), item) })
}

// tooSlow gives the case longer deadlines, and finds that the step then takes longer than it
// was allowed, and passes.
func (q *inquiry) tooSlow() string {
	if q.step == 0 || q.step > len(q.failures[0].Steps) {
		return ""
	}
	deadline := time.Duration(q.failures[0].Steps[q.step-1].TimeoutMS) * time.Millisecond
	slowest := func(attempts sample) (took time.Duration) {
		for _, a := range attempts {
			took = max(took, a.Steps[q.step-1].Took())
		}
		return took
	}
	unfinished := slices.Contains([]event.Reason{event.StillBusy, event.StillWaiting, event.StillDrawing, event.InputUnread, event.UpdateOpen}, q.failures[0].Reason)
	// An idle program may yet have a timer running, which passes that come late would show.
	if !unfinished && (q.failures[0].Reason != event.Mismatch || slowest(q.passes) < deadline/3) {
		return ""
	}
	d := *cmp.Or(q.failures[0].Disturbance, &event.Disturbance{Shake: event.Undisturbed})
	d.Patient = true
	const fewest, enough = 16, 2
	var patient, late sample
	for len(patient) < max(q.Attempts, fewest) && len(late) < enough && len(patient.failures()) < enough && !q.lab.Stopped() {
		patient = append(patient, q.try(&d)...)
		late = patient.passes().where(func(a *runs.Attempt) bool { return a.Steps[q.step-1].Took() > deadline })
	}
	took := slowest(slices.Concat(patient.passes(), q.passes))
	switch {
	case len(late) > len(patient.failures()):
		q.say("step %d ran out of its %s; given longer it passed, after as much as %s", q.step, ink.Duration(deadline), ink.Duration(took))
	case len(patient.failures()) == 0 && len(patient) > 0 && took > deadline*2/3:
		q.say("step %d ran out of its %s, and passes take as much as %s; with longer deadlines all %d attempts passed", q.step, ink.Duration(deadline), ink.Duration(took), len(patient))
	default:
		if len(patient.failures()) > 0 {
			q.say("step %d also fails with a much longer deadline, so it is not merely slow", q.step)
		}
		return ""
	}
	longer := max((3 * took).Round(time.Second), time.Second)
	q.amendment = &cases.Amendment{Step: q.step, Timeout: longer}
	return fmt.Sprintf("Give step %d timeout: %s, or make the program quicker. A longer deadline costs a pass nothing.",
		q.step, longer)
}

// varies finds a line that the passes agree on, and that failures have with other words or
// numbers in it.
func (q *inquiry) varies() string {
	answered := []event.Reason{event.Mismatch, event.Exited, event.BaselineDiffers, event.CommandMismatch}
	if len(q.passed) == 0 || !slices.Contains(answered, q.failures[0].Reason) {
		return ""
	}
	if q.errorShown() != "" {
		return ""
	}
	pass := q.judged(q.passed[0])
	checked := q.checkedIn(pass)
	for _, line := range checked {
		var others []string
		for _, f := range q.failed {
			lines := q.judged(f)
			if slices.Contains(lines, line) {
				others = nil
				break
			}
			if i := slices.IndexFunc(lines, func(other string) bool { return resembles(line, other) }); i >= 0 && !slices.Contains(others, lines[i]) {
				others = append(others, lines[i])
			}
		}
		if len(others) > 0 && q.inEveryPass(q.judged, line) {
			q.say("where passes show %q, failures show %q", line, others[:min(len(others), 3)])
			return q.volatileRemedy(line, others)
		}
	}
	// With nothing in common, it takes several different texts in one place to tell.
	var seen []string
	for i, line := range pass {
		if len(seen) >= 2 || !slices.Contains(checked, line) {
			continue
		}
		seen = nil
		for _, f := range q.failed {
			if lines := q.judged(f); len(lines) >= len(pass) && !slices.Contains(pass, lines[i]) && !slices.Contains(seen, lines[i]) {
				seen = append(seen, lines[i])
			}
		}
	}
	if len(seen) < 2 {
		return ""
	}
	q.say("in one place, failures show texts as different as %q", seen[:min(len(seen), 3)])
	return q.volatileRemedy("", seen)
}

// checkedIn returns the lines that share a word with what the step expected, or all if none
// does. What varies elsewhere is not why it failed.
func (q *inquiry) checkedIn(lines []string) []string {
	if f := q.failures[0]; f.Failure != nil && f.Reason != event.BaselineDiffers {
		expected := word.FindAllString(f.Failure.Expected, -1)
		checked := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			return !slices.ContainsFunc(word.FindAllString(line, -1), func(w string) bool { return len(w) > 1 && slices.Contains(expected, w) })
		})
		if len(checked) > 0 {
			return checked
		}
	}
	return lines
}

// resembles reports whether two lines differ only in numbers, or in no more than half their words.
func resembles(a, b string) bool {
	if timeline.Shape(a) == timeline.Shape(b) {
		return true
	}
	as, bs := word.FindAllString(a, -1), word.FindAllString(b, -1)
	same := 0
	for i := range min(len(as), len(bs)) {
		if as[i] == bs[i] {
			same++
		}
	}
	return same > 0 && len(as) == len(bs) && 2*same >= len(as)
}

func (q *inquiry) volatileRemedy(line string, seen []string) string {
	const fix = "; or pin what it comes from, such as a seed or a clock, through trigger.env."
	if len(seen) == 1 { // one other answer may well be an error, which no pattern should accept
		return fmt.Sprintf(
			"Failures show %q. If that is an error, mend the program. If both are right, accept both"+fix, seen[0])
	}
	if q.failures[0].Reason == event.BaselineDiffers {
		return "Mask what varies, as `assay baseline stability` offers to" + fix
	}
	if line == "" {
		return fmt.Sprintf("In step %d, check text that does not vary"+fix, q.step)
	}
	others := word.FindAllString(seen[0], -1)
	i := -1
	var pattern strings.Builder
	from := 0
	for _, at := range word.FindAllStringIndex(line, -1) {
		i++
		if i >= len(others) || others[i] != line[at[0]:at[1]] {
			pattern.WriteString(regexp.QuoteMeta(line[from:at[0]]) + `\w+`)
			from = at[1]
		}
	}
	pattern.WriteString(regexp.QuoteMeta(line[from:]))
	return fmt.Sprintf("If those are all right answers, accept them in step %d with regex: %s"+fix, q.step,
		"'"+strings.ReplaceAll(pattern.String(), "'", "''")+"'")
}
