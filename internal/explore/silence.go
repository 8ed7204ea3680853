package explore

import (
	"context"
	"slices"
	"time"

	"github.com/assay/assay/internal/ink"
)

// longSilence is how many inputs in a row must go unanswered before a walk asks whether the program is stuck.
const longSilence = 15

// written counts the text that the program has written.
func (v *visit) written() int {
	seen := v.Session.Observe()
	return seen.Dropped + len(seen.Output)
}

// checkSilence ends a walk on which the program has stopped answering, if a key is known that should end it.
func (w *walk) checkSilence(ctx context.Context) {
	if w.over || w.silent < longSilence {
		return
	}
	w.e.atlas.mu.Lock()
	quit := w.here.place.quit
	w.e.atlas.mu.Unlock()
	if quit == nil || w.Device.Probe().Alone {
		return
	}
	w.over = true
	if o := w.watchSilence(ctx, *quit, w.e.patience(0)); ctx.Err() == nil {
		w.e.suspect(o)
	}
}

// watchSilence looks for a hang that leaves no key unread, because one thread reads the keys for another that is stuck.
// The program must ignore the key that quits, and then every other key, as it may be waiting for a certain one.
func (v *visit) watchSilence(ctx context.Context, quit input, limit time.Duration) outcome {
	const interval = 10 * time.Millisecond
	o := v.outcome()
	frame, wrote := v.frame(), v.written()
	silent := func() bool {
		return ctx.Err() == nil && v.Session.Observe().Exit == nil && v.written() == wrote && v.frame().SameCells(frame)
	}
	keys := []input{quit}
	for _, option := range slices.Concat(namedKeys, characterKeys) {
		if option.input != interrupt {
			keys = append(keys, option.input)
		}
	}
	for _, in := range append(keys, quit) {
		if v.give(ctx, in) != answered || !silent() {
			return o
		}
	}
	for began := time.Now(); time.Since(began) < limit && silent(); {
		time.Sleep(interval)
	}
	if silent() {
		o.kind = Hang
		o.mark = "silent"
		o.watched = limit
		o.ignored = &quit
		o.summary = "the program read its keys, but answered none for " + ink.Duration(limit) + ", and " +
			quit.key.String() + " no longer ended it"
	}
	return o
}
