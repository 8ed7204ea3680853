package ptydriver

import (
	"cmp"
	"context"
	"time"
)

// Sequel is what comes after [Session.Finish]. It decides how much is worth waiting for.
type Sequel uint8

// The sequels.
const (
	// Teardown follows the last check. Loops that may never end are not waited for.
	Teardown Sequel = iota
	// Inspection judges what the program has done outside the terminal.
	Inspection
	// Intervention is a command, which may inspect or may be more input.
	Intervention
)

// Finish lets the program, and the case's other processes, finish with the last input. If they have
// not by the deadline, or input is left unread, the error is a [*Miss]. Unlike a check, it needs no
// program that reads the terminal. Before any input, only an Inspection waits for a ticker.
func (s *Session) Finish(ctx context.Context, sequel Sequel) error {
	timeout := s.timeout()
	if sequel == Teardown && !s.given {
		timeout = min(timeout, s.horizon())
	}
	w := s.newWatch(timeout, nil)
	w.question.Brief = sequel != Inspection && !s.given && !s.indirect
	w.question.Last = sequel == Teardown
	defer w.noteLongWait()
	for {
		w.look()
		ended := w.activity.State == Exited
		switch {
		case !w.probed || !ended && w.seen.Exit != nil:
		case ended && sequel == Teardown || w.finished():
			if !w.question.Brief && !w.question.Last {
				w.noteWhatIsLeft()
			}
			return w.leftUnread(sequel)
		default:
			if miss := w.unfinished(); miss != nil {
				return miss
			}
		}
		if err := w.pause(ctx); err != nil {
			return err
		}
	}
}

func (w *watch) noteWhatIsLeft() {
	switch {
	case w.outlook.Unseen != "":
		w.session.caveat(HorizonOnly)
	case w.outlook.Later != "":
		w.session.caveat(TimerBeyond)
	}
}

func (w *watch) finished() bool {
	a, o := w.activity, w.outlook
	switch {
	case a.State == Exited:
		return o.Holder() == "" || w.question.Brief && o.Work == "" && o.Due == ""
	case w.session.suspended(a):
		return true
	case a.Unread && !a.onlyReplies:
		return false
	case !w.knowsWakers() && a.State == Waiting:
		return time.Since(w.changedAt) >= quietAlone
	case !w.knowsWakers():
		return w.settled() || w.question.Brief
	}
	return w.nothingLeftToDo()
}

// nothingLeftToDo is finished for a living program of which it is known what can wake it.
func (w *watch) nothingLeftToDo() bool {
	a, o := w.activity, w.outlook
	switch {
	case a.State == Busy || a.State == Waiting && a.Stopped || o.Work != "" || o.Due != "":
		return false
	case w.question.Brief || w.question.Last:
		return true
	}
	return o.Chore == "" && (!o.Unsure || a.State != Idle || w.calm >= quietFrames)
}

// leftUnread returns a miss for input that will now never be read.
func (w *watch) leftUnread(sequel Sequel) error {
	a := w.activity
	switch {
	case a.Unread && a.State == Exited && w.seen.Exit != nil:
		return newMiss(InputUnread, w.seen, "the program "+w.seen.Exit.Describe()+" without reading the last input")
	case a.discarded && a.State != Busy && (sequel == Teardown || a.State == Exited):
		if w.session.neverIdle || !w.session.answeredAnew {
			return newMiss(InputUnread, w.seen, "the program discarded the last input without reading it")
		}
		w.session.caveat(inputDiscarded) // it waited for any key, and has answered
	case sequel != Teardown:
	case a.Unread && !a.onlyReplies:
		return newMiss(InputUnread, w.seen, "the program is stopped, and has not read the last input")
	case a.openLine != "" && !w.session.lineChecked:
		miss := newMiss(InputUnread, w.seen, "the program never read the last input")
		miss.Detail = openLineAdvice
		return miss
	}
	return nil
}

const openLineAdvice = "the terminal is in line mode, where a program gets nothing until Enter"

// unfinished returns a miss once there is no point in waiting on.
func (w *watch) unfinished() *Miss {
	a, o := w.activity, w.outlook
	if !w.overdue() || w.inOvertime() && (o.Chore == "" || o.Work != "" || o.Due != "") && !a.Unread {
		return nil
	}
	switch {
	case a.Unread && !a.onlyReplies:
		return newMiss(InputUnread, w.seen, "the program has not read the last input")
	case a.State == Waiting && a.Stopped:
		return newMiss(StillBusy, w.seen, "the program is stopped")
	case a.State == Busy && o.Work == "":
		return newMiss(StillBusy, w.seen, "the program is still computing")
	case o.Work != "":
		return newMiss(StillBusy, w.seen, o.Work)
	}
	return newMiss(StillWaiting, w.seen, cmp.Or(o.Holder(), "the screen is still changing"))
}
