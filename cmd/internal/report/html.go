package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// page is the data that page.js draws, always as text.
type page struct {
	Verdict event.Verdict `json:"verdict"`
	About   string        `json:"about"`
	Notices []string      `json:"notices"`
	Cases   []pageCase    `json:"cases"`
	gallery
}

type pageCase struct {
	ID       string        `json:"id"`
	Verdict  event.Verdict `json:"verdict"`
	Reason   event.Reason  `json:"reason,omitempty"`
	Counted  bool          `json:"counted"`
	Flaky    bool          `json:"flaky,omitempty"`
	Scenario string        `json:"scenario,omitempty"`
	About    string        `json:"about"`
	Story    string        `json:"story,omitempty"`
	Cause    string        `json:"cause,omitempty"`
	Commands []command     `json:"commands,omitempty"`
	Replays  []replay      `json:"replays,omitempty"`
	Diffs    []diff        `json:"diffs,omitempty"`
	// LeftOut says that the page had no room for its evidence.
	LeftOut bool `json:"leftOut,omitempty"`
}

// HTML writes one page that needs no other file, and may load none.
func HTML(w io.Writer, s Source) error {
	const room, mostPassesReplayed = 30 << 20, 100
	ids := s.Runs
	if s.Run != "" {
		ids = []string{s.Run}
	}
	var short []string
	for _, id := range ids {
		short = append(short, runs.Short(id))
	}
	p := page{Verdict: s.Verdict, Notices: []string{}, Cases: []pageCase{}, About: fmt.Sprintf("%s · %s · %s · run %s",
		plain(story.Counts(s.Cases)), ink.Millis(s.DurationMS), s.Started.UTC().Format(time.DateTime+" MST"), strings.Join(short, ", "))}
	for _, notice := range s.Notices {
		p.Notices = append(p.Notices, ink.Safe(notice))
	}
	evidence, passes := evidence{Source: s, attempts: map[string]map[string][]runs.Attempt{}, wanted: map[string]bool{}}, 0
	results := gravestFirst(s.Cases)
	for _, r := range results {
		if r.Verdict == event.Pass {
			passes++
		}
		evidence.wanted[r.ID] = r.Verdict != event.Pass || passes <= mostPassesReplayed
	}
	for _, r := range results {
		c := describe(&r)
		c.Commands = s.commands(&r)
		if c.LeftOut = p.size > room || !evidence.wanted[r.ID]; !c.LeftOut && r.Reason != event.ShardMissing {
			c.Replays, c.Diffs = evidence.replays(&r, &p.gallery), evidence.diffs(&r, &p.gallery)
		}
		p.Cases = append(p.Cases, c)
	}
	data, err := json.Marshal(p) // which escapes <, and so cannot end its element
	if err != nil {
		return err
	}
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", allow(pageCSS), allow(pageJS))
	_, err = strings.NewReplacer("{{policy}}", policy, "{{style}}", pageCSS, "{{data}}", string(data), "{{script}}", pageJS).WriteString(w, pageHTML)
	return err
}

func allow(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func describe(r *event.Result) pageCase {
	c := pageCase{ID: ink.Safe(r.ID), Verdict: r.Verdict, Reason: r.Reason, Counted: r.Counted, Flaky: r.Flaky, Scenario: ink.Safe(strings.Join(strings.Fields(r.Scenario), " "))}
	if r.File != "" {
		c.About = ink.Safe(fmt.Sprintf("%s · %s (%s) · %s", place(r), r.Adapter, r.Plane, ink.Millis(r.DurationMS)))
	}
	told := *r
	if told.Diagnosis = nil; r.Diagnosis != nil {
		c.Cause = plain(flake.Tell(story.Teller{}, r.Diagnosis)...)
	}
	if r.Failure != nil && len(r.Recordings) > 0 { // the replay shows the screen, in colour
		told.Failure = new(*r.Failure)
		told.Failure.Screen = nil
	}
	c.Story = tell(&told)
	return c
}
