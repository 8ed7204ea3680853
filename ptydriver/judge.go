package ptydriver

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/screen"
)

// judge says whether a condition is true of one observation. When that may be
// trusted is the expectation's business.
type judge struct {
	Condition
	session *Session
	// pattern is Regex as it is looked for.
	pattern *regexp.Regexp
	checks  []Check
	also    []*judge
	not     *judge
	// searched is how far the stream is known not to hold Output.
	searched int
	lost     bool
	// tall is short with its scrollback.
	short, tall *screen.Frame
}

// view returns an observation as Text, Regex and Absent are to see it.
func (j *judge) view(seen Observation) Observation {
	switch {
	case j.In == TheStream:
		seen.Frame = nil
	case j.In == WithScrollback && seen.Frame != nil:
		if seen.Frame != j.short {
			j.short = seen.Frame
			j.tall = seen.Frame.WithScrollback()
		}
		seen.Frame = j.tall
	}
	return seen
}

// partlyLost reports whether some of what is searched was not kept, or cannot be seen.
func (j *judge) partlyLost(seen Observation) bool {
	if seen.Frame == nil || j.In == TheStream {
		return seen.Dropped > 0 || seen.Doubt == EscapeOpen && j.claimsAbsence()
	}
	return j.In == WithScrollback && seen.Frame.Scrollback.Dropped()
}

func newJudge(c Condition, s *Session) judge {
	j := judge{Condition: c, session: s, pattern: withDrawnTabs(c.Regex), checks: c.allChecks(s.bellsBefore)}
	for _, also := range c.Also {
		j.also = append(j.also, new(newJudge(also, s)))
	}
	if c.Not != nil {
		j.not = new(newJudge(*c.Not, s))
	}
	return j
}

// finding is the result of weighing one observation.
type finding struct {
	unmet     part
	groups    map[string]string
	outputEnd int
	// lost says that the answer may have been in output that was not kept.
	lost      bool
	wrongExit bool
	// untold says why the answer cannot be read from the screen.
	untold error
	// also is the further search that is unmet.
	also *judge
	// oldOutput says that the Output match came before the last input.
	oldOutput bool
	// unfinished says that the Regex match ends at the cursor, where more text would
	// change what it captures or break its anchor.
	unfinished bool
}

func (f finding) holds() bool { return f.unmet == partNone }

func (j *judge) searches() bool { return j.Text != "" || j.Regex != nil }

// showsSomething reports whether any part needs the screen to be a certain way,
// as opposed to merely lacking something.
func (j *judge) showsSomething() bool {
	return j.searches() || len(j.also) > 0 || len(j.checks) > 0 || len(j.Modes) > 0
}

func (j *judge) claimsAbsence() bool {
	return len(j.Absent) > 0 || j.Count != nil || len(denials(j.checks)) > 0 || j.not != nil ||
		slices.ContainsFunc(j.also, (*judge).claimsAbsence)
}

func (j *judge) readsScreen() bool {
	return j.showsSomething() || len(j.Absent) > 0 || j.Output != "" || j.Settled || j.not != nil && j.not.readsScreen()
}

// restingPart returns the part of the condition that could be true without the program having
// answered the last input, or nil if there is none. That is an absence, an exact count, which claims
// that no more will come, and whatever was already true.
func (j *judge) restingPart(before Observation) *Condition {
	wasTrue := func(c Condition) bool {
		part := newJudge(c, j.session)
		return part.showsSomething() && part.shows(before, &finding{}, true) == partNone
	}
	search := Condition{Within: j.Within, Place: j.Place, In: j.In, Look: j.Look}
	text, regex, part := search, search, search
	text.Text = j.Text
	regex.Regex = j.Regex
	part.Absent = j.Absent
	part.Count = j.Count
	part.Healthy = j.Healthy
	part.Checks = denials(j.checks)
	if j.not != nil && j.not.readsScreen() {
		part.Not = j.Not
	}
	if j.Count != nil || wasTrue(text) {
		part.Text = j.Text
	}
	if j.Count != nil || wasTrue(regex) {
		part.Regex = j.Regex
	}
	for _, also := range j.Also {
		if also.Count != nil || wasTrue(also) {
			part.Also = append(part.Also, also)
		}
	}
	if wasTrue(j.Condition) {
		part.Checks = j.checks
		part.Modes = j.Modes
	}
	if rest := newJudge(part, j.session); !rest.restsOnScreen() && !part.Healthy {
		return nil
	}
	return &part
}

// restsOnScreen reports whether a resting part says anything about what is shown.
func (j *judge) restsOnScreen() bool { return j.showsSomething() || len(j.Absent) > 0 || j.Not != nil }

func (j *judge) evaluate(seen Observation) finding {
	var f finding
	// The stream is searched first and always, before any of it is dropped.
	output := j.findOutput(seen, &f)
	switch {
	case j.Exit != nil && (seen.Exit == nil || !seen.Exit.Is(*j.Exit)):
		f.unmet = partExit
		f.wrongExit = true
	case j.Restored != nil && (seen.Exit == nil || (len(j.session.leftOver(seen)) == 0) != *j.Restored):
		f.unmet = partRestored
	case j.Healthy && j.session.harmOf(seen).String() != "":
		f.unmet = partHealthy
	default:
		f.unmet = j.shows(seen, &f, false)
	}
	switch {
	case f.unmet != partNone:
	case j.present(seen) != "":
		f.unmet = partAbsent
	case !output:
		f.unmet = partOutput
		f.lost = j.lost
	case j.not != nil:
		j.negate(seen, &f)
	}
	if j.partlyLost(seen) {
		if f.unmet == partNone && (len(j.Absent) > 0 || j.Count != nil) {
			f.unmet = partAbsent
			f.lost = true
		}
		f.lost = f.lost || (f.unmet == partText || f.unmet == partRegex) && !j.tooMany(j.view(seen))
	}
	return f
}

// shows returns the first unmet part of those that showsSomething counts. The line discipline of an
// earlier observation is not known, so there its modes count as met.
func (j *judge) shows(seen Observation, f *finding, earlier bool) part {
	if f.untold = j.findPlace(seen); f.untold != nil {
		return partPlace
	}
	if j.Text != "" && !j.showsText(j.view(seen)) {
		return partText
	}
	if j.Regex != nil && !j.showsRegex(j.view(seen), f) {
		return partRegex
	}
	if j.missesAlso(seen, f) {
		return partAlso
	}
	if check, found := firstUnmet(j.checks, seen.Frame); found != "" {
		f.untold = check.whyUntold(seen.Frame)
		return partChecks
	}
	modes := j.Modes
	if earlier {
		ofTheLine := func(m ModeIs) bool { return m.Mode == ModeEcho || m.Mode == ModeRaw }
		modes = slices.DeleteFunc(slices.Clone(modes), ofTheLine)
	}
	if len(j.unmetModes(modes, seen)) > 0 {
		return partModes
	}
	return partNone
}

// tooMany reports whether there are more matches than Count, which no lost text could make right.
func (j *judge) tooMany(seen Observation) bool {
	over := func(matches []screen.Match) bool { return len(j.accepted(seen, matches)) > *j.Count }
	return j.Count != nil &&
		(j.Text != "" && over(j.findText(seen, j.Text, findOnScreen)) || j.Regex != nil && over(j.findRegex(seen)))
}

func (j *judge) wantsNone() bool { return j.Count != nil && *j.Count == 0 }

// enough reports whether there are as many matches as are wanted.
func (j *judge) enough(seen Observation, matches []screen.Match) bool {
	switch {
	case j.Count == nil:
		return len(j.accepted(seen, matches)) > 0
	case j.wantsNone(): // as with absence, echo is on the screen too
		return !slices.ContainsFunc(matches, func(m screen.Match) bool { return j.styled(seen, m) })
	}
	return len(j.accepted(seen, matches)) == *j.Count
}

func (j *judge) showsText(seen Observation) bool {
	find := findOnScreen
	if j.wantsNone() {
		find = findWithAnyTabs
	}
	return j.enough(seen, j.findText(seen, j.Text, find))
}

// showsRegex also notes what the newest match captures.
func (j *judge) showsRegex(seen Observation, f *finding) bool {
	matches := j.findRegex(seen)
	if !j.enough(seen, matches) {
		return false
	}
	if accepted := j.accepted(seen, matches); len(accepted) > 0 {
		newest := accepted[len(accepted)-1]
		f.groups = newest.Groups
		f.unfinished = endsAtCursor(seen, newest) && (f.groups != nil || strings.HasSuffix(j.Regex.String(), "$"))
	}
	return true
}

func endsAtCursor(seen Observation, m screen.Match) bool {
	if seen.Frame == nil {
		return !bytes.HasSuffix(seen.Output, []byte("\n"))
	}
	beforeCursor := screen.Point{Row: seen.Frame.Cursor.Row, Col: seen.Frame.Cursor.Col - 1}
	return len(m.Cells) > 0 && m.Cells[len(m.Cells)-1] == beforeCursor
}

// offScreen reports whether an absence is looked for where there is no screen.
func (j *judge) offScreen(seen Observation) bool {
	if seen.Frame == nil {
		return false
	}
	outside := func(j *judge) bool {
		_, on := j.Within.Clip(seen.Frame.Size)
		return !on
	}
	return (len(j.Absent) > 0 || j.wantsNone()) && outside(j) || j.not != nil && outside(j.not) ||
		slices.ContainsFunc(j.also, func(also *judge) bool { return also.offScreen(seen) })
}

func (j *judge) unmetModes(want []ModeIs, seen Observation) []ModeIs {
	if len(want) == 0 {
		return nil
	}
	line := j.session.device.Line()
	return slices.DeleteFunc(slices.Clone(want), func(m ModeIs) bool { return m.is(modesOf(seen), line) })
}

// present returns the first of the Absent texts that is there. Text can be on the screen and not in the
// stream, as when the cursor moves between its words.
func (j *judge) present(seen Observation) string {
	found := j.presentIn(j.view(seen))
	if found == "" && j.In == TheStream && seen.Frame != nil {
		return j.presentIn(seen)
	}
	return found
}

func (j *judge) presentIn(view Observation) string {
	for _, text := range j.Absent {
		if len(j.findText(view, text, findWithAnyTabs)) > 0 {
			return text
		}
	}
	return ""
}

// matchLimit is how many matches in a stream are enough to judge by.
func (j *judge) matchLimit() int {
	if j.Count == nil {
		return 1
	}
	return *j.Count + 1
}

func (j *judge) findText(
	seen Observation, text string, onScreen func(*screen.Frame, string, screen.Rect) []screen.Match,
) []screen.Match {
	if seen.Frame != nil {
		return onScreen(seen.Frame, text, j.Within)
	}
	return make([]screen.Match, min(bytes.Count(seen.Output, []byte(text)), j.matchLimit()))
}

func (j *judge) findRegex(seen Observation) []screen.Match {
	if seen.Frame != nil {
		return seen.Frame.FindPattern(j.pattern, j.Within)
	}
	found := j.Regex.FindAllSubmatchIndex(seen.Output, j.matchLimit())
	if seen.Dropped > 0 && len(found) > 0 && found[0][0] == 0 { // where the stream was cut is not where it, a line or a word starts
		found = j.Regex.FindAllSubmatchIndex(seen.Output, j.matchLimit()+1)[1:]
	}
	var matches []screen.Match
	for _, at := range found {
		matches = append(matches, screen.Match{Groups: pattern.NamedGroups(j.Regex, seen.Output, at)})
	}
	return matches
}

// accepted keeps the matches that the program drew itself in the
// right style.
func (j *judge) accepted(seen Observation, matches []screen.Match) []screen.Match {
	return slices.DeleteFunc(slices.Clone(matches), func(m screen.Match) bool { return echoed(seen, m) || !j.styled(seen, m) })
}

func echoed(seen Observation, m screen.Match) bool {
	return slices.ContainsFunc(m.Cells, func(p screen.Point) bool { return seen.Frame.At(p).Echo })
}

func (j *judge) styled(seen Observation, m screen.Match) bool {
	_, wrong := j.wrongStyle(seen, m)
	return !wrong
}

// wrongStyle finds a cell of the match that the Look refuses. Programs often
// leave the blanks between styled words unstyled, so those count only in a
// match that has nothing else.
func (j *judge) wrongStyle(seen Observation, m screen.Match) (screen.Style, bool) {
	if j.Look == (Look{}) {
		return screen.Style{}, false
	}
	allBlank := strings.TrimSpace(m.Text) == ""
	for _, p := range m.Cells {
		if c := seen.Frame.At(p); (allBlank || c.Text != " ") && !j.Look.accepts(c.Style) {
			return c.Style, true
		}
	}
	return screen.Style{}, len(m.Cells) == 0
}

func (j *judge) findOutput(seen Observation, f *finding) bool {
	if j.Output == "" {
		return true
	}
	want := []byte(strings.ReplaceAll(j.Output, "\r", ""))
	from := max(j.searched, j.session.outputFrom) - seen.Dropped
	if from < 0 {
		from = 0
		j.lost = true
	}
	i := bytes.Index(seen.Output[from:], want)
	if i < 0 {
		j.searched = seen.Dropped + max(from, len(seen.Output)-len(want)+1)
		return false
	}
	j.searched = seen.Dropped + from + i
	f.outputEnd = j.searched + len(want)
	before := j.session.before
	if inputAt := before.Dropped + len(before.Output); f.outputEnd <= inputAt {
		f.oldOutput = !bytes.Contains(seen.Output[max(inputAt-seen.Dropped, 0):], want)
	}
	return true
}
