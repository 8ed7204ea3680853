// Package layout finds on a screen what a person sees there: panes, their items, the selection and the focus.
// It goes by the frame alone. Where that leaves a doubt, it says so and does not guess.
package layout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/assay/assay/ptydriver/screen"
)

// Layout is the structure of one frame.
type Layout struct {
	// Panes are in the order of their top left corners.
	Panes []*Pane

	frame *screen.Frame
	// focus is nil if it cannot be told.
	focus *Pane
}

// Pane is a part of a screen, with or without a border.
type Pane struct {
	Title string
	// Inside leaves the border out.
	Inside screen.Rect
	// Parent is the pane that this one lies within, or nil.
	Parent *Pane
	// Items are its lines of text, less its buttons, its scrollbar, and what its inner panes show.
	Items   []Item
	Buttons []Item

	// list is the inner box that has its items, if there is one.
	box, list box
	// labels are on its top, and footer on its bottom.
	labels, footer []label
	// tabs are the parts of the title, if they are tabs.
	tabs []tab
	// doubt says why its selection cannot be told, if there are several.
	doubt string
	// faint says that its selection may be only a decoration.
	faint bool
	// covered says that another pane lies over a part of it, and more that it has items out of sight.
	covered, more bool
	inner         []*Pane
}

// Item is a line of a pane, or a button.
type Item struct {
	Text     string
	Row      int
	Selected bool
}

// ErrNoPane says that no pane has the title that was asked for.
var ErrNoPane = errors.New("no pane's title has")

// Of finds the structure of a frame.
func Of(f *screen.Frame) *Layout {
	l := &Layout{frame: f, Panes: findPanes(f)}
	for _, p := range l.Panes {
		p.read(f)
	}
	for _, p := range l.Panes {
		p.covered = p.covered || p.holdsDialog()
	}
	l.focus = findFocus(f, l.Panes)
	return l
}

// Region returns a block of cells as a pane, for a program that draws no borders.
func (l *Layout) Region(name string, r screen.Rect) (*Pane, error) {
	inside, on := r.Clip(l.frame.Size)
	if !on {
		return nil, fmt.Errorf("the region %s is outside the %s screen", name, l.frame.Size)
	}
	p := &Pane{Title: name, Inside: inside}
	p.read(l.frame)
	return p, nil
}

// Find returns the one pane whose title has a text. If several have it, a title that is just that text wins.
func (l *Layout) Find(title string) (*Pane, error) {
	found := l.where(func(p *Pane) bool { return hasFromWord(p.Title, title) })
	if exact := l.where(func(p *Pane) bool { return p.isNamed(title) }); len(exact) > 0 {
		found = exact
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("%w %q", ErrNoPane, title)
	case len(found) > 1:
		return nil, fmt.Errorf("%d panes have %q in their titles", len(found), title)
	case found[0].covered:
		return nil, fmt.Errorf("another pane lies over %s", found[0].name())
	case found[0].isHiddenTab(title):
		return nil, fmt.Errorf("%q is a tab that is not the one shown", title)
	}
	return found[0], nil
}

func (l *Layout) where(keep func(*Pane) bool) []*Pane {
	return slices.DeleteFunc(slices.Clone(l.Panes), func(p *Pane) bool { return !keep(p) })
}

// List returns the pane that a person would take for the list: the one that has the focus, or else the only
// one with a selection, or else the lines around a selection that is in no pane.
func (l *Layout) List() (*Pane, error) {
	if l.focus != nil {
		return l.focus, nil
	}
	selecting := l.where(func(p *Pane) bool { return len(p.selected()) > 0 || p.doubt != "" })
	switch len(selecting) {
	case 0:
		return openList(l.frame, l.Panes)
	case 1:
		return selecting[0], nil
	}
	return nil, fmt.Errorf("%d panes have a selection, and which has the focus cannot be told", len(selecting))
}

// HasFocus reports whether a pane, or one within it, has the focus.
func (l *Layout) HasFocus(p *Pane) (bool, error) {
	if p.box == (box{}) && !l.frame.Modes.Has(screen.CursorHidden) {
		return contains(p.Inside, l.frame.Cursor), nil
	}
	if l.focus == nil || p.box == (box{}) {
		return false, errors.New("which pane has the focus cannot be told")
	}
	for at := l.focus; at != nil; at = at.Parent {
		if at == p {
			return true, nil
		}
	}
	return false, nil
}

// Lines returns the text of each of the pane's items, if all of them are in sight.
func (p *Pane) Lines() ([]string, error) {
	if p.more {
		return nil, fmt.Errorf("%s has more items than it shows", p.name())
	}
	if len(p.Items) == 0 && len(p.inner) > 0 {
		return nil, fmt.Errorf("%s has no items of its own, but other panes lie within it", p.name())
	}
	lines := make([]string, len(p.Items))
	for i, item := range p.Items {
		lines[i] = item.Text
	}
	return lines, nil
}

// Selection returns the selected item and the selected button, or as many of those as there are.
func (p *Pane) Selection() ([]string, error) {
	selected := p.selected()
	switch {
	case p.doubt != "":
		return nil, fmt.Errorf("the selection in %s cannot be told: %s", p.name(), p.doubt)
	case len(selected) == 0:
		return nil, fmt.Errorf("no line in %s is highlighted or pointed at", p.name())
	}
	return selected, nil
}

func (p *Pane) selected() (texts []string) {
	for _, item := range slices.Concat(p.Items, p.Buttons) {
		if item.Selected {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

func (p *Pane) name() string {
	if p.Title == "" && p.box == (box{}) {
		return "the list"
	}
	if p.Title == "" {
		return fmt.Sprintf("the pane at row %d, column %d", p.Inside.Row+1, p.Inside.Col+1)
	}
	return "the pane " + strconv.Quote(p.Title)
}

func contains(r screen.Rect, p screen.Point) bool {
	return p.Row >= r.Row && p.Row < r.Row+r.Rows && p.Col >= r.Col && p.Col < r.Col+r.Cols
}
