package tmux

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// stream is random output for a terminal of some size.
type stream struct {
	screen.Size
	Parts []part `json:"parts"`
}

// part is some output, or else a new size.
type part struct {
	Text string `json:"text,omitempty"`
	screen.Size
}

func (s stream) String() string {
	words := []string{s.Size.String()}
	for _, p := range s.Parts {
		if p.Text == "" {
			words = append(words, p.String())
		} else {
			words = append(words, fmt.Sprintf("%q", p.Text))
		}
	}
	return strings.Join(words, " ")
}

// switchScreen goes to the other screen. One tmux pane draws all the streams, and it would take a stray way back
// to where the cursor was in an earlier one.
const switchScreen = "switch"

// families are the kinds of output. In each piece, ^ stands for CSI and # for a small number.
var families = [][]string{
	{"世界", "日", "é", "e\u0301", "┌─┐", "か\u3099"},
	{"^#;#H", "^H", "^#A", "^#B", "^#C", "^#D", "^#E", "^#F", "^#G", "^#d", "^#`", "\r", "\n", "\b"},
	{"^K", "^1K", "^2K", "^J", "^1J", "^2J", "^3J", "^#X", "^#;#H"},
	{"^#@", "^#P", "^#L", "^#M", "^4h", "^4l", "x^#b", "^#;#H"},
	{"^#;3r", "^#;5r", "^#;8r", "^r", "^#S", "^#T", "\x1bM", "\x1bD", "\x1bE", "^?6h", "^?6l", "\n\n\n"},
	{"^m", "^1m", "^2m", "^3m", "^4m", "^7m", "^9m", "^22m", "^24m", "^27m", "^31m", "^44m", "^39;49m", "^93m",
		"^38;5;1#m", "^48;2;#;#;#m", "^4:3m"},
	{"\t", "\x1bH", "^g", "^3g", "^#Z", "^#G"},
	{"\x1b7", "\x1b8", "^s", "^u", switchScreen, switchScreen, "^?7l", "^?7h", "\x1b(0", "\x1b(B"},
}

// randomStream mixes lines of text with a few of the families, so that the references often agree on it.
func randomStream(seed int) stream {
	random := rand.New(rand.NewPCG(uint64(seed), 17))
	size := func() screen.Size { return screen.Size{Cols: 6 + random.IntN(20), Rows: 3 + random.IntN(7)} }
	var pieces []string
	for range 1 + random.IntN(4) {
		pieces = append(pieces, families[random.IntN(len(families))]...)
	}
	s := stream{Size: size()}
	resizes := random.IntN(3) == 0
	switches := 0
	for range 5 + random.IntN(40) {
		switch n := random.IntN(20); {
		case n == 0 && resizes:
			s.Parts = append(s.Parts, part{Text: "\r\n"}, part{Size: size()})
		case n < 6:
			const words = "the quick brown fox jumps over a lazy dog 0123456789"
			from := random.IntN(len(words) - 1)
			s.Parts = append(s.Parts, part{Text: words[from:min(from+1+random.IntN(30), len(words))]})
		case n < 9:
			s.Parts = append(s.Parts, part{Text: "\r\n"})
		default:
			text := strings.ReplaceAll(pieces[random.IntN(len(pieces))], "^", "\x1b[")
			if text == switchScreen {
				text = "\x1b[?1049" + string("hl"[switches%2])
				switches++
			}
			for strings.Contains(text, "#") {
				text = strings.Replace(text, "#", fmt.Sprint(random.IntN(10)), 1)
			}
			s.Parts = append(s.Parts, part{Text: text})
		}
	}
	return s
}
