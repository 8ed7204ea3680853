package history

import (
	"cmp"
	"database/sql"
	"errors"
	"os"
	"slices"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// writer adds to the index within one transaction, and keeps the first error.
type writer struct {
	*Index
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil && w.statements[query] == nil {
		w.statements[query], w.err = w.tx.PrepareContext(w.ctx, query)
	}
	if w.err == nil {
		_, w.err = w.statements[query].ExecContext(w.ctx, args...)
	}
}

// sync adds the runs that are new or have grown, and forgets those that are gone.
func (x *Index) sync() error {
	type indexed struct {
		size     int64
		finished bool
	}
	var id string
	var row indexed
	known := map[string]indexed{}
	if err := x.each("SELECT id, size, finished FROM runs", nil, []any{&id, &row.size, &row.finished}, func() { known[id] = row }); err != nil {
		return err
	}
	stored, err := runs.List(x.root)
	if err != nil {
		return err
	}
	sizes := map[runs.Run]int64{}
	for _, run := range stored {
		have, ok := known[run.ID]
		if !have.finished {
			if info, err := os.Stat(run.Path(event.EventsFile)); err == nil && (!ok || info.Size() != have.size) {
				sizes[run] = info.Size()
				continue // what is known of it is forgotten first
			}
		}
		delete(known, run.ID)
	}
	if len(sizes)+len(known) == 0 {
		return nil
	}
	w := &writer{Index: x, statements: map[string]*sql.Stmt{}}
	if w.tx, err = x.db.BeginTx(x.ctx, nil); err != nil {
		return err
	}
	for id := range known {
		w.forget(id)
	}
	for _, run := range slices.Backward(stored) {
		if size, wanted := sizes[run]; wanted {
			w.add(run, size)
		}
	}
	if w.err != nil {
		return errors.Join(w.err, w.tx.Rollback())
	}
	return w.tx.Commit()
}

// tally adds a run's ordinary attempts to the tallies, or with -1 takes them away.
func (w *writer) tally(run string, sign int) {
	w.exec(`INSERT INTO tallies (case_id, hash, code, adapter, pass, fail, unobserved, blocked, last_failure)
		SELECT case_id, hash, code, adapter, ?2 * sum(verdict = 'pass'), ?2 * sum(verdict = 'fail'), ?2 * sum(verdict = 'unobserved'),
			?2 * sum(verdict = 'blocked'), max(iif(verdict = 'pass', 0, started))
		FROM attempts INDEXED BY attempts_by_run WHERE run = ?1 AND ordinary GROUP BY case_id, hash, code, adapter
		ON CONFLICT DO UPDATE SET pass = pass + excluded.pass, fail = fail + excluded.fail, unobserved = unobserved + excluded.unobserved,
			blocked = blocked + excluded.blocked, last_failure = max(last_failure, excluded.last_failure)`, run, sign)
}

func (w *writer) forget(run string) {
	w.tally(run, -1)
	w.exec(`DELETE FROM tallies WHERE pass + fail + unobserved + blocked = 0 AND (case_id, code) IN (SELECT case_id, code FROM attempts WHERE run = ?)`, run)
	w.exec("DELETE FROM attempts WHERE run = ?", run)
	w.exec("DELETE FROM results WHERE run = ?", run)
	w.exec("DELETE FROM runs WHERE id = ?", run)
}

// circumstantial are the reasons that come from outside the code, and so are no flake.
var circumstantial = []event.Reason{
	event.Interrupted, event.Touched, event.MissingSecret, event.MissingProgram, event.Internal, event.AdapterFailed, event.OutcomeUnknown,
}

func (w *writer) add(run runs.Run, size int64) {
	type start struct {
		event.AttemptStarted
		at int64
	}
	var header event.RunStarted
	unfinished, open, finished := map[string]event.CaseInfo{}, map[event.Ref]start{}, false
	const addResult = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
	// A run that is damaged, or from a newer assay, counts for what can be read of it.
	_ = run.Scan(func(e event.Event, at int64) {
		switch e := e.(type) {
		case event.RunStarted:
			header = e
			header.Code = cmp.Or(e.Code, run.ID) // unknown code is the same only within the run
			for _, info := range e.Cases {
				unfinished[info.ID] = info
			}
		case event.AttemptStarted:
			open[e.Ref] = start{e, at}
		case event.AttemptFinished:
			began, info, disturbance := open[e.Ref], unfinished[e.Case], ""
			if delete(open, e.Ref); e.Disturbance != nil {
				disturbance = e.Disturbance.String()
			}
			if e.Attempt > 0 {
				w.exec("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
					e.Case, run.ID, began.at, e.Attempt, info.Hash, header.Code, header.Revision, cmp.Or(began.Adapter, info.Adapter), string(e.Verdict), string(e.Reason),
					e.Signature(), e.DurationMS, began.Time.UnixMilli(), disturbance, disturbance == "" && !slices.Contains(circumstantial, e.Reason))
			}
		case event.CaseFinished:
			delete(unfinished, e.ID)
			w.exec(addResult, e.ID, header.Stress, run.ID, at, string(e.Verdict), string(e.Reason), e.Counted, string(e.Cause))
		case event.RunFinished:
			finished = true
		}
	}, 0, nil, event.RunStarted{}, event.AttemptStarted{}, event.AttemptFinished{}, event.CaseFinished{}, event.RunFinished{})
	for id, info := range unfinished {
		w.exec(addResult, id, header.Stress, run.ID, 0, string(event.Unobserved), string(event.Interrupted), info.Counted, "")
	}
	w.tally(run.ID, 1)
	w.exec("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", run.ID, header.Revision, header.Code, header.Time.UnixMilli(), size, finished)
}
