package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/keystroke"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver/screen"
)

// ErrDiscarded says that the person threw a recording away.
var ErrDiscarded = errors.New("the recording was discarded")

// Record lets the person use a program on this process's terminal, drawn on standard error, and
// saves that as a draft. A size that is left out is 80x24, or as much of that as there is room for.
func Record(ctx context.Context, options record.Options) (draft.Saved, error) {
	cols, rows, err := term.GetSize(os.Stderr.Fd())
	if err != nil || !term.IsTerminal(os.Stdin.Fd()) {
		return draft.Saved{}, errors.New("recording needs a terminal")
	}
	if options.Size == (screen.Size{}) {
		options.Size = screen.Size{Cols: min(cols, 80), Rows: min(rows-1, 24)}
	} else if options.Size.Cols > cols || options.Size.Rows >= rows {
		return draft.Saved{}, fmt.Errorf("this terminal has room for %dx%d at most", cols, rows-1)
	}
	recording, err := record.New(options)
	if err != nil {
		return draft.Saved{}, err
	}
	const typeAhead = 1 << 14
	inputs, played := make(chan record.Input, typeAhead), make(chan error, 1)
	view := &recorder{inputs: inputs, frame: screen.NewFrame(options.Size), width: cols, height: rows}
	program := tea.NewProgram(view, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithOutput(os.Stderr), tea.WithColorProfile(ink.Profile(os.Stderr, os.Environ())))
	go func() {
		played <- recording.Play(ctx, inputs, func(f *screen.Frame) { program.Send(f) })
		program.Quit()
	}()
	_, _ = program.Run() // however it ended, what was recorded is kept
	close(inputs)
	if err := <-played; err != nil {
		return draft.Saved{}, err
	}
	if view.discarded {
		return draft.Saved{}, ErrDiscarded
	}
	fmt.Fprintln(os.Stderr, "Replaying the draft, to prove that it passes and that it can fail…")
	return recording.Save(ctx)
}

// recorder shows a program, with a line of its own below.
type recorder struct {
	inputs chan<- record.Input
	frame  *screen.Frame
	// width and height are those of the person's terminal.
	width, height int
	mouse         record.Mouse
	// inMenu says that the hot key was the last one pressed.
	inMenu    bool
	prompt    *promptDialog
	said      string
	discarded bool
}

func (r *recorder) Init() tea.Cmd { return nil }

func (r *recorder) give(input record.Input) {
	select {
	case r.inputs <- input:
	default:
		r.said = ink.Bad("The program is not taking input.")
	}
}

func (r *recorder) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case *screen.Frame:
		r.frame = msg
		return r, nil
	case tea.WindowSizeMsg:
		if msg.Width != r.width || msg.Height != r.height {
			r.width, r.height = msg.Width, msg.Height
			r.give(record.Input{Kind: record.Resize, Size: screen.Size{Cols: r.width, Rows: r.height - 1}})
		}
	}
	if prompt := r.prompt; prompt != nil {
		r.prompt = nil
		if _, open := prompt.update(msg); open {
			r.prompt = prompt
		}
		return r, nil
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return r, r.press(msg)
	case tea.PasteMsg:
		r.give(record.Input{Kind: record.Paste, Text: msg.Content})
	case tea.MouseMsg:
		r.point(msg)
	}
	return r, nil
}

func (r *recorder) point(msg tea.MouseMsg) {
	mouse, size := msg.Mouse(), r.frame.Size
	at := screen.Point{Row: min(mouse.Y, size.Rows-1), Col: min(mouse.X, size.Cols-1)}
	onScreen := at == screen.Point{Row: mouse.Y, Col: mouse.X}
	_, pressed := msg.(tea.MouseClickMsg)
	_, released := msg.(tea.MouseReleaseMsg)
	switch {
	case released:
		for _, input := range r.mouse.Up(at) {
			r.give(input)
		}
	case !onScreen:
	case pressed && mouse.Button == tea.MouseLeft:
		r.mouse.Down(at)
	case mouse.Button == tea.MouseWheelUp:
		r.give(record.Input{Kind: record.ScrollUp, At: at})
	case mouse.Button == tea.MouseWheelDown:
		r.give(record.Input{Kind: record.ScrollDown, At: at})
	}
}

func (r *recorder) press(msg tea.KeyPressMsg) tea.Cmd {
	name, inMenu := msg.String(), r.inMenu
	r.inMenu, r.said = !inMenu && name == leaveKeyboard, ""
	switch {
	case r.inMenu:
	case !inMenu || name == leaveKeyboard:
		for _, k := range keysOf(msg) {
			r.give(record.Input{Kind: record.Press, Key: k})
		}
	case name == "c":
		r.ask("Check that the screen shows: ", record.Check)
	case name == "s":
		r.ask("Name the snapshot: ", record.Snapshot)
	case name == "r":
		r.askForSize()
	case name == "q" || name == "X":
		r.discarded = name == "X"
		return tea.Quit
	}
	return nil
}

func (r *recorder) ask(label string, kind record.Kind) {
	prompt := newPrompt(label, "", "enter marks, esc cancels")
	prompt.done = func(text string, accepted bool) tea.Cmd {
		switch {
		case !accepted:
		case kind == record.Check && (text == "" || len(r.frame.Find(text, screen.Rect{})) == 0):
			prompt.hint, r.prompt = "that is not on the screen", prompt
		default:
			r.give(record.Input{Kind: kind, Text: text})
			r.said = ink.Good("Marked.")
		}
		return nil
	}
	r.prompt = prompt
}

func (r *recorder) askForSize() {
	prompt := newPrompt("Resize to: ", "", "COLSxROWS; enter resizes, esc cancels")
	prompt.done = func(text string, accepted bool) tea.Cmd {
		size, err := screen.ParseSize(text)
		switch {
		case !accepted:
		case err != nil || size.Cols > r.width || size.Rows >= r.height:
			prompt.hint = fmt.Sprintf("give a size of up to %dx%d", r.width, r.height-1)
			r.prompt = prompt
		default:
			r.give(record.Input{Kind: record.Resize, Size: size})
		}
		return nil
	}
	r.prompt = prompt
}

func (r *recorder) View() tea.View {
	lines := make([]string, len(r.frame.Rows)+1)
	for i, row := range r.frame.Rows {
		lines[i] = row.Concealed().ANSI()
	}
	keys := [][2]string{{leaveKeyboard, "check, snapshot or finish"}}
	if r.inMenu {
		keys = [][2]string{
			{"c", "check"}, {"s", "snapshot"}, {"r", "resize"}, {"q", "finish"}, {"X", "discard"},
			{leaveKeyboard, "send"},
		}
	}
	footer := []string{ink.Inverse(" recording ")}
	for _, k := range keys {
		footer = append(footer, ink.Accent(k[0])+" "+k[1])
	}
	if lines[len(lines)-1] = ink.Clip(strings.Join(append(footer, r.said), "  "), r.width); r.prompt != nil {
		lines = r.prompt.draw(lines, r.width)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	if view.AltScreen = true; r.prompt == nil && !r.frame.Modes.Has(screen.CursorHidden) {
		view.Cursor = tea.NewCursor(r.frame.Cursor.Col, r.frame.Cursor.Row)
	}
	if r.frame.Modes.Has(screen.MouseTracking) {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// keysOf returns the keys that a press stands for, which for composed text may be several.
func keysOf(msg tea.KeyPressMsg) (keys []key.Key) {
	for _, stroke := range keystroke.OfKey(msg.Text, msg.Keystroke()) {
		keys = append(keys, stroke.Key)
	}
	return keys
}
