package x11

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/gesture"
)

// keyboard is the server's keys, with what we have done to them.
type keyboard struct {
	strokes map[gesture.Keysym]stroke
	// spare keycodes mean nothing, and so can be lent to any character. They are lent in turn.
	spare []xproto.Keycode
	lent  int
	down  []xproto.Keycode
}

// stroke is how to type a keysym.
type stroke struct {
	code    xproto.Keycode
	shifted bool
}

// takeKeyboard reads the layout of XTEST's keyboard. The server tells only that of the keyboard which
// was used last, so a Shift is tapped first.
func (d *Display) takeKeyboard() error {
	if err := d.readKeyboard(); err != nil {
		return err
	}
	shift := d.keys.strokes[gesture.Shift].code
	return errors.Join(d.keycode(shift, true), d.keycode(shift, false), d.readKeyboard())
}

func (d *Display) readKeyboard() error {
	setup := xproto.Setup(d.conn)
	reply, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	d.keys.strokes = map[gesture.Keysym]stroke{}
	d.keys.spare = nil
	code := setup.MinKeycode
	for syms := range slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)) {
		for level, sym := range syms[:min(2, len(syms))] {
			if _, known := d.keys.strokes[gesture.Keysym(sym)]; !known && sym != 0 {
				d.keys.strokes[gesture.Keysym(sym)] = stroke{code, level == 1}
			}
		}
		if slices.Max(syms) == 0 && code > setup.MinKeycode { // toolkits take the first for no key
			d.keys.spare = append(d.keys.spare, code)
		}
		code++
	}
	return nil
}

func (d *Display) fake(kind, detail byte, at image.Point) error {
	return xtest.FakeInputChecked(d.conn, kind, detail, 0, d.root, int16(at.X), int16(at.Y), 0).Check()
}

// Move implements gesture.Hands.
func (d *Display) Move(to image.Point) error { return d.fake(xproto.MotionNotify, 0, to) }

// Button implements gesture.Hands.
func (d *Display) Button(number int, down bool) error {
	d.buttons = slices.DeleteFunc(d.buttons, func(b byte) bool { return b == byte(number) })
	if down {
		d.buttons = append(d.buttons, byte(number))
		return d.fake(xproto.ButtonPress, byte(number), image.Point{})
	}
	return d.fake(xproto.ButtonRelease, byte(number), image.Point{})
}

func (d *Display) keycode(code xproto.Keycode, down bool) error {
	d.keys.down = slices.DeleteFunc(d.keys.down, func(c xproto.Keycode) bool { return c == code })
	if down {
		d.keys.down = append(d.keys.down, code)
		return d.fake(xproto.KeyPress, byte(code), image.Point{})
	}
	return d.fake(xproto.KeyRelease, byte(code), image.Point{})
}

// Key presses or releases a key. A character that the keyboard lacks is lent a spare key, for which
// drain must wait until the target has read all that came before.
func (d *Display) Key(sym gesture.Keysym, down bool, drain func()) error {
	if d.keys.strokes == nil {
		if err := d.takeKeyboard(); err != nil {
			return err
		}
	}
	s, known := d.keys.strokes[sym]
	if !known {
		var err error
		if s, err = d.lend(sym, drain); err != nil {
			return err
		}
	}
	shift := d.keys.strokes[gesture.Shift].code
	if s.shifted && down {
		return errors.Join(d.keycode(shift, true), d.keycode(s.code, true))
	} else if s.shifted {
		return errors.Join(d.keycode(s.code, false), d.keycode(shift, false))
	}
	return d.keycode(s.code, down)
}

func (d *Display) lend(sym gesture.Keysym, drain func()) (stroke, error) {
	k := &d.keys
	if len(k.spare) == 0 {
		return stroke{}, fmt.Errorf("%w: the keyboard lacks a character, and has no spare key for it", backend.ErrUnsupported)
	}
	s := stroke{code: k.spare[k.lent%len(k.spare)]}
	if k.lent >= len(k.spare) {
		drain()
	}
	for old, had := range k.strokes {
		if had.code == s.code {
			delete(k.strokes, old)
		}
	}
	k.strokes[sym] = s
	k.lent++
	defer drain() // Chromium drops a key that comes right after its meaning
	return s, d.mean(s.code, sym)
}

// mean gives a key one meaning, with and without Shift.
func (d *Display) mean(code xproto.Keycode, sym gesture.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(d.conn, 1, code, 2, []xproto.Keysym{xproto.Keysym(sym), xproto.Keysym(sym)}).Check()
}

// Pointer returns where the pointer is. It also says what, if anything, would make keys mean something else now.
func (d *Display) Pointer() (at image.Point, interference string, err error) {
	const otherLayout, held = 3 << 13, xproto.ModMaskShift | xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMask4
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	switch {
	case err != nil:
		return at, "", err
	case reply.Mask&xproto.ModMaskLock != 0:
		interference = "Caps Lock is on"
	case reply.Mask&otherLayout != 0:
		interference = "the keyboard is not on its first layout"
	case reply.Mask&held != 0:
		interference = "a modifier key is held down"
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), interference, nil
}

// LetGo releases every key and button that we hold, and takes back the keys that were lent.
func (d *Display) LetGo() (err error) {
	for _, code := range slices.Backward(slices.Clone(d.keys.down)) {
		err = errors.Join(err, d.keycode(code, false))
	}
	for _, button := range slices.Clone(d.buttons) {
		err = errors.Join(err, d.Button(int(button), false))
	}
	for _, code := range d.keys.spare[:min(d.keys.lent, len(d.keys.spare))] {
		err = errors.Join(err, d.mean(code, 0))
	}
	d.keys = keyboard{}
	return err
}
