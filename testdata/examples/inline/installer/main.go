// Installer is an inline Bubble Tea program. Each space finishes one package, whose line then goes above the
// status and in time into the scrollback.
package main

import (
	"fmt"
	"log"

	tea "charm.land/bubbletea/v2"
)

type installer struct{ done, width int }

func (installer) Init() tea.Cmd { return nil }

func (m installer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
	case tea.KeyPressMsg:
		if msg.String() != "space" {
			return m, tea.Quit
		}
		m.done++
		return m, tea.Printf("installed package-%d from the main registry", m.done)
	}
	return m, nil
}

func (m installer) View() tea.View {
	return tea.NewView(fmt.Sprintf("%d done, %d wide", m.done, m.width))
}

func main() {
	if _, err := tea.NewProgram(installer{}).Run(); err != nil {
		log.Fatal(err)
	}
}
