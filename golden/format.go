package golden

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// A baseline is text that reads well in a pull request:
//
//	assay baseline 2
//	case    notes/save
//	name    saved
//	kind    screen
//	size    20x2
//	cursor  row 2, column 1
//
//	1|Saved at ╳╳╳╳╳
//	2|in ╳╳╳╳╳╳╳╳╳/notes
//
//	row 1, 1-5: bold green
//	row 2 masks: home
//	end
//
// A line that could not be written as it is has Go's quotes in place of the bar.

const (
	lastLine      = "end"
	cursorLeftOut = "left out"
)

// Encode returns the file that holds a snapshot under a name.
func Encode(ref Ref, s *Snapshot) []byte {
	fields := []field{{"case", ref.Case}, {"name", ref.Name}, {"kind", string(s.kind)}}
	var b strings.Builder
	switch {
	case s.kind == Image:
		fields = append(fields, s.picture.encode(&b)...)
	case s.isText():
		if s.text != "" && !strings.HasSuffix(s.text, "\n") {
			fields = append(fields, field{"ending", "no newline"})
		}
		for line := range strings.Lines(s.text) {
			b.WriteString(encodeLine(strings.TrimSuffix(line, "\n")))
		}
		b.WriteByte('\n')
	default:
		cursor := cursorWords(s.frame)
		if s.noCursor {
			cursor = cursorLeftOut
		}
		fields = append(fields, field{"size", s.frame.Size.String()}, field{"cursor", cursor})
		fields = append(fields, s.terminalFields()...)
		digits := len(strconv.Itoa(s.frame.Size.Rows))
		for y, line := range s.frame.Lines() {
			fmt.Fprintf(&b, "%*d%s", digits, y+1, encodeLine(line))
		}
		b.WriteByte('\n')
		for _, run := range joinedRuns(s.frame) {
			fmt.Fprintf(&b, "row %d, %d-%d: %s\n", run.Row+1, run.Col+1, run.Col+run.Len, run.Style)
		}
	}
	s.coverNames().encode(&b)
	version := baselineVersion
	if s.firstFormat {
		version = 1
	}
	return []byte(header("baseline", version, fields...) + b.String() + lastLine + "\n")
}

// terminalFields say how the terminal or the snapshot differed from the usual.
func (s *Snapshot) terminalFields() (fields []field) {
	if s.frame.Modes.Has(cursorShapes) {
		fields = append(fields, field{"shape", s.frame.Modes.CursorShape()})
	}
	if s.frame.Modes.Has(screen.Clustered) {
		fields = append(fields, field{"widths", "clusters"})
	}
	if s.cutsLines {
		fields = append(fields, field{"resize", "cuts lines"})
	}
	return fields
}

// joinedRuns lets a style run on across blanks on which it does not show.
func joinedRuns(f *screen.Frame) []screen.Run {
	var runs []screen.Run
	for _, run := range f.Runs() {
		if n := len(runs) - 1; n >= 0 && runs[n].Row == run.Row && runs[n].Style == run.Style {
			unseen := screen.Cell{Text: " ", Style: run.Style}.Seen() == screen.Blank
			gap := f.Rows[run.Row].Cells[runs[n].Col+runs[n].Len : run.Col]
			if unseen && !slices.ContainsFunc(gap, func(c screen.Cell) bool { return c != screen.Blank }) {
				runs[n].Len = run.Col + run.Len - runs[n].Col
				continue
			}
		}
		runs = append(runs, run)
	}
	return runs
}

func encodeLine(line string) string {
	if needsQuotes(line) || strings.Contains(line, MaskGlyph) {
		return strconv.Quote(line) + "\n"
	}
	return "|" + strings.ReplaceAll(line, masked, MaskGlyph) + "\n"
}

func decodeLine(line string) (string, error) {
	if text, ok := strings.CutPrefix(line, "|"); ok {
		return strings.ReplaceAll(text, MaskGlyph, masked), nil
	}
	if !strings.HasPrefix(line, `"`) {
		return "", errors.New("expected a row")
	}
	return strconv.Unquote(line)
}

// IsBaseline reports whether data starts as a baseline's file does.
func IsBaseline(data []byte) bool {
	return strings.HasPrefix(strings.TrimPrefix(string(data[:min(len(data), 32)]), "\ufeff"), "assay baseline ")
}

// Decode reads what Encode wrote, and the name that it was written under.
func Decode(data []byte) (*Snapshot, Ref, error) { return decode(normalize(data)) }

func decode(text string) (*Snapshot, Ref, error) {
	fields, body, err := parseHeader("baseline", baselineVersion, text)
	if err != nil {
		return nil, Ref{}, err
	}
	ref, s := Ref{Case: fields["case"], Name: fields["name"]}, &Snapshot{kind: Kind(fields["kind"])}
	lines := strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	if lines[len(lines)-1] != lastLine {
		return nil, ref, fmt.Errorf("it is cut short, or goes on after its last line, %q", lastLine)
	}
	s.firstFormat = strings.HasPrefix(text, "assay baseline 1\n")
	s.cutsLines = fields["resize"] != ""
	s.noCursor = fields["cursor"] == cursorLeftOut
	s.covers = &covers{}
	rows, runs, err := decodeBody(*s.covers, lines[:len(lines)-1], strings.Count(text, "\n")-len(lines)+1)
	switch {
	case err != nil:
	case s.kind == Screen:
		s.frame, err = decodeFrame(fields, rows, runs)
	case s.kind == Image:
		s.picture, err = decodePicture(fields, rows)
	case s.isText():
		if s.text = strings.Join(rows, "\n"); len(rows) > 0 && fields["ending"] == "" {
			s.text += "\n"
		}
	default:
		err = fmt.Errorf("its kind, %q, is not one that this assay knows", s.kind)
	}
	if err != nil {
		return nil, ref, err
	}
	return s, ref, nil
}

// decodeBody reads rows up to an empty line, and then styles and the names of masks.
func decodeBody(names covers, lines []string, firstLine int) (rows []string, runs []screen.Run, err error) {
	inStyles := false
	for i, line := range lines {
		switch {
		case line == "":
			inStyles = true
		case inStyles && names.decode(line):
		case inStyles:
			var run screen.Run
			run, err = decodeRun(line)
			runs = append(runs, run)
		default:
			line, err = decodeLine(strings.TrimLeft(line, " 0123456789"))
			rows = append(rows, line)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", firstLine+i, err)
		}
	}
	return rows, runs, nil
}

func decodeRun(line string) (run screen.Run, err error) {
	place, style, _ := strings.Cut(line, ": ")
	var last int
	if _, err := fmt.Sscanf(place, "row %d, %d-%d", &run.Row, &run.Col, &last); err != nil {
		return run, errors.New(`expected a style, as in "row 1, 1-5: bold green"`)
	}
	run.Row, run.Col, run.Len = run.Row-1, run.Col-1, last-run.Col+1
	run.Style, err = screen.ParseStyle(style)
	return run, err
}

func decodeFrame(fields map[string]string, rows []string, runs []screen.Run) (*screen.Frame, error) {
	var size screen.Size
	if _, err := fmt.Sscanf(fields["size"], "%dx%d", &size.Cols, &size.Rows); err != nil {
		return nil, errors.New("it has no size")
	}
	if len(rows) != size.Rows {
		return nil, fmt.Errorf("it has %d rows, and its size is %s", len(rows), size)
	}
	f, err := screen.ComposeWith(size, rows, runs, screen.Options{Clusters: fields["widths"] != ""})
	if err != nil {
		return nil, err
	}
	keepSeen(f)
	if fields["cursor"] == "hidden" || fields["cursor"] == cursorLeftOut {
		f.Modes.Flags |= screen.CursorHidden
		return f, nil
	}
	var row, col int
	if _, err := fmt.Sscanf(fields["cursor"], "row %d, column %d", &row, &col); err != nil || row < 1 || row > size.Rows || col < 1 || col > size.Cols {
		return nil, errors.New("its cursor is neither hidden nor on the screen")
	}
	shapes := map[string]screen.Flags{"bar": screen.BarCursor, "underline": screen.UnderlineCursor}
	f.Modes.Flags |= shapes[fields["shape"]]
	f.Cursor = screen.Point{Row: row - 1, Col: col - 1}
	return f, nil
}
