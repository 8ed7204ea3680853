package ptydriver

import (
	"context"
	"fmt"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// Button is a mouse button or a direction of the wheel.
type Button uint8

// The buttons, numbered as terminals report them.
const (
	Left     Button = 0
	Middle   Button = 1
	Right    Button = 2
	noButton Button = 3

	WheelUp    Button = 64
	WheelDown  Button = 65
	WheelLeft  Button = 66
	WheelRight Button = 67
)

type mouseKind uint8

const (
	mousePress mouseKind = iota
	mouseRelease
	mouseMove
)

type mouseEvent struct {
	kind   mouseKind
	button Button
	mods   key.Mods
	at     screen.Point
}

// Click presses and releases a button on a cell.
func (s *Session) Click(ctx context.Context, at screen.Point, button Button, mods key.Mods) error {
	return s.mouse(ctx, screen.MouseTracking, "clicks",
		mouseEvent{mousePress, button, mods, at}, mouseEvent{mouseRelease, button, mods, at})
}

// OutlastDoubleClick waits until a click can no longer be taken for the second half of a double click.
func (s *Session) OutlastDoubleClick(ctx context.Context) error {
	const longest = 550 * time.Millisecond // programs allow up to half a second
	return pause(ctx, nil, max(longest-time.Since(s.clickedAt), 0))
}

// Scroll turns the wheel by one notch over a cell.
func (s *Session) Scroll(ctx context.Context, at screen.Point, wheel Button) error {
	return s.mouse(ctx, screen.MouseTracking&^screen.MousePress, "the wheel", mouseEvent{kind: mousePress, button: wheel, at: at})
}

// Hover moves the pointer to a cell.
func (s *Session) Hover(ctx context.Context, at screen.Point) error {
	return s.mouse(ctx, screen.MouseMotion, "motion", mouseEvent{kind: mouseMove, button: noButton, at: at})
}

// Drag presses the left button on one cell, moves cell by cell to another, and
// releases it there.
func (s *Session) Drag(ctx context.Context, from, to screen.Point) error {
	events := []mouseEvent{{kind: mousePress, at: from}}
	rows, cols := to.Row-from.Row, to.Col-from.Col
	for i, n := 1, max(rows, -rows, cols, -cols); i <= n; i++ {
		events = append(events, mouseEvent{kind: mouseMove, at: screen.Point{Row: from.Row + rows*i/n, Col: from.Col + cols*i/n}})
	}
	return s.mouse(ctx, screen.MouseTracking&^screen.MousePress, "drags", append(events, mouseEvent{kind: mouseRelease, at: to})...)
}

// mouse sends the events of one gesture, of which the program must want the
// first. It may stop listening, or exit, on any of them.
func (s *Session) mouse(ctx context.Context, needs screen.Flags, what string, events ...mouseEvent) error {
	defer s.endStep()
	for i, e := range events {
		seen, err := s.ready(ctx, nil)
		if i > 0 && seen.Exit != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if i == 0 && !modesOf(seen).Has(needs) {
			return newMiss(NoMouse, seen, "the program has not asked the terminal to report "+what)
		}
		report, err := encodeMouse(e, seen)
		if err != nil {
			return err
		}
		if report == "" {
			continue
		}
		if err := s.send(ctx, seen, report); err != nil {
			return err
		}
		if e.kind != mouseMove && e.button < noButton {
			s.clickedAt = time.Now()
		}
	}
	return nil
}

// encodeMouse returns the report for an event, or "" if the program's modes
// leave that event out.
func encodeMouse(e mouseEvent, seen Observation) (string, error) {
	modes := modesOf(seen)
	switch {
	case !modes.Has(screen.MouseTracking),
		e.kind == mouseRelease && modes.Has(screen.MousePress),
		e.kind == mouseMove && !modes.Has(screen.MouseDrag|screen.MouseMotion):
		return "", nil
	}
	if size := seen.Frame.Size; e.at.Row < 0 || e.at.Col < 0 || e.at.Row >= size.Rows || e.at.Col >= size.Cols {
		return "", newMiss(Unreachable, seen, fmt.Sprintf("row %d, column %d is outside the %s screen", e.at.Row+1, e.at.Col+1, size))
	}
	x := e.at.Col + 1
	y := e.at.Row + 1
	code := int(e.button)
	sgr := modes.Has(screen.MouseSGR | screen.MousePixels)
	if e.kind == mouseRelease && !sgr {
		code = int(noButton)
	}
	if e.kind == mouseMove {
		code += 32
	}
	if !modes.Has(screen.MousePress) {
		code += int(e.mods&(key.Shift|key.Alt|key.Ctrl)) << 2
	}
	if modes.Has(screen.MousePixels) {
		x = x*screen.CellWidth - screen.CellWidth/2
		y = y*screen.CellHeight - screen.CellHeight/2
	}
	const offset, lastByte = 32, 255
	switch {
	case sgr && e.kind == mouseRelease:
		return fmt.Sprintf("\x1b[<%d;%d;%dm", code, x, y), nil
	case sgr:
		return fmt.Sprintf("\x1b[<%d;%d;%dM", code, x, y), nil
	case modes.Has(screen.MouseURXVT):
		return fmt.Sprintf("\x1b[%d;%d;%dM", code+offset, x, y), nil
	case modes.Has(screen.MouseUTF8):
		return "\x1b[M" + string([]rune{rune(code + offset), rune(x + offset), rune(y + offset)}), nil
	case max(x, y)+offset > lastByte:
		return "", newMiss(Unreachable, seen, "the program's mouse encoding ends at row and column 223")
	}
	return "\x1b[M" + string([]byte{byte(code + offset), byte(x + offset), byte(y + offset)}), nil
}
