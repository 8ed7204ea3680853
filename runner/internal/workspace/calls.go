package workspace

import (
	"errors"
	"slices"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/callhold"
	"github.com/assay/assay/runner/internal/verdict"
)

// watchCalls has the services, the targets and the commands among the steps watched from now on, and the
// call that the shaker names held.
func (w *Workspace) watchCalls() (err error) {
	hold := w.shaker.Amount
	if w.c.Trigger.Confined { // the system lets only one listener hear a process
		return errors.New("the calls of a confined program cannot be held; leave out trigger.confined")
	}
	if err := callhold.Available(); err != nil {
		return err
	}
	w.watcher, err = callhold.Start(callhold.Plan{
		Site: hold.Site, Delay: hold.Delay, Began: w.record.Began,
		Work: w.Box.Values["work"], Particulars: w.Box.Particulars(), Redact: w.record.Secrets.Showable,
	})
	if err != nil {
		return err
	}
	w.Keeper.Wrap = w.watcher.Wrap
	return nil
}

// reportCalls emits the calls so far. What is started from now on is not watched.
func (w *Workspace) reportCalls() {
	if w.watcher == nil {
		return
	}
	w.Keeper.Wrap = nil
	calls := w.watcher.Calls()
	w.record.Emit(event.Calls{Ref: w.record.Ref, Calls: calls})
	if w.shaker.Amount.Site != "" && !slices.ContainsFunc(calls, func(c event.Call) bool { return c.HeldUS > 0 }) {
		w.record.Constrain(verdict.NeverHeld)
	}
}
