package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Notices   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitTrouble `xml:"failure"`
	Reruns  []junitRerun  `xml:"rerunFailure"`
	Flakes  []junitRerun  `xml:"flakyFailure"`
	Skipped *junitTrouble `xml:"skipped"`
	Error   *junitTrouble `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitTrouble struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitRerun struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Trace   string `xml:"stackTrace"`
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }

// JUnit writes one testcase for each case. A fail is a failure, and any other that is no pass is an
// error, or skipped if it does not count. The encoder replaces what XML forbids.
func JUnit(w io.Writer, s Source) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "assay", Time: seconds(s.DurationMS)}, Timestamp: s.Started.UTC().Format("2006-01-02T15:04:05")}
	results := s.Cases
	if s.Verdict != event.Pass && len(troubled(results)) == 0 && (s.Shard == nil || len(results) > 0) {
		results = append(slices.Clone(results), event.Result{
			CaseInfo: event.CaseInfo{ID: "the run", Counted: true}, Outcome: event.Outcome{Verdict: s.Verdict, Reason: event.NoCheck, Failure: &event.Failure{Observed: nothingCounted}},
		})
	}
	for _, notice := range s.Notices {
		suite.Notices += ink.Safe(notice) + "\n"
	}
	for i := range results {
		suite.add(&results[i])
	}
	_, err := io.WriteString(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return cmp.Or(err, encoder.Encode(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}{junitCounts: suite.junitCounts, Suite: suite}))
}

func kind(o *event.Outcome) string { return ink.Safe(string(o.Verdict) + ": " + string(o.Reason)) }

func (s *junitSuite) add(r *event.Result) {
	c := junitCase{Name: ink.Safe(r.ID), Class: ink.Safe(cmp.Or(r.File, "assay")), Time: seconds(r.DurationMS)}
	trouble := &junitTrouble{gist(&r.Outcome), kind(&r.Outcome), ink.Safe(place(r).String()) + "\n" + tell(r)}
	switch s.Tests++; {
	case r.Verdict == event.Pass:
		c.Output = tell(r)
	case !r.Counted:
		s.Skipped, c.Skipped = s.Skipped+1, &junitTrouble{Message: "not counted; " + trouble.Type + ": " + trouble.Message}
	case r.Verdict == event.Fail:
		s.Failures, c.Failure = s.Failures+1, trouble
	default:
		s.Errors, c.Error = s.Errors+1, trouble
	}
	attempts := &c.Reruns
	if r.Flaky {
		attempts = &c.Flakes
	}
	for _, a := range r.Attempts {
		if a.Verdict != event.Pass && r.Verdict != event.Pass && len(r.Attempts) > 1 {
			*attempts = append(*attempts, junitRerun{gist(&a.Outcome), kind(&a.Outcome), fmt.Sprint("attempt ", a.Number)})
		}
	}
	s.Cases = append(s.Cases, c)
}
