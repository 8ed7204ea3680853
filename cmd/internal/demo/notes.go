package demo

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/assay/assay/internal/ink"
)

type note struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

// notes is the sample's target: a to-do list kept in a JSON file.
type notes struct {
	path          string
	items         []note
	selected      int
	width, height int
	// draft is the note being written, or nil.
	draft  *string
	status string
	// synced is how far a pretend upload has come, in percent, or -1.
	synced int
}

// Notes runs the sample's target.
func Notes(args []string) error {
	flags := flag.NewFlagSet("notes", flag.ContinueOnError)
	path := flags.String("db", "notes.json", "the file that holds the notes")
	list := flags.Bool("list", false, "print the notes and exit")
	backup := flags.Bool("backup", false, "pretend to copy the notes to two mirrors, and exit")
	export := flags.Bool("export", false, "write the notes to export.txt, say how large that is, and exit")
	if err := flags.Parse(args); err != nil {
		return err
	}
	n := &notes{path: *path, synced: -1}
	data, err := os.ReadFile(n.path)
	if err == nil {
		err = json.Unmarshal(data, &n.items)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", n.path, err)
	}
	if *backup {
		backUp()
		return nil
	}
	if *export {
		return n.export()
	}
	if *list {
		for _, item := range n.items {
			fmt.Println(item.line())
		}
		return nil
	}
	_, err = tea.NewProgram(n).Run()
	return err
}

// backUp reports each mirror as it answers, and the nearer one is only usually first.
func backUp() {
	var uploads sync.WaitGroup
	for i, mirror := range []string{"east", "west"} {
		uploads.Go(func() {
			time.Sleep(time.Duration(i)*4*time.Millisecond + rand.N(20*time.Millisecond))
			fmt.Println(mirror + ": stored")
		})
	}
	uploads.Wait()
}

// export has a race, on purpose. It writes in the background, and gives that a moment instead of waiting for it.
func (n *notes) export() error {
	const name, moment = "export.txt", 10 * time.Millisecond
	written := make(chan error)
	go func() {
		text := "Notes\n"
		for _, item := range n.items {
			text += item.line() + "\n" //nolint:modernize // there are few
		}
		time.Sleep(rand.N(moment)) // as a slow disk would take
		written <- os.WriteFile(name, []byte(text), 0o644)
	}()
	time.Sleep(moment)
	if data, _ := os.ReadFile(name); len(data) > 0 {
		fmt.Println("Exported", ink.Count(len(data), "byte"))
	} else {
		fmt.Println("Export failed: nothing was written")
	}
	return <-written
}

func (n note) line() string {
	if n.Done {
		return "[x] " + ink.Plain(n.Text)
	}
	return "[ ] " + ink.Plain(n.Text)
}

type syncTick struct{}

func tick() tea.Cmd {
	return tea.Tick(70*time.Millisecond, func(time.Time) tea.Msg { return syncTick{} })
}

func (n *notes) Init() tea.Cmd { return nil }

func (n *notes) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		n.width, n.height = msg.Width, msg.Height
	case syncTick:
		if n.synced += 4; n.synced < 100 {
			return n, tick()
		}
		n.synced, n.status = -1, ink.Good("Synced "+ink.Count(len(n.items), "note"))
	case tea.MouseClickMsg:
		if row := msg.Y - 2; row >= 0 && row < len(n.items) && n.draft == nil {
			n.selected = row
		}
	case tea.PasteMsg:
		if n.draft != nil {
			*n.draft += msg.Content
		}
	case tea.KeyPressMsg:
		if n.draft == nil {
			return n, n.command(msg.String())
		}
		n.write(msg)
	}
	return n, nil
}

func (n *notes) command(key string) tea.Cmd {
	n.status = ""
	switch key {
	case "q", "ctrl+c":
		return tea.Quit
	case "n":
		n.draft = new(string)
	case "s":
		if n.synced < 0 {
			n.synced = 0
			return tick()
		}
	case "j", "down":
		n.selected++
	case "k", "up":
		n.selected--
	case "space":
		if items := slices.Clone(n.items); len(items) > 0 {
			items[n.selected].Done = !items[n.selected].Done
			n.save(items)
		}
	case "d":
		if len(n.items) > 0 {
			n.save(slices.Delete(slices.Clone(n.items), n.selected, n.selected+1))
		}
	}
	n.selected = max(min(n.selected, len(n.items)-1), 0)
	return nil
}

func (n *notes) write(key tea.KeyPressMsg) {
	switch text := []rune(*n.draft); key.String() {
	case "esc", "ctrl+c":
		n.draft = nil
	case "backspace":
		*n.draft = string(text[:max(len(text)-1, 0)])
	case "enter":
		if n.draft = nil; len(text) > 0 {
			n.save(append(slices.Clone(n.items), note{Text: string(text)}))
			n.selected = max(len(n.items)-1, 0)
		}
	default:
		*n.draft += key.Text
	}
}

func (n *notes) save(items []note) {
	data, err := json.Marshal(items)
	if os.Getenv("NOTES_READ_ONLY") != "" {
		err = errors.New("read-only")
	}
	if err == nil {
		err = os.WriteFile(n.path, data, 0o644)
	}
	if err != nil {
		n.status = ink.Bad("Save failed: " + err.Error())
		return
	}
	n.items, n.status = items, ink.Good("Saved")
}

func (n *notes) View() tea.View {
	lines := []string{ink.Inverse(ink.Fit(" Notes", n.width)), ""}
	for i, item := range n.items {
		switch {
		case i == n.selected && n.draft == nil:
			lines = append(lines, lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true).Render(ink.Safe("> "+item.line())))
		case item.Done:
			lines = append(lines, ink.Faint("  "+item.line()))
		default:
			lines = append(lines, "  "+item.line())
		}
	}
	help := "n new  space done  d delete  s sync  q quit"
	if n.draft != nil {
		lines, help = append(lines, ink.Doubt("New note: ")+ink.Plain(*n.draft)+ink.Inverse(" ")), "enter save  esc cancel"
	} else if len(n.items) == 0 {
		lines = append(lines, "  No notes yet")
	}
	lines = append(lines, "", n.status)
	if n.synced >= 0 {
		const cells = 20
		bar := strings.Repeat("█", n.synced*cells/100) + strings.Repeat("░", cells-n.synced*cells/100)
		lines[len(lines)-1] = fmt.Sprintf("Syncing %s %d%%", ink.Accent(bar), n.synced)
	}
	lines = append(lines, make([]string, max(n.height-1-len(lines), 0))...)
	view := tea.NewView(strings.Join(append(lines, ink.Faint(help)), "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}
