package runner

import "github.com/assay/assay/runner/event"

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
	if a.page != nil {
		a.keepObserved()
	}
	if h == nil {
		return
	}
	if h.failure.File == "" {
		h.failure.Location = a.info.Location
	}
	a.outcome.Verdict, a.outcome.Reason, a.outcome.Failure = h.reason.Info().Verdict, h.reason, h.redacted(a.secrets)
}
