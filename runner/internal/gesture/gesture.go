// Package gesture turns actions into the moves, buttons and keysyms that X11 and VNC share.
package gesture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/runner/backend"
)

// Keysym is a key, as X11 numbers them.
type Keysym uint32

// Shift is the left shift key.
const Shift Keysym = 0xffe1

var named = map[string]Keysym{
	"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Escape": 0xff1b, "Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52,
	"ArrowRight": 0xff53, "ArrowDown": 0xff54, "PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "Insert": 0xff63, "Delete": 0xffff,
	"Shift": Shift, "Control": 0xffe3, "Alt": 0xffe9, "Meta": 0xffeb, "\n": 0xff0d, "\t": 0xff09,
}

// keysymOf takes a character, or a key's name as a backend.Action has it.
func keysymOf(key string) (Keysym, error) {
	const f1, unicodeBase = 0xffbe, 0x01000000
	if sym, ok := named[key]; ok {
		return sym, nil
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(key, "F")); err == nil && key[0] == 'F' {
		return Keysym(f1 + n - 1), nil
	}
	switch r, size := utf8.DecodeRuneInString(key); {
	case size != len(key) || size == 0 || unicode.IsControl(r):
		return 0, fmt.Errorf("%w: there is no key for %q", backend.ErrUnsupported, key)
	case r <= unicode.MaxLatin1:
		return Keysym(r), nil
	default:
		return Keysym(unicodeBase + r), nil
	}
}

// Hands are a pointer and a keyboard.
type Hands interface {
	Move(to image.Point) error
	// Button counts from 1: left, middle, right, and then the wheel up, down, left and right.
	Button(number int, down bool) error
	// Key also holds Shift for as long as the keysym needs that.
	Key(sym Keysym, down bool) error
	// CatchUp gives the target time to act on the input so far, where that can be seen.
	CatchUp()
}

// Point rounds a spot to a pixel.
func Point(s backend.Spot) image.Point { return image.Pt(int(s.X), int(s.Y)) }

// Perform does an action that takes only hands. Whatever happens, it lets go of all that it pressed.
func Perform(ctx context.Context, h Hands, a backend.Action) error {
	switch a.Kind {
	case backend.Hover:
		return h.Move(Point(a.At))
	case backend.Click:
		button := max(slices.Index([]string{"left", "middle", "right"}, a.Button), 0) + 1
		return holding(h, a.Modifiers, func() error { return multiClick(h, Point(a.At), button, a.Times) })
	case backend.Wheel:
		const notch = 100
		button := map[bool]int{true: 4, false: 5}[a.To.Y < 0]
		if a.To.Y == 0 {
			button = map[bool]int{true: 6, false: 7}[a.To.X < 0]
		}
		return clicks(h, Point(a.At), button, int(math.Abs(a.To.X+a.To.Y)/notch))
	case backend.Drag:
		return drag(ctx, h, Point(a.At), Point(a.To))
	case backend.Press:
		return holding(h, append(slices.Clip(a.Modifiers), a.Key), func() error { return nil })
	case backend.Insert:
		for _, r := range strings.ReplaceAll(a.Text, "\r\n", "\n") {
			if err := holding(h, []string{string(r)}, ctx.Err); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("%w: %s", backend.ErrUnsupported, a.Kind)
}

func holding(h Hands, keys []string, do func() error) error {
	if len(keys) == 0 {
		return do()
	}
	sym, err := keysymOf(keys[0])
	if err == nil {
		err = h.Key(sym, true)
	}
	if err != nil {
		return err
	}
	return errors.Join(holding(h, keys[1:], do), h.Key(sym, false))
}

func clicks(h Hands, at image.Point, button, times int) error {
	err := h.Move(at)
	for ; times > 0 && err == nil; times-- {
		if err = h.Button(button, true); err == nil {
			err = h.Button(button, false)
		}
	}
	return err
}

// multiClick makes clicks that a toolkit counts as one double or triple click. X11 stamps events in milliseconds, and
// Chromium takes two presses with one stamp for the same press, so the clicks are kept apart.
func multiClick(h Hands, at image.Point, button, times int) error {
	const pace, longestGap = 15 * time.Millisecond, 400 * time.Millisecond
	previous := time.Now()
	if err := clicks(h, at, button, 1); err != nil {
		return err
	}
	for range times - 1 {
		time.Sleep(pace)
		began := time.Now()
		if err := errors.Join(h.Button(button, true), h.Button(button, false)); err != nil {
			return err
		}
		if time.Since(previous) > longestGap {
			return fmt.Errorf("%w: the machine was too busy to make the clicks quickly", backend.ErrUnsupported)
		}
		previous = began
	}
	return nil
}

// drag goes at a hand's pace, since toolkits tell a drag from a click by the moves in between. A browser
// begins the drag and accepts the drop in another process, and loses a release that comes before those. So the
// target may catch up half-way, on arrival and before the release.
func drag(ctx context.Context, h Hands, from, to image.Point) error {
	const moves, pace = 10, 15 * time.Millisecond
	err := h.Move(from)
	if err == nil {
		err = h.Button(1, true)
	}
	if err != nil {
		return err
	}
	for i := 1; i <= moves+1 && err == nil; i++ {
		time.Sleep(pace)
		err = errors.Join(ctx.Err(), h.Move(from.Add(to.Sub(from).Mul(min(i, moves)).Div(moves))))
		if err == nil && (i == moves/2 || i >= moves) {
			h.CatchUp()
		}
	}
	return errors.Join(err, h.Button(1, false))
}
