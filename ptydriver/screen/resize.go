package screen

import "slices"

// Resize changes the size. With Options.Rewrap, the main screen and
// its scrollback are wrapped anew. Otherwise lines are cut, as xterm does.
func (e *Emulator) Resize(size Size) error {
	if err := size.Validate(); err != nil || size == e.size {
		return err
	}
	at := e.at
	if e.atEdge {
		at.Col++
	}
	if e.modes.Has(AltScreen) {
		at, _ = e.cutLines(at, size) // the main screen follows when it comes back
	} else {
		at = e.resizeMain(at, size)
	}
	filledRow := e.options.Rewrap && e.atEdge && at.Col == size.Cols
	if size.Cols != e.size.Cols {
		e.tabs = defaultTabs(size.Cols)
	}
	e.size = size
	e.resetMargins()
	e.moveTo(at)
	e.atEdge = filledRow
	e.stale = true
	if e.modes.Has(inBandResize) {
		e.reportSize()
	}
	return nil
}

// cutLines resizes the page without rewrapping. It returns the cursor, and the lines that left at the top.
// A terminal that can rewrap only hides what does not fit.
func (e *Emulator) cutLines(at Point, size Size) (Point, []*line) {
	p := &e.page
	over := max(at.Row-size.Rows+1, 0)
	gone := p.lines[:over]
	p.lines = slices.Concat(p.lines[over:], newLines(size.Rows))[:size.Rows]
	for _, l := range p.lines {
		l.dirty = true
		if !e.options.Rewrap {
			l.cut(size.Cols)
		}
		if size.Cols < p.cols {
			l.wrap = 0
		}
	}
	p.cols = size.Cols
	at.Row -= over
	return at, gone
}

// resumeMain brings the main screen to the size that the terminal has taken meanwhile.
func (e *Emulator) resumeMain() {
	if e.page.cols == e.size.Cols && len(e.page.lines) == e.size.Rows {
		return
	}
	left := &e.beforeAlt.at
	if !e.options.Rewrap {
		left.Row = min(left.Row, e.size.Rows-1)
	}
	*left = e.resizeMain(*left, e.size)
}

func (e *Emulator) resizeMain(at Point, size Size) Point {
	p := &e.page
	if !e.options.Rewrap {
		at, gone := e.cutLines(at, size)
		e.keep(gone...)
		return at
	}
	at.Row = min(at.Row, len(p.lines)-1)
	above := e.scrollback.lines(&e.extras)
	s := sheet{lines: append(above, p.lines...), at: Point{Row: len(above) + at.Row, Col: at.Col}}
	s.setHeight(len(p.lines), size.Rows)
	if size.Cols != p.cols {
		for _, l := range p.lines {
			l.cells = l.flattened(&e.extras)
			l.overlays = nil
		}
		s.rewrap(size)
	}
	top := max(len(s.lines)-size.Rows, 0)
	e.scrollback = Scrollback{dropped: e.scrollback.dropped}
	e.scrolled = true
	e.keep(s.lines[:top]...)
	p.lines = slices.Concat(s.lines[top:], newLines(size.Rows))[:size.Rows]
	p.cols = size.Cols
	return Point{Row: max(s.at.Row-top, 0), Col: s.at.Col}
}

// sheet is the scrollback and the main screen as one list of lines, of which the screen shows the last.
type sheet struct {
	lines []*line
	at    Point
}

// setHeight takes lines from below the cursor before it scrolls any away. It brings lines back from the
// scrollback only if the cursor is on the last row.
func (s *sheet) setHeight(old, rows int) {
	below := len(s.lines) - 1 - s.at.Row
	switch {
	case rows < old:
		s.lines = s.lines[:len(s.lines)-min(old-rows, below)]
	case below > 0:
		s.lines = append(s.lines, newLines(rows-old)...)
	default:
		s.lines = append(s.lines, newLines(max(rows-len(s.lines), 0))...)
	}
}

// rewrap joins the lines that the terminal wrapped, and wraps them at a new width.
func (s *sheet) rewrap(size Size) {
	old := *s
	s.lines = nil
	for first := 0; first < len(old.lines); {
		var cells []cell
		cursor := -1
		for joined := true; joined && first < len(old.lines); first++ {
			l := old.lines[first]
			if first == old.at.Row {
				cursor = len(cells) + old.at.Col
			}
			joined = l.wrap > 0
			if joined {
				l.pad(l.wrap)
			}
			cells = append(cells, l.cells[:max(l.wrap, drawnWidth(l.cells))]...)
			if !joined {
				s.appendWrapped(cells, l.cells[drawnWidth(l.cells):], cursor, size.Cols)
			} else if first == len(old.lines)-1 {
				s.appendWrapped(cells, nil, cursor, size.Cols)
			}
		}
	}
	// Until there is a scrollback, the lines that were gained take up the empty rows at the bottom.
	for len(old.lines) <= size.Rows && len(s.lines) > max(size.Rows, s.at.Row+1) &&
		len(s.lines[len(s.lines)-1].cells) == 0 {
		s.lines = s.lines[:len(s.lines)-1]
	}
}

// drawnWidth leaves out the erased cells at the end.
func drawnWidth(cells []cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].char == 0 && cells[n-1].extra == 0 {
		n--
	}
	return n
}

// appendWrapped adds one long line. erased are the blanks after it, which keep their colour as far as they fit.
// cursor is the cursor's place in the line, or -1.
func (s *sheet) appendWrapped(cells, erased []cell, cursor, cols int) {
	for {
		n := min(len(cells), cols)
		if n < len(cells) && cells[n].char == rightHalf {
			n--
		}
		l := &line{cells: slices.Clone(cells[:n]), dirty: true}
		cells = cells[n:]
		if cursor >= 0 && (cursor < n || len(cells) == 0) {
			s.at = Point{Row: len(s.lines), Col: cursor}
		}
		cursor -= n
		s.lines = append(s.lines, l)
		if len(cells) == 0 {
			l.cells = append(l.cells, erased[:min(len(erased), cols-n)]...)
			return
		}
		l.wrap = n
	}
}
