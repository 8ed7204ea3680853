package desktop

import (
	"image"
	"slices"

	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/x11"
)

// placeOnScreen moves the elements of each GTK 4 window to where that window is. It returns why the tree cannot be
// trusted, if a window cannot be told from the others.
func (d *desk) placeOnScreen(tops []*atspi.Node, windows []x11.Window) (doubt string) {
	for _, top := range tops {
		if !top.IsGTK4() || !top.Is(atspi.Showing) {
			continue
		}
		if dropHiddenPages(top) {
			doubt = "this version of GTK 4 does not say which page of a stack is shown"
		}
		same := slices.Clone(windows)
		for _, differs := range []func(x11.Window) bool{
			func(w x11.Window) bool { return w.Title != top.Name },
			func(w x11.Window) bool { return w.Bounds.Size() != top.Box.Size() },
		} {
			if len(same) > 1 {
				same = slices.DeleteFunc(same, differs)
			}
		}
		if len(same) == 1 {
			corner := d.display.Detail(same[0]).Corner
			move(top, func(box image.Rectangle) image.Rectangle { return box.Add(corner) })
		} else {
			move(top, func(image.Rectangle) image.Rectangle { return image.Rectangle{} })
			doubt = "a window of GTK 4 cannot be told from another with its title"
		}
	}
	return doubt
}

// dropHiddenPages takes out what has never been given a place. Pages that have all had the same place cannot be told
// apart, so it takes them all out, and reports that.
func dropHiddenPages(n *atspi.Node) (doubt bool) {
	places := map[image.Rectangle]int{}
	for _, child := range n.Children {
		places[placeOf(child)]++
	}
	n.Children = slices.DeleteFunc(n.Children, func(child *atspi.Node) bool {
		place := placeOf(child)
		stacked := child.MayBeHidden && !place.Empty() && places[place] > 1
		doubt = doubt || stacked
		return stacked || child.MayBeHidden && place.Empty()
	})
	for _, child := range n.Children {
		doubt = dropHiddenPages(child) || doubt
	}
	return doubt
}

// placeOf looks inside an element that has no place of its own, as a page has not.
func placeOf(n *atspi.Node) image.Rectangle {
	place := n.Box
	for i := 0; n.Box.Empty() && i < len(n.Children); i++ {
		place = place.Union(placeOf(n.Children[i]))
	}
	return place
}

func move(n *atspi.Node, to func(image.Rectangle) image.Rectangle) {
	if !n.Box.Empty() {
		n.Box = to(n.Box)
	}
	for _, child := range n.Children {
		move(child, to)
	}
}

// hasMenuOpen reports whether one of some windows is a menu. GTK 4 does not give the true place of what is in one.
func (d *desk) hasMenuOpen(windows []x11.Window) bool {
	return slices.ContainsFunc(windows, func(w x11.Window) bool { return w.Popup && !d.display.Detail(w).Tooltip })
}
