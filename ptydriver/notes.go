package ptydriver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

func (s *Session) note(format string, args ...any) {
	if s.OnNote != nil {
		s.OnNote(fmt.Sprintf(format, args...))
	}
}

// waits adds up how long each thing has held a wait up.
type waits map[string]time.Duration

func (w *waits) add(holder string, d time.Duration) {
	if holder == "" {
		return
	}
	if *w == nil {
		*w = waits{}
	}
	(*w)[holder] += d
}

// noteLongWait names what held a wait up, if that was for longer than the horizon explains.
func (w *watch) noteLongWait() {
	longest := ""
	for holder, d := range w.waits {
		if d > w.waits[longest] {
			longest = holder
		}
	}
	if d := w.waits[longest]; d >= time.Second && (longest != w.lastDue || d > 2*w.question.Horizon+lately) {
		w.session.note("waited %s while %s", brief(d), longest)
	}
}

// noteOwnEcho says so if all that matched is the program's own copy of what was typed.
func (x *expectation) noteOwnEcho() {
	frame, text := x.seen.Frame, x.judge.Text
	if frame == nil || text == "" || x.judge.In != TheScreen {
		return
	}
	for line := range strings.Lines(x.session.typed) {
		if !strings.Contains(line, text) {
			continue
		}
		copies := frame.Find(strings.TrimSpace(line), screen.Rect{})
		if len(copies) != 1 || echoed(x.seen, copies[0]) {
			return
		}
		elsewhere := func(m screen.Match) bool {
			return len(m.Cells) > 0 && !slices.Contains(copies[0].Cells, m.Cells[0])
		}
		if !slices.ContainsFunc(frame.Find(text, x.judge.Within), elsewhere) {
			x.session.note("%q matches only the program's own echo of what was typed", text)
		}
		return
	}
}

// noteScrolledAway says so if an absent text was written, and a screenful of lines has followed it.
func (x *expectation) noteScrolledAway() {
	frame := x.seen.Frame
	if frame == nil || frame.Modes.Has(screen.AltScreen) || x.judge.In != TheScreen || x.judge.Place != nil {
		return
	}
	for _, text := range x.judge.Absent {
		at := bytes.LastIndex(x.seen.Output, []byte(text))
		if at < 0 {
			continue
		}
		rows := 0
		for line := range bytes.Lines(x.seen.Output[at:]) {
			rows += 1 + (len(line)-1)/(frame.Size.Cols+1)
			if rows >= frame.Size.Rows {
				x.session.note("%q is not on the screen, but the program wrote it and it has scrolled away; "+
					"add scrollback: true to look there too", text)
				break
			}
		}
	}
}
