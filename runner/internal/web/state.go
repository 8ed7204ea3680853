package web

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/runner/backend"
)

// State is what a driver has heard about one attempt's tabs. It is safe for concurrent use, and
// the zero State is ready.
type State struct {
	mu sync.Mutex
	// tabs has every tab that was opened, with "" for one that has closed. turns has the open
	// ones, the current one last.
	tabs, turns []string
	dialogs     map[string]*Dialog
	lost        error
	// interrupt ends the call in progress on the tab busy, which a dialog or a crash would keep
	// from returning.
	interrupt context.CancelCauseFunc
	busy      string

	requests []backend.Request
	open     map[string]openRequest
	console  []backend.Message
	overflow bool
}

// Dialog is an alert, a confirm, a prompt or a question before leaving.
type Dialog struct {
	Kind, Message, Reply string
}

type openRequest struct {
	Origin
	index int
}

// Origin says what made a request.
type Origin struct {
	Tab, Frame string
	// Document says that it is for a document that will replace the frame's.
	Document bool
}

var (
	errDialog    = errors.New("a dialog opened")
	errTabClosed = errors.New("the tab closed")
)

func (s *State) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *State) stop(tab string, why error) {
	if s.interrupt != nil && tab == s.busy {
		s.interrupt(why)
	}
}

// TabOpened turns to a new tab, as a browser does for a person.
func (s *State) TabOpened(tab string) {
	s.locked(func() {
		s.tabs = append(s.tabs, tab)
		s.turns = append(s.turns, tab)
	})
}

// TabClosed turns back to the tab before.
func (s *State) TabClosed(tab string) {
	s.Abandon(tab)
	s.locked(func() {
		if i := slices.Index(s.tabs, tab); i >= 0 {
			s.tabs[i] = ""
			s.turns = slices.DeleteFunc(s.turns, func(t string) bool { return t == tab })
			s.stop(tab, errTabClosed)
		}
	})
}

// AwaitClosed waits for a tab to close.
func (s *State) AwaitClosed(ctx context.Context, tab string) error {
	for slices.Contains(s.Tabs(), tab) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(2 * time.Millisecond):
		}
	}
	return nil
}

// Tabs lists the tabs that are open.
func (s *State) Tabs() (tabs []string) {
	s.locked(func() { tabs = slices.Clone(s.turns) })
	return tabs
}

// SetDialog tells of a tab's dialog, or with nil that it has closed.
func (s *State) SetDialog(tab string, d *Dialog) {
	s.locked(func() {
		if s.dialogs == nil {
			s.dialogs = map[string]*Dialog{}
		}
		s.dialogs[tab] = d
		if d != nil {
			s.stop(tab, errDialog)
		}
	})
}

// Lose says that nothing more can be known. The error must wrap backend.ErrLost.
func (s *State) Lose(why error) {
	s.locked(func() {
		if s.lost == nil {
			s.lost = why
			s.stop(s.busy, why)
		}
	})
}

// Requested logs a request. Those that never reach a network, and the browser's own for an
// icon, are left out.
func (s *State) Requested(id, method, url string, from Origin) {
	if strings.HasPrefix(url, "data:") || strings.HasPrefix(url, "blob:") || strings.HasSuffix(url, "/favicon.ico") {
		return
	}
	s.locked(func() {
		if len(s.requests) == backend.MaxLog {
			s.overflow = true
			return
		}
		if s.open == nil {
			s.open = map[string]openRequest{}
		}
		s.open[id] = openRequest{from, len(s.requests)}
		s.requests = append(s.requests, backend.Request{Method: method, URL: url})
	})
}

// Answered records a request's status, if that is not 0, and whether it is over.
func (s *State) Answered(id string, status int, done bool) {
	s.locked(func() {
		if r, ok := s.open[id]; ok {
			s.requests[r.index].Status = max(s.requests[r.index].Status, status)
			s.requests[r.index].Done = done
			if done {
				delete(s.open, id)
			}
		}
	})
}

// Doubt says that a request's end may never be reported. Until it is, the page counts as pending,
// which holds a wait up only for a while.
func (s *State) Doubt(id string) {
	s.locked(func() {
		if r, ok := s.open[id]; ok {
			s.requests[r.index].Done = true
		}
	})
}

// Abandon ends the requests of a frame's document that has gone, of which a browser may say no more.
func (s *State) Abandon(frame string) {
	s.locked(func() {
		for id, r := range s.open {
			if (r.Frame == frame || r.Tab == frame) && (!r.Document || r.Frame != frame) {
				s.requests[r.index].Done = true
				delete(s.open, id)
			}
		}
	})
}

// Logged adds a line to the console.
func (s *State) Logged(text string, isError bool) {
	const longest = 2000
	s.locked(func() {
		if len(s.console) == backend.MaxLog {
			s.overflow = true
			return
		}
		s.console = append(s.console, backend.Message{Text: strings.ToValidUTF8(text[:min(len(text), longest)], ""), Error: isError})
	})
}

// current returns the tab that has the turn, or "" if none is left, and any dialog that it shows.
func (s *State) current() (tab string, dialog *Dialog, err error) {
	s.locked(func() {
		err = s.lost
		if len(s.turns) > 0 {
			tab = s.turns[len(s.turns)-1]
			dialog = s.dialogs[tab]
		}
	})
	return tab, dialog, err
}

// turn makes the tab with that number the current one, and returns it or "".
func (s *State) turn(number int) (tab string) {
	s.locked(func() {
		if number >= 1 && number <= len(s.tabs) && s.tabs[number-1] != "" {
			tab = s.tabs[number-1]
			s.turns = append(slices.DeleteFunc(s.turns, func(t string) bool { return t == tab }), tab)
		}
	})
	return tab
}

// fill adds to a tab's view what only the driver knows.
func (s *State) fill(v *backend.View, tab string) {
	s.locked(func() {
		v.Requests = slices.Clone(s.requests)
		v.Console = slices.Clip(s.console)
		v.Overflow = s.overflow
		v.Tab = slices.Index(s.tabs, tab) + 1
		v.Tabs = len(s.tabs)
		for _, r := range s.open {
			v.Loading = v.Loading || r.Tab == tab && r.Document && s.requests[r.index].Status == 0
			v.Pending = v.Pending || s.requests[r.index].Done
		}
	})
}

// unless runs a call on a tab, and returns early if that could no longer be answered.
func (s *State) unless(ctx context.Context, tab string, call func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.locked(func() {
		s.interrupt = cancel
		s.busy = tab
		if s.lost != nil {
			cancel(s.lost)
		} else if s.dialogs[tab] != nil {
			cancel(errDialog)
		}
	})
	err := context.Cause(ctx)
	if err == nil {
		err = call(ctx)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil && !errors.Is(err, backend.ErrLost) && !slices.Contains(s.Tabs(), tab) {
		return errTabClosed
	}
	return err
}
