package event

// Tally folds a stream, live or stored, into a Report. The zero Tally is ready.
type Tally struct {
	report   Report
	index    map[string]int
	finished bool
}

// Add takes the next event.
func (t *Tally) Add(e Event) {
	switch e := e.(type) {
	case RunStarted:
		t.report = Report{Version: e.Version, Run: e.Run, Started: e.Time, Revision: e.Revision, Shard: e.Shard, Cases: make([]Result, len(e.Cases))}
		t.index = make(map[string]int, len(e.Cases))
		unfinished := Outcome{Verdict: Unobserved, Reason: Interrupted, Diagnostics: Diagnostics{Version: 1}}
		for i, info := range e.Cases {
			t.index[info.ID] = i
			t.report.Cases[i] = Result{CaseInfo: info, Outcome: unfinished}
		}
	case Notice:
		t.report.Notices = append(t.report.Notices, e.Message)
	case CaseFinished:
		if i, ok := t.index[e.ID]; ok {
			t.report.Cases[i] = e.Result
		}
	case RunFinished:
		t.report.DurationMS = e.DurationMS
		t.report.Interrupted = e.Interrupted
		t.finished = true
	}
}

// Report returns the run so far, with its cases in the order of their files. A
// stream that was cut short reads as an interrupted run.
func (t *Tally) Report() Report {
	r := t.report
	r.Verdict = Overall(r.Cases)
	r.Interrupted = r.Interrupted || !t.finished
	return r
}
