package screen

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file takes the sequences that carry a string: titles, colours, links, the clipboard and images.

// maxText bounds a string that is no image and no clipboard. The rest of it is skipped.
const maxText = 4096

// command is an OSC (kind ']'), a DCS (kind 'P') or an APC (kind '_').
func (e *Emulator) command(kind byte, data []byte, terminator string) {
	switch {
	case kind == ']':
		e.systemCommand(data, terminator)
	case kind == '_' && bytes.HasPrefix(data, []byte("G")):
		e.kittyGraphics(data[1:])
	case kind == 'P' && isSixel(data):
		e.sixel(data)
	case kind == 'P':
		e.deviceQuery(string(data[:min(len(data), maxText)]))
	}
}

func (e *Emulator) deviceQuery(text string) {
	setting, capability := strings.HasPrefix(text, "$q"), strings.HasPrefix(text, "+q")
	switch {
	case e.plain && (setting || capability):
		e.leaveUnanswered("DCS " + text[:2])
	case text == "$qm":
		e.reply("\x1bP1$r%sm\x1b\\", e.style.appendSGR(nil)[len("\x1b["):])
	case setting:
		e.reply("\x1bP0$r\x1b\\")
	case capability:
		e.reply("\x1bP0+r\x1b\\")
	}
}

func (e *Emulator) systemCommand(data []byte, terminator string) {
	start, rest, _ := bytes.Cut(data, []byte(";"))
	code := string(start[:min(len(start), 8)])
	text := string(rest[:min(len(rest), maxText)])
	replied := len(e.replies)
	switch code {
	case "0", "2":
		e.title = withoutControls(text)
		e.stale = true
		return
	case "8":
		_, address, _ := strings.Cut(text, ";")
		e.link = withoutControls(address)
		return
	case "4":
		e.reportPalette(strings.Split(text, ";"), terminator)
	case "10", "11", "12":
		e.reportColors(int(code[1]-'0'), strings.Split(text, ";"), terminator)
	case "52":
		e.setClipboard(rest)
	case "1337":
		e.iTerm(rest)
	}
	if len(e.replies) == replied && slices.Contains(strings.Split(text, ";"), "?") {
		e.leaveUnanswered(withoutControls("OSC " + code + ";?"))
	}
}

func (e *Emulator) reportColor(label string, rgb [3]uint8, terminator string) {
	const widen = 0x101
	e.reply("\x1b]%s;rgb:%04x/%04x/%04x%s", label, widen*int(rgb[0]), widen*int(rgb[1]), widen*int(rgb[2]), terminator)
}

func (e *Emulator) reportPalette(args []string, terminator string) {
	for ; len(args) >= 2; args = args[2:] {
		if index, err := strconv.ParseUint(args[0], 10, 8); err == nil && args[1] == "?" {
			e.reportColor("4;"+args[0], Palette(uint8(index)).Components(), terminator)
		}
	}
}

// reportColors answers for the foreground, the background and the cursor. Each argument is about the next.
func (e *Emulator) reportColors(first int, args []string, terminator string) {
	colors := [][3]uint8{defaultForeground, defaultBackground, defaultForeground}
	if e.options.Light {
		colors = [][3]uint8{lightForeground, lightBackground, lightForeground}
	}
	for i, arg := range args {
		if which := first + i; arg == "?" && which < len(colors) {
			e.reportColor(strconv.Itoa(10+which), colors[which], terminator)
		}
	}
}

// setClipboard takes a selection's name and base64. As in xterm, anything else empties the clipboard.
func (e *Emulator) setClipboard(args []byte) {
	_, encoded, _ := bytes.Cut(args, []byte(";"))
	if string(encoded) == "?" {
		return
	}
	text, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(encoded, "="))
	if err != nil {
		text = nil
	}
	e.clipboard = string(text)
	e.stale = true
}

func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, s)
}
