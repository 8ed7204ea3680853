package surface

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

// Select chooses a list's option by its name. A list that the page draws itself is opened, and its option clicked.
func (s *Session) Select(ctx context.Context, q Query, option string) error {
	click := backend.Action{Kind: backend.Click, Button: "left", Times: 1}
	var scripted *element
	list := aim{
		Query: q, field: true, unfit: func(e *element) string { return lacksOption(e, option) },
		// An open list has the label of the box that opened it.
		prefer: func(e *element) bool { return e.Role == "combobox" || !e.Scripted },
	}
	err := s.act(ctx, list, func(w *watch, found located) ([]backend.Action, error) {
		scripted = nil
		if !found.Scripted {
			chosen := backend.Spot{Ref: optionOf(found.element, option).Ref}
			return []backend.Action{{Kind: backend.Choose, At: found.spot, To: chosen}}, nil
		}
		scripted = found.element
		if found.Role == "listbox" || found.Expanded {
			return nil, nil
		}
		return at(click)(w, found)
	})
	if err != nil || scripted == nil {
		return err
	}
	clicked := ""
	err = s.act(ctx, scriptedOption(scripted, option), func(w *watch, found located) ([]backend.Action, error) {
		if found.Selected && scripted.Role == "listbox" { // a click might take it back
			return nil, nil
		}
		clicked = found.Ref
		return at(click)(w, found)
	})
	if err != nil || scripted.Role == "listbox" {
		return err
	}
	return s.awaitChoice(ctx, clicked)
}

// awaitChoice waits until the option of a combobox is marked as chosen, or its list has closed.
func (s *Session) awaitChoice(ctx context.Context, option string) error {
	unchosen := func(e *element) bool { return e.Ref == option && !e.Selected && e.Checked != "true" }
	for w := s.newWatch(nil); ; {
		if err := w.next(ctx); err != nil || w.last.Root != nil && !slices.ContainsFunc(w.last.elements, unchosen) {
			return err
		}
		stays := Miss{Reason: event.NotActionable, Observed: "the option was clicked, and was not chosen"}
		if miss := w.overdue(stays); miss != nil {
			return miss
		}
	}
}

// scriptedOption aims at an option of a list. That of a combobox may be anywhere in the page.
func scriptedOption(list *element, option string) aim {
	belongs := func(e *element) bool {
		for ; e != nil; e = e.parent {
			if e.Role == "listbox" || e.Role == "combobox" {
				return e.Ref == list.Ref || e.Scripted && list.Role == "combobox" && list.opens(e)
			}
		}
		return list.Role == "combobox"
	}
	return aim{Query: Query{Role: "option", Name: option}, prefer: belongs, unfit: func(e *element) string {
		if !belongs(e) {
			return "an option of another list"
		}
		return disabled(e)
	}}
}

// opens reports whether a list may be the one that a combobox opens. One that was on the page while the combobox
// was closed is not.
func (e *element) opens(list *element) bool {
	root := e
	for root.parent != nil {
		root = root.parent
	}
	var holds func(*backend.Node) bool
	holds = func(n *backend.Node) bool { return n.Ref == list.Ref || slices.ContainsFunc(n.Children, holds) }
	return e.Expanded || !holds(root.Node)
}

func optionOf(list *element, name string) *backend.Node {
	for _, child := range list.Children {
		if child.Role == "option" && !child.Disabled && plainName(child.Name) == plainName(name) {
			return child
		}
	}
	return nil
}

// lacksOption completes "it is …" for a list from which an option cannot be chosen now.
func lacksOption(list *element, name string) string {
	const mostNamed = 12
	if list.Scripted || optionOf(list, name) != nil {
		return disabled(list)
	}
	var names []string
	for _, child := range list.Children {
		if child.Role == "option" && !child.Disabled && len(names) < mostNamed {
			names = append(names, child.Name)
		}
	}
	return fmt.Sprintf("without the option %q; it has %q", name, names)
}
