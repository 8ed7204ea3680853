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
	// Teardown follows the last check. Tickers and open sockets are not waited for.
	Teardown Sequel = iota
	// Inspection judges what the program has done outside the terminal.
	Inspection
	// Intervention is a command, which may inspect or may be more input. After another such
	// command it waits only for work that is under way.
	Intervention
)

// Finish lets the program finish with the last input. If it has not by the deadline, or has left
// input unread, the error is a [*Miss]. Unlike a check, it needs no program that reads the terminal.
func (s *Session) Finish(ctx context.Context, sequel Sequel) error {
	timeout := s.timeout()
	unprompted := sequel == Teardown && !s.given || sequel == Intervention && s.indirect
	if unprompted {
		timeout = min(timeout, s.horizon())
	}
	w := s.newWatch(timeout, nil)
	w.question.Effects = sequel != Teardown
	w.question.Brief = sequel == Teardown || unprompted
	defer w.noteLongWait()
	for {
		w.look()
		if w.probed && (w.seen.Exit == nil) == (w.activity.State != Exited) {
			if w.finished() {
				return w.leftUnread(sequel)
			}
			if miss := w.unfinished(); miss != nil {
				return miss
			}
		} else if w.probed && w.overdue() && w.seen.Exit == nil {
			return nil // the device was closed
		}
		if err := w.pause(ctx); err != nil {
			return err
		}
	}
}

func (w *watch) finished() bool {
	a, o := w.activity, w.outlook
	switch {
	case a.State == Exited || w.session.suspended(a):
		return true
	case a.Unread && !a.onlyReplies:
		return false
	case !w.sighted() && a.State == Waiting:
		return time.Since(w.changedAt) >= quietAlone
	case !w.sighted():
		return w.settled() || w.question.Brief && !w.session.given
	case a.State == Busy || a.State == Waiting && a.Stopped || o.Work != "" || o.Due != "":
		return false
	case w.question.Brief:
		return true
	}
	return o.Chore == "" && (!o.Unsure || a.State != Idle || w.calm >= quietFrames)
}

// leftUnread returns a miss for input that will now never be read.
func (w *watch) leftUnread(sequel Sequel) error {
	a := w.activity
	switch {
	case a.Unread && a.State == Exited:
		return newMiss(InputUnread, w.seen, "the program "+w.seen.Exit.Describe()+" without reading the last input")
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
