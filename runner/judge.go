package runner

import (
	"context"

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
		} else if exit != nil && exit.Crashed() && h == nil {
			a.note("the program on %s %s, and no step checks how it ends", t.name, exit.Describe())
		}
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
		a.keepPage(ctx, &event.StepFinished{}, h)
	}
}
