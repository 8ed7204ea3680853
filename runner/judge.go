package runner

import (
	"context"
	"reflect"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// judge records the verdict. What stopped the steps comes before trouble that
// they went on from.
func (a *attempt) judge(h *halt) {
	if h == nil || h.reason != event.Touched {
		h = graver(h, a.deferred)
	}
	for _, t := range a.terminals {
		exit := t.session.UncheckedExit()
		if missing := notFound(exit, t.device.Observe().Output); missing != nil && (h == nil || h.reason != event.Interrupted) {
			h = a.at(t.pos, missing)
		} else {
			h = a.weighExit(t, h)
		}
	}
	if missing := a.windowNotFound(); missing != nil && (h == nil || h.reason != event.Interrupted) {
		h = a.at(a.Trigger.Run.Pos, missing)
	}
	for _, s := range a.services {
		if trouble := s.Trouble(); trouble != "" && (h == nil || h.reason != event.ServiceFailed) {
			a.note("the service %s %s during the case", s.Name, trouble)
			if log, _ := s.Log.Bytes(); h != nil {
				h.failure.Logs = append(h.failure.Logs, tail("service "+s.Name, log)...)
			}
		}
	}
	if a.proxy != nil && h != nil {
		h.failure.Logs = append(h.failure.Logs, a.proxyLog()...)
	}
	a.keepObserved()
	if h == nil {
		return
	}
	if h.failure.File == "" {
		h.failure.Location = a.info.Location
	}
	a.outcome.Verdict, a.outcome.Reason, a.outcome.Failure = h.reason.Info().Verdict, h.reason, h.redacted(a.secrets)
}

// showLast adds to an oracle's failure what the target was showing meanwhile.
func (a *attempt) showLast(ctx context.Context, h *halt) {
	if a.current != nil {
		h.failure.Screen = a.current.device.Observe().Frame
	} else if a.page != nil {
		a.keepPage(ctx, &event.StepFinished{}, h, false)
	}
}

func (a *attempt) windowNotFound() *halt {
	if a.page == nil {
		return nil
	}
	last := a.page.session.Last()
	if n := len(last.Console); n > 0 {
		return notFound(last.Exit, []byte(last.Console[n-1].Text))
	}
	return nil
}

// weighCheck notes whether the last word so far is only what was made out in pixels.
func (a *attempt) weighCheck(step cases.Step, d done) {
	e, isExpect := step.Action.(cases.Expect)
	waits := isExpect && reflect.DeepEqual(e, cases.Expect{Settled: e.Settled, Idle: e.Idle, Hold: e.Hold})
	switch {
	case d.weak && waits:
		a.checks--
	case d.weak:
		a.guidedAt = a.stepNumber
		a.constrain("Some steps were guided by what was made out in pixels, which proves nothing by itself")
	case !waits && slices.Contains([]string{"expect", "snapshot", "run", "oracle"}, step.Kind):
		a.guidedAt = 0
	}
}

// unbacked says why pixels that have had the last word make no pass, if they have.
func (a *attempt) unbacked() *halt {
	if a.guidedAt == 0 || len(a.Oracles) > 0 {
		return nil
	}
	return a.atStep(a.guidedAt, a.Steps[a.guidedAt-1], &halt{reason: event.WeakEvidence, failure: event.Failure{
		Observed: "it was made out in pixels, which can guide a step and cannot prove it", Detail: "follow it with a snapshot or an oracle",
	}})
}
