package record

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/vhs/lexer"
	"github.com/charmbracelet/vhs/parser"
	"github.com/charmbracelet/vhs/token"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver/screen"
)

// tapeReader turns the commands of a VHS tape into cues.
type tapeReader struct {
	source
	clipboard string
	// wait is what a Wait command does by default.
	wait wait
	// measures are the settings that decide the screen's size, in pixels. sized says that the tape changed one.
	measures map[string]float64
	sized    bool
	// looks are the commands and settings that only bear on the film.
	looks []string
}

var sourceCommand = regexp.MustCompile("(?m)^\\s*Source\\s+[\"'`]?([^\"'`\r\n#]*\\.tape)[\"'`]?")

func tapeSource(text, dir string) (*source, error) {
	if before, _, found := strings.Cut(text, "\x00"); found { // the parser would take it for the end
		return nil, fmt.Errorf("line %d has a NUL byte, so it is no tape", strings.Count(before, "\n")+1)
	}
	// The parser would look for other tapes in this process's folder.
	text = sourceCommand.ReplaceAllStringFunc(text, func(line string) string {
		lead, _, _ := strings.Cut(line, "Source")
		path := sourceCommand.FindStringSubmatch(line)[1]
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return lead + "Source `" + path + "`"
	})
	p := parser.New(lexer.New(text))
	commands := p.Parse()
	if problems := p.Errors(); len(problems) > 0 {
		return nil, fmt.Errorf("it is neither an asciicast nor a VHS tape that assay can read: line %d: %s",
			problems[0].Token.Line, problems[0].Msg)
	}
	r := &tapeReader{
		source:   source{shell: "bash"},
		wait:     wait{pattern: regexp.MustCompile(`>$`), timeout: 15 * time.Second},
		measures: map[string]float64{"Width": 1200, "Height": 600, "FontSize": 22, "Padding": 60},
	}
	for _, c := range commands {
		if err := r.read(c); err != nil {
			return nil, fmt.Errorf("%s %s: %w", c.Type, strings.TrimSpace(c.Options+" "+c.Args), err)
		}
	}
	if !slices.ContainsFunc(r.cues, func(c cue) bool { return c.Kind < Check }) {
		return nil, errors.New("this tape types nothing")
	}
	if len(r.looks) > 0 {
		r.leaveOut("what only bears on the film (%s)", strings.Join(r.looks, ", "))
	}
	r.size = r.screenSize()
	return &r.source, nil
}

func (r *tapeReader) read(c parser.Command) error {
	switch token.Type(c.Type) {
	case token.TYPE:
		for _, char := range c.Args {
			r.give(Input{Kind: Press, Key: key.Typing(char)})
		}
	case token.CTRL, token.ALT, token.SHIFT:
		return r.press(c.Type.String()+"+"+strings.ReplaceAll(c.Args, " ", "+"), "1")
	case token.SLEEP:
		d, err := time.ParseDuration(c.Args)
		r.sleep(d)
		return err
	case token.WAIT:
		return r.readWait(c)
	case token.SET:
		return r.set(c.Options, c.Args)
	case token.ENV:
		r.env = append(r.env, cases.Setting{Name: c.Options, Value: c.Args})
	case token.REQUIRE:
		r.requires = append(r.requires, draft.Literal(c.Args))
	case token.COPY:
		r.clipboard = c.Args
	case token.PASTE:
		if r.clipboard == "" {
			return errors.New("nothing has been copied, and assay does not read your clipboard")
		}
		r.give(Input{Kind: Paste, Text: r.clipboard})
	case token.SCREENSHOT:
		r.give(Input{Kind: Snapshot, Text: strings.TrimSuffix(filepath.Base(c.Args), ".png")})
	case token.OUTPUT, token.HIDE, token.SHOW:
		r.passOver(c.Type.String())
	default:
		return r.press(string(c.Type), c.Args)
	}
	return nil
}

func (r *tapeReader) passOver(name string) {
	if !slices.Contains(r.looks, name) {
		r.looks = append(r.looks, name)
	}
}

func (r *tapeReader) press(name, count string) error {
	k, err := key.Parse(name)
	if err != nil {
		return err
	}
	times, err := strconv.Atoi(count)
	if err != nil {
		return errors.New("the count must be a whole number")
	}
	if times > mostCues-len(r.cues) {
		return errTooLong
	}
	r.give(slices.Repeat([]Input{{Kind: Press, Key: k}}, times)...)
	return nil
}

// readWait makes a check of a pattern that the tape spells out. A wait for the prompt is only a pause.
func (r *tapeReader) readWait(c parser.Command) (err error) {
	scope, pattern, _ := strings.Cut(c.Args, " ")
	w := r.wait
	w.onCursorRow = scope == "Line"
	if w.timeout, err = time.ParseDuration(cmp.Or(c.Options, w.timeout.String())); err != nil {
		return err
	}
	input := Input{Kind: nothing}
	if pattern != "" {
		w.pattern = regexp.MustCompile(pattern) // the parser has checked it
		input = Input{Kind: Match, Text: pattern}
	}
	r.cues = append(r.cues, cue{Input: input, wait: &w})
	return nil
}

func (r *tapeReader) set(name, value string) (err error) {
	_, isMeasure := r.measures[name]
	switch {
	case name == "Shell":
		r.shell = value
	case name == "WaitTimeout":
		r.wait.timeout, err = time.ParseDuration(value)
	case name == "WaitPattern":
		r.wait.pattern, err = regexp.Compile(value)
	case isMeasure:
		r.sized = true
		if r.measures[name], err = strconv.ParseFloat(value, 64); err != nil {
			return errors.New("that is not a number")
		}
	default:
		r.passOver(name)
	}
	return err
}

// screenSize estimates how many cells fit into the film, from the shape of a usual font.
func (r *tapeReader) screenSize() screen.Size {
	const cellWidth, cellHeight, fewestCols, fewestRows, most = 0.63, 1.25, 20, 4, 500
	if !r.sized {
		return screen.Size{Cols: 80, Rows: 24}
	}
	cells := func(pixels, perCell float64) int {
		return int(min((pixels-2*r.measures["Padding"])/(perCell*max(r.measures["FontSize"], 1)), most))
	}
	return screen.Size{
		Cols: max(cells(r.measures["Width"], cellWidth), fewestCols),
		Rows: max(cells(r.measures["Height"], cellHeight), fewestRows),
	}
}
