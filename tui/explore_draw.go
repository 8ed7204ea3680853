package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/tui/internal/widget"
)

// exploreRow is a finding or a screen. With neither, it is the overview.
type exploreRow struct {
	finding *explore.Finding
	screen  *explore.Screen
	// depth counts the screens between the first one and this one.
	depth int
}

func (r exploreRow) key() string {
	switch {
	case r.finding != nil:
		return r.finding.ID
	case r.screen != nil:
		return r.screen.ID
	}
	return ""
}

func exploreRows(r *explore.Report, onlyUnreached bool) []exploreRow {
	rows := []exploreRow{{}}
	for i := range r.Findings {
		rows = append(rows, exploreRow{finding: &r.Findings[i]})
	}
	depths := map[string]int{"": -1}
	for i, s := range r.Screens {
		depths[s.ID] = depths[s.From] + 1
		switch {
		case !onlyUnreached:
			rows = append(rows, exploreRow{screen: &r.Screens[i], depth: depths[s.ID]})
		case len(s.Cases) == 0:
			rows = append(rows, exploreRow{screen: &r.Screens[i]})
		}
	}
	return rows
}

func (p *explorePage) draw(area widget.Box) []string {
	if p.exploration == nil && p.err == nil && !p.over {
		return widget.Message(area.W, area.H, "Starting the program…")
	}
	pane := widget.Pane{Title: "Map", Status: ink.Faint("○ no case")}
	if p.onlyUnreached {
		pane.Title = "Screens with no case"
	}
	title := cmp.Or(p.report.Program, "Overview")
	if row := p.selected(); row.finding != nil {
		title = row.finding.ID
	} else if row.screen != nil {
		title = row.screen.Name
	}
	return p.split.draw(pane, p.drawRow, title, p.preview)
}

func (p *explorePage) drawRow(i, width int) string {
	const deepest = 8
	switch row := p.rows[i]; {
	case row.finding != nil:
		return " " + ink.Bad("✗ "+string(row.finding.Kind)) + " " + ink.Faint(row.finding.ID)
	case row.screen != nil:
		mark := ink.Doubt("○")
		if len(row.screen.Cases) > 0 {
			mark = ink.Good("●")
		}
		indent := strings.Repeat(" ", 1+min(row.depth, deepest))
		return ink.Clip(indent+mark+" "+ink.Plain(row.screen.Name), width)
	case p.err != nil:
		return " " + ink.Bad("Stopped")
	case p.over:
		return " " + ink.Strong("Finished")
	}
	return " " + ink.Accent("◌ Exploring")
}

func (p *explorePage) preview(width int) []string {
	t := story.Teller{Width: width}
	switch row := p.selected(); {
	case row.finding != nil:
		return row.finding.Tell(t, "")
	case row.screen != nil:
		s := row.screen
		reached := cmp.Or(strings.Join(s.Cases, ", "), "none; press "+cmdSave.key()+" to keep it as one")
		if id := p.kept[s.ID]; id != "" {
			reached = "the draft " + id
		}
		return slices.Concat(t.Field("way", explore.BriefWay(s.Steps)), t.Field("cases", reached), []string{""},
			widget.FrameLines(s.Frame))
	}
	return p.overview(t)
}

func (p *explorePage) overview(t story.Teller) (lines []string) {
	r := &p.report
	if p.err != nil {
		lines = append(styled(ink.Bad, p.err.Error(), t.Width), "")
		if failed, ok := errors.AsType[*explore.StartError](p.err); ok && failed.Frame != nil {
			lines = append(lines, widget.FrameLines(failed.Frame)...)
		}
	}
	if p.exploration == nil {
		return lines
	}
	found := ink.Count(len(r.Findings), "finding")
	if r.Confirming > 0 {
		found += "; confirming " + ink.Count(r.Confirming, "suspect")
	}
	lines = slices.Concat(lines, t.Field("so far", r.Progress()), t.Field("found", found),
		t.Field("no case", fmt.Sprintf("%d of the screens; press %s to list them", len(r.Unreached()), cmdView.key())))
	if p.over || r.Live == nil {
		return slices.Concat(lines, t.Field("seed", fmt.Sprint(r.Seed)), r.Remarks(t))
	}
	return slices.Concat(lines, []string{""}, widget.FrameLines(r.Live))
}
