// Package golden keeps named baselines: it compares a snapshot with one, queues
// the snapshot as a candidate, approves it, and remembers every version.
//
// Only [Queue.Approve], [Restore] and [Retire] change a baseline, and each adds
// to its history.
package golden

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
)

// Kind is what a snapshot is of.
type Kind string

// The kinds.
const (
	// Screen is a terminal's text, styles, cursor and size.
	Screen Kind = "screen"
	// Text is what a command printed, byte for byte.
	Text Kind = "text"
	// Tree is a page's elements, as lines of text.
	Tree Kind = "tree"
	// Image is pixels.
	Image Kind = "image"
)

// MaxText is the longest text that a snapshot may hold.
const MaxText = 1 << 20

// Snapshot is what a baseline holds, with its masks applied. It is not changed
// once made.
type Snapshot struct {
	kind    Kind
	frame   *screen.Frame
	text    string
	picture *picture
	// covers may be nil. It is a pointer so that a Snapshot can be compared with ==.
	covers *covers
	// firstFormat says that it was read from a file of format version 1.
	firstFormat bool
	noCursor    bool
	cutsLines   bool
}

func (s *Snapshot) isText() bool { return s.kind == Text || s.kind == Tree }

// IsFirstFormat reports whether it was read from a file of format version 1.
func (s *Snapshot) IsFirstFormat() bool { return s.firstFormat }

// Kind returns what the snapshot is of.
func (s *Snapshot) Kind() Kind { return s.kind }

// A masked cell holds a noncharacter, which no program has reason to draw. People
// see it as MaskGlyph.
const (
	masked    = "\ufdd0"
	MaskGlyph = "╳"
)

// Mask hides what varies from run to run. One of its first three fields is set.
type Mask struct {
	// Region hides a block of a screen. It does nothing to a text.
	Region *screen.Rect
	// Pattern hides each match.
	Pattern *regexp.Regexp
	// Word hides a text wherever it is not part of a longer word or number.
	Word string
	// Name says what an automatic mask's Word is, such as "home". A snapshot keeps it, so that one automatic
	// mask does not match another.
	Name string
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// standsAlone reports whether a word does not run on into its neighbours.
func standsAlone(before, word, after string) bool {
	left, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	right, _ := utf8.DecodeRuneInString(after)
	joins := func(a, b rune) bool {
		return isWordRune(a) && isWordRune(b) && unicode.IsDigit(a) == unicode.IsDigit(b)
	}
	return !joins(left, first) && !joins(last, right)
}

func (m Mask) cells(f *screen.Frame) []screen.Point {
	var cells []screen.Point
	switch {
	case m.Region != nil:
		r, _ := m.Region.Clip(f.Size)
		for i := range r.Rows * r.Cols {
			cells = append(cells, screen.Point{Row: r.Row + i/r.Cols, Col: r.Col + i%r.Cols})
		}
	case m.Pattern != nil:
		for _, match := range f.FindPattern(m.Pattern, screen.Rect{}) {
			cells = append(cells, match.Cells...)
		}
	default:
		cells = slices.Concat(m.words(f)...)
	}
	return cells
}

// words returns the cells of each place where the mask's Word stands alone.
func (m Mask) words(f *screen.Frame) (places [][]screen.Point) {
	for _, match := range f.Find(m.Word, screen.Rect{}) {
		if len(match.Cells) == 0 {
			continue
		}
		before, after := match.Cells[0], match.Cells[len(match.Cells)-1]
		before.Col--
		after.Col++
		if standsAlone(f.At(before).Text, m.Word, f.At(after).Text) {
			places = append(places, match.Cells)
		}
	}
	return places
}

// Hide returns a frame with the masks' cells hidden, each in its own place. Only a
// region hides their styles too.
func Hide(f *screen.Frame, masks []Mask) *screen.Frame {
	var texts, regions []screen.Point
	for _, m := range masks {
		if m.Region != nil {
			regions = append(regions, m.cells(f)...)
		} else {
			texts = append(texts, m.cells(f)...)
		}
	}
	texts, regions = withHalves(f, texts), withHalves(f, regions)
	return f.Edit(texts, func(c screen.Cell) screen.Cell { return screen.Cell{Text: masked, Style: c.Style} }).
		Edit(regions, func(screen.Cell) screen.Cell { return screen.Cell{Text: masked} })
}

func withHalves(f *screen.Frame, cells []screen.Point) []screen.Point {
	for _, p := range cells { // half of a wide character would give the rest away
		if c := f.At(p); c.Wide {
			cells = append(cells, screen.Point{Row: p.Row, Col: p.Col + 1})
		} else if c.Text == "" {
			cells = append(cells, screen.Point{Row: p.Row, Col: p.Col - 1})
		}
	}
	return cells
}

const cursorShapes = screen.BarCursor | screen.UnderlineCursor

// OfScreen makes a snapshot of a region of a frame; the zero region is all of it.
// It keeps only what a person can see.
func OfScreen(f *screen.Frame, region screen.Rect, masks []Mask) *Snapshot {
	var literal []screen.Point
	for _, m := range f.Find(masked, screen.Rect{}) {
		literal = append(literal, m.Cells...)
	}
	f = f.Edit(literal, func(c screen.Cell) screen.Cell { return screen.Cell{Text: string(utf8.RuneError), Style: c.Style} })
	names := coversOfScreen(f, region, masks)
	f = restyled(Hide(f, masks).Crop(region), linkMasker(masks)) // a copy, so its cells are ours to change
	keepSeen(f)
	f.Title = ""
	f.Modes = screen.Modes{Flags: f.Modes.Flags & (screen.CursorHidden | screen.Clustered | cursorShapes)}
	if f.Modes.Has(screen.CursorHidden) {
		f.Cursor = screen.Point{}
		f.Modes.Flags &^= cursorShapes
	}
	return &Snapshot{kind: Screen, frame: f, covers: &names}
}

// keepSeen drops from a frame, in place, what a person cannot see.
func keepSeen(f *screen.Frame) {
	for y := range f.Rows {
		cells := f.Rows[y].Cells
		for x, c := range cells {
			if c.Style.Attrs&screen.Hidden != 0 {
				c = screen.Cell{Text: " ", Style: c.Style}
			}
			cells[x] = c.Seen()
		}
		for len(cells) > 0 && cells[len(cells)-1] == screen.Blank {
			cells = cells[:len(cells)-1]
		}
		f.Rows[y] = screen.Row{Cells: cells}
	}
}

// OfText makes a snapshot of a command's output.
func OfText(text string, masks []Mask) *Snapshot {
	text = strings.ReplaceAll(text, masked, string(utf8.RuneError))
	names := coversOfText(text, masks)
	return &Snapshot{kind: Text, text: hideText(text, masks), covers: &names}
}

// OfTree makes a snapshot of a page's tree.
func OfTree(outline string, masks []Mask) *Snapshot {
	s := OfText(outline, masks)
	s.kind = Tree
	return s
}

func hideText(text string, masks []Mask) string {
	hidden := make([]bool, len(text))
	for _, m := range masks {
		for _, span := range m.spans(text) {
			for i := span[0]; i < span[1]; i++ {
				hidden[i] = text[i] != '\n'
			}
		}
	}
	var b strings.Builder
	for i := 0; i < len(text); {
		_, size := utf8.DecodeRuneInString(text[i:])
		if hidden[i] {
			b.WriteString(masked)
		} else {
			b.WriteString(text[i : i+size])
		}
		i += size
	}
	return b.String()
}

func (m Mask) spans(text string) [][]int {
	if m.Pattern != nil {
		return m.Pattern.FindAllStringIndex(text, -1)
	}
	var spans [][]int
	for from := 0; m.Word != ""; {
		i := strings.Index(text[from:], m.Word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(m.Word)
		if from = end; standsAlone(text[:start], m.Word, text[end:]) {
			spans = append(spans, []int{start, end})
		}
	}
	return spans
}

// With returns the snapshot with more masks applied. Regions count from the
// snapshot's own corner. An image stays as it is.
func (s *Snapshot) With(masks []Mask) *Snapshot {
	out := *s
	if s.kind == Screen {
		out.frame = restyled(Hide(s.frame, masks), linkMasker(masks))
	} else {
		out.text = hideText(s.text, masks)
	}
	return &out
}

// Vacuous reports whether the masks hide all that there is to see.
func (s *Snapshot) Vacuous() bool {
	if s.kind == Image {
		return s.Image() == nil || s.picture.unmasked() == 0
	}
	if s.isText() {
		return strings.Contains(s.text, masked) && strings.Trim(s.text, masked+" \n") == ""
	}
	return slices.ContainsFunc(s.frame.Rows, hasMask) && !slices.ContainsFunc(s.frame.Rows, func(r screen.Row) bool {
		return slices.ContainsFunc(r.Cells, func(c screen.Cell) bool { return c.Text != masked && c != screen.Blank })
	})
}
