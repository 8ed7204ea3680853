package web

import (
	"context"
	"fmt"

	"github.com/assay/assay/runner/backend"
)

// While a dialog is open it is all that the page shows, and is used as a person would use it.
const (
	dialogToken  = "dialog"
	dialogOK     = dialogToken + ":ok"
	dialogCancel = dialogToken + ":cancel"
	dialogReply  = dialogToken + ":reply"
)

func (d *Dialog) tree() *backend.Node {
	button := func(ref, name string) *backend.Node {
		return &backend.Node{Ref: ref, Role: "button", Name: name, Block: true, Children: []*backend.Node{{Text: name}}}
	}
	message := d.Message
	if d.Kind == "beforeunload" {
		message = "Leave this page?"
	}
	box := &backend.Node{Ref: dialogToken + ":box", Role: "alertdialog", Children: []*backend.Node{{Text: message}}}
	if d.Kind == "prompt" {
		box.Children = append(box.Children, &backend.Node{Ref: dialogReply, Role: "textbox", Name: message, Labels: []string{message}, Value: &d.Reply, Focused: true})
	}
	box.Children = append(box.Children, button(dialogOK, "OK"))
	if d.Kind != "alert" {
		box.Children = append(box.Children, button(dialogCancel, "Cancel"))
	}
	return &backend.Node{Children: []*backend.Node{box}}
}

func (p *Page) answer(ctx context.Context, tab string, d Dialog, a backend.Action) error {
	accept := a.Kind == backend.Click && a.At.Ref == dialogOK || a.Key == "Enter"
	switch {
	case accept || a.Kind == backend.Click && a.At.Ref == dialogCancel || a.Key == "Escape":
		p.state.SetDialog(tab, nil) // first, as the answer may bring the next one
		return p.driver.Answer(ctx, tab, accept, d.Reply)
	case a.Kind == backend.Fill && a.At.Ref == dialogReply:
		d.Reply = a.Text
	case d.Kind == "prompt" && (a.Kind == backend.Insert || len([]rune(a.Key)) == 1):
		d.Reply += a.Text + a.Key
	case a.At.Ref != "" && tokenOf(a.At.Ref) != dialogToken:
		return backend.ErrStale
	default:
		return fmt.Errorf("%w: a dialog is open; click OK or Cancel first", backend.ErrRefused)
	}
	p.state.SetDialog(tab, &d)
	return nil
}
