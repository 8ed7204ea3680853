package screen

import (
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	// ScrollbackRows is how many rows that have scrolled away are kept, at the least.
	ScrollbackRows = 10000
	rowsPerChunk   = 250
	// maxRows is the height of the tallest screen with all of its scrollback.
	maxRows = maxSide + ScrollbackRows + rowsPerChunk
)

// Scrollback is the rows that had scrolled off the main screen at one moment. It does not change, and nil is
// an empty one.
type Scrollback struct {
	full []*sealedChunk
	open chunk
	// dropped says that older rows were not kept.
	dropped bool
}

// chunk holds rows compactly. It is only ever appended to, so a copy of it stays as it was.
type chunk struct {
	text  []byte
	spans []chunkSpan
	rows  []chunkRow
}

// chunkSpan is the cells that look alike, up to an offset in the text.
type chunkSpan struct {
	look  look
	extra *extra
	end   int
}

// chunkRow is the spans up to an index.
type chunkRow struct {
	end    int32
	wrap   int16
	edited bool
}

// sealedChunk is a full chunk. Its rows are made once, for all the frames that share it.
type sealedChunk struct {
	chunk
	once   sync.Once
	opened []Row
}

// Len counts the rows.
func (s *Scrollback) Len() int {
	if s == nil {
		return 0
	}
	return len(s.full)*rowsPerChunk + len(s.open.rows)
}

// Dropped reports whether there were older rows, which were not kept.
func (s *Scrollback) Dropped() bool { return s != nil && s.dropped }

// Rows returns the rows, the oldest first.
func (s *Scrollback) Rows() []Row {
	if s == nil {
		return nil
	}
	rows := make([]Row, 0, s.Len())
	for _, c := range s.full {
		c.once.Do(func() { c.opened = c.frameRows(0) })
		rows = append(rows, c.opened...)
	}
	return append(rows, s.open.frameRows(0)...)
}

// Last returns the row that is just above the screen.
func (s *Scrollback) Last() Row {
	if s.Len() == 0 {
		return Row{}
	}
	c := s.open
	if len(c.rows) == 0 {
		c = s.full[len(s.full)-1].chunk
	}
	return c.frameRows(len(c.rows) - 1)[0]
}

// WithScrollback returns a taller frame, which has the scrollback above the screen.
func (f *Frame) WithScrollback() *Frame {
	above := f.Scrollback.Rows()
	if len(above) == 0 {
		return f
	}
	if f.Modes.Has(AltScreen) {
		above[len(above)-1].Wrap = 0
	}
	tall := *f
	tall.Scrollback = nil
	tall.Rows = slices.Concat(above, f.Rows)
	tall.Size.Rows += len(above)
	tall.Cursor.Row += len(above)
	for _, row := range above { // without rewrapping, they keep the width that they had
		tall.Size.Cols = max(tall.Size.Cols, len(row.Cells))
	}
	return &tall
}

// add appends a line. Only the emulator calls it, on a Scrollback that no frame has.
func (s *Scrollback) add(l *line, table *extras) {
	s.open.add(l, table)
	if len(s.open.rows) < rowsPerChunk {
		return
	}
	full := s.open
	s.full = append(s.full, &sealedChunk{chunk: full})
	s.open = chunk{
		text:  make([]byte, 0, len(full.text)+len(full.text)/8),
		spans: make([]chunkSpan, 0, len(full.spans)+len(full.spans)/8),
		rows:  make([]chunkRow, 0, rowsPerChunk),
	}
	if len(s.full) > ScrollbackRows/rowsPerChunk {
		s.full = slices.Clone(s.full[1:])
		s.dropped = true
	}
}

// endLastLine parts the last row from the screen's first, and reports whether they were joined. It copies what
// it changes, since frames share that.
func (s *Scrollback) endLastLine() bool {
	last := &s.open
	if len(last.rows) == 0 && len(s.full) > 0 {
		last = &s.full[len(s.full)-1].chunk
	}
	if len(last.rows) == 0 || last.rows[len(last.rows)-1].wrap == 0 {
		return false
	}
	if last != &s.open {
		copied := &sealedChunk{chunk: *last}
		s.full = append(slices.Clone(s.full[:len(s.full)-1]), copied)
		last = &copied.chunk
	}
	last.rows = slices.Clone(last.rows)
	last.rows[len(last.rows)-1].wrap = 0
	return true
}

func (c *chunk) add(l *line, table *extras) {
	for cells := l.flattened(table); len(cells) > 0; {
		first := cells[0]
		c.text, cells = appendAlike(c.text, cells)
		c.spans = append(c.spans, chunkSpan{look: first.look, extra: table.all[first.extra], end: len(c.text)})
	}
	c.rows = append(c.rows, chunkRow{end: int32(len(c.spans)), wrap: int16(l.wrap), edited: l.edited})
}

// appendAlike appends the characters of the first cells that look alike, and returns the other cells.
func appendAlike(text []byte, cells []cell) (longer []byte, rest []cell) {
	first := cells[0]
	// Every line of a flood comes through here, so ASCII has a loop of its own.
	text = slices.Grow(text, len(cells))
	room := text[len(text):][:len(cells)]
	n := 0
	for ; n < len(cells); n++ {
		c := &cells[n]
		if c.look != first.look || c.extra != first.extra || uint32(c.char) >= utf8.RuneSelf {
			break
		}
		room[n] = byte(c.char)
	}
	text = text[:len(text)+n]
	for _, c := range cells[n:] {
		if c.char != rightHalf && (c.look != first.look || c.extra != first.extra) {
			break
		}
		if c.char != rightHalf {
			text = utf8.AppendRune(text, c.char)
		}
		n++
	}
	return text, cells[n:]
}

// eachLine reads the rows back from one on, with their extras numbered in a table.
func (c *chunk) eachLine(first int, table *extras, visit func(*line)) {
	offset, span := 0, 0
	if first > 0 {
		span = int(c.rows[first-1].end)
	}
	if span > 0 {
		offset = c.spans[span-1].end
	}
	for _, row := range c.rows[first:] {
		l := &line{wrap: int(row.wrap), edited: row.edited, dirty: true}
		for ; span < int(row.end); span++ {
			s := c.spans[span]
			drawn := cell{look: s.look, extra: table.number(*s.extra)}
			for _, drawn.char = range string(c.text[offset:s.end]) {
				l.cells = append(l.cells, drawn)
				if drawn.look&wide != 0 {
					l.cells = append(l.cells, rightHalfOf(drawn))
				}
			}
			offset = s.end
		}
		visit(l)
	}
}

func (c *chunk) frameRows(first int) []Row {
	var rows []Row
	table := newExtras()
	c.eachLine(first, &table, func(l *line) {
		rows = append(rows, Row{Cells: appendCells(make([]Cell, 0, len(l.cells)), l, &table), Wrap: l.readWrap()})
	})
	return rows
}

// lines returns all the rows as lines.
func (s *Scrollback) lines(table *extras) (all []*line) {
	keep := func(l *line) { all = append(all, l) }
	for _, c := range s.full {
		c.eachLine(0, table, keep)
	}
	s.open.eachLine(0, table, keep)
	return all
}
