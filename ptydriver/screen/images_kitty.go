package screen

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

// kittyPlaceholder is a character that shows part of an image. Its colour is the image's id.
const kittyPlaceholder = '\U0010EEEE'

// kittyGraphics takes what follows APC G.
func (e *Emulator) kittyGraphics(text []byte) {
	control, payload, _ := bytes.Cut(text, []byte(";"))
	latest := parseKeys(control, ",")
	if e.transfers.keys == nil {
		e.transfers.keys = latest
	}
	e.transfers.add(payload)
	if latest["m"] == "1" {
		return
	}
	keys, data := e.transfers.finish()
	id := cmp.Or(keys["i"], keys["I"])
	switch keys["a"] {
	case "q":
		e.leaveUnanswered("the kitty graphics query")
	case "d":
		e.deleteKitty(keys["d"], id)
	case "p":
		if p, sent := e.transfers.kitty[id]; sent {
			e.placeKitty(p, id, keys)
		}
	case "", "t":
		e.receiveKitty(id, keys, data)
	case "T":
		e.placeKitty(e.receiveKitty(id, keys, data), id, keys)
	}
}

func (e *Emulator) receiveKitty(id string, keys map[string]string, data []byte) picture {
	const png, mostKept = "100", 4096
	p := newPicture("kitty", data, number(keys["s"]), number(keys["v"]))
	if keys["f"] == png {
		p = measured("kitty", data)
	}
	p = p.shownAs(keys, "f", "s", "v", "o")
	if cmp.Or(keys["t"], "d") != "d" { // the data is only the name of a file
		e.modes.set(ImageUnseen, true)
		e.stale = true
	}
	if e.transfers.kitty == nil {
		e.transfers.kitty = map[string]picture{}
	}
	if _, again := e.transfers.kitty[id]; again || len(e.transfers.kitty) < mostKept {
		e.transfers.kitty[id] = p
	} else {
		e.modes.set(ImageUnseen, true)
	}
	return p
}

func (e *Emulator) placeKitty(p picture, id string, keys map[string]string) {
	if keys["U"] == "1" { // placeholders will show it
		return
	}
	if id != "" && (keys["p"] != "" || keys["a"] == "T") { // it takes the place of an earlier one
		e.deleteKitty("i", id)
	}
	p = p.fit(number(keys["c"]), number(keys["r"])).shownAs(keys, "x", "y", "w", "h", "X", "Y", "z")
	at := e.at
	stays := keys["C"] == "1"
	if stays {
		p.cells.Rows = min(p.cells.Rows, e.bottom-at.Row+1)
	}
	end := e.place(p, func(l *line, _, from, to int) {
		const mostOnALine = 256
		placed := overlay{from: from, to: to, id: id, image: p.name}
		l.overlays = slices.DeleteFunc(l.overlays, func(o overlay) bool { return o == placed })
		l.overlays = append(l.overlays[max(len(l.overlays)-mostOnALine, 0):], placed)
		l.dirty = true
	})
	if stays {
		e.at = at
	} else {
		e.moveTo(Point{Row: e.at.Row, Col: end})
	}
}

// deleteKitty takes images off the screen: all of them, or those with an id.
func (e *Emulator) deleteKitty(which, id string) {
	all := which == "" || which == "a" || which == "A"
	if !all && !slices.Contains([]string{"i", "I", "n", "N"}, which) { // by place, which is not followed
		e.modes.set(ImageUnseen, true)
	}
	for _, l := range e.page.lines {
		l.overlays = slices.DeleteFunc(l.overlays, func(o overlay) bool { return all || o.id == id })
		l.dirty = true
	}
	e.stale = true
}

// placeholderImage names the image that a placeholder shows with the current pen.
func (e *Emulator) placeholderImage() string {
	const idBits = 1<<24 - 1
	for id, p := range e.transfers.kitty {
		if n, _ := strconv.Atoi(id); n&idBits == int(e.style.FG&idBits) && e.options.Images {
			return p.name
		}
	}
	e.modes.set(ImageUnseen, true)
	return ""
}
