package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

type listedCase struct {
	ID string `json:"id"`
	event.Location
	Scenario string            `json:"scenario,omitempty"`
	Status   cases.Status      `json:"status"`
	Priority string            `json:"priority,omitempty"`
	Tags     []string          `json:"tags,omitempty"`
	Matrix   map[string]string `json:"matrix,omitempty"`
	Steps    int               `json:"steps"`
}

func (a *app) listCommand() *cobra.Command {
	var s selection
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [PATH…]",
		Short: "List cases",
		RunE: func(_ *cobra.Command, paths []string) error {
			project, selected, err := a.selectCases(paths, s)
			if err != nil {
				return err
			}
			if selected, _, err = a.shardOf(selected, s); err != nil {
				return err
			}
			if asJSON {
				return a.listJSON(project, selected)
			}
			a.list(selected)
			return nil
		},
	}
	s.addFlags(cmd)
	s.addShardFlags(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) list(selected []cases.Selected) {
	const widestColumn = 48
	width := 0
	for _, c := range selected {
		width = max(width, min(ink.Width(c.ID), widestColumn))
	}
	lines := make([]string, len(selected))
	for i, c := range selected {
		var about []string
		if c.Status != cases.Live {
			about = append(about, ink.Doubt("("+string(c.Status)+")"))
		}
		if c.Scenario != "" {
			about = append(about, ink.Plain(strings.Join(strings.Fields(c.Scenario), " ")))
		}
		for _, tag := range c.Tags {
			about = append(about, ink.Faint("#"+tag))
		}
		if lines[i] = ink.Strong(c.ID); len(about) > 0 {
			lines[i] += strings.Repeat(" ", max(width-ink.Width(c.ID), 0)+2) + strings.Join(about, " ")
		}
	}
	a.stdout.lines(lines...)
}

func (a *app) listJSON(project *cases.Project, selected []cases.Selected) error {
	listed := make([]listedCase, len(selected))
	for i, c := range selected {
		listed[i] = listedCase{
			ID: c.ID, Location: event.Location{File: project.Rel(c.Pos.File), Line: c.Pos.Line}, Scenario: c.Scenario,
			Status: c.Status, Priority: c.Priority, Tags: c.Tags, Matrix: map[string]string{}, Steps: len(c.Steps),
		}
		for _, setting := range c.Matrix {
			listed[i].Matrix[setting.Name] = setting.Value
		}
	}
	return a.stdout.json(struct {
		Version int          `json:"version"`
		Cases   []listedCase `json:"cases"`
	}{event.Version, listed})
}
