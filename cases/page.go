package cases

import (
	"net/url"
	"strings"
)

// Page says which page a trigger opens, and how it is shown.
type Page struct {
	// URL may be a path, which starts from the folder of Pos's file.
	URL Text
	Pos Pos
	// Viewport is in CSS pixels.
	Viewport         Extent
	Locale, TimeZone string
	// Block lists requests that are answered with 503, and never sent.
	Block []Request
	// These are what the site of URL has stored at the start.
	Cookies, LocalStorage, SessionStorage []Variable
}

// Extent is a width and a height in pixels.
type Extent struct{ Width, Height int }

// Point is a place in pixels, from the top left corner.
type Point struct{ X, Y int }

// Area is a block of pixels. The zero Area is none.
type Area struct{ X, Y, Width, Height int }

// Session names something that is already running, to be used and left so.
type Session struct {
	// Endpoint is a browser's debugging address, and Tab picks one of its tabs.
	Endpoint, Tab Text
	// Pane is a tmux pane, on the server at Socket or else the caller's.
	Pane, Socket Text
	// Display is an X display. Password is for a machine at Endpoint. Device is a serial, and App what to start there.
	Display, Password, Device, App Text
	// Reset puts the session in a known state. HasReset tells an empty one from none.
	Reset    []Step
	HasReset bool
	// KeepStorage leaves cookies and local storage as the case made them.
	KeepStorage bool
	// Rerun allows retries, controls and escalation.
	Rerun bool
}

// Plugin is a backend that assay.yaml names.
type Plugin struct {
	Name    string
	Command Command
}

// FillURL is Fill for an address. A value is escaped, so that it stays one part of a path or
// a query, unless the address starts with it or it is one of the attempt's folders.
func (t Text) FillURL(values Values) (string, error) {
	var b strings.Builder
	for i, p := range t.parts {
		value, err := p.value(values)
		switch {
		case err != nil:
			return "", err
		case p.kind == hole && (p.text == "work" || p.text == "dir" || p.text == "root" || p.text == "home"):
			value = (&url.URL{Path: value}).EscapedPath()
		case p.kind != written && i > 0:
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		b.WriteString(value)
	}
	return b.String(), nil
}
