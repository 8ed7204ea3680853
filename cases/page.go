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

// Goto opens an address.
type Goto struct{ URL Text }

// Fill replaces a field's contents.
type Fill struct {
	Target Target
	With   Text
}

// Select chooses an option of a list.
type Select struct {
	Target Target
	Option Text
}

// Check ticks a box, or clears it.
type Check struct {
	Target  Target
	Checked bool
}

func (Goto) action()   {}
func (Fill) action()   {}
func (Select) action() {}
func (Check) action()  {}

// PageExpect is the part of a condition that only a page can meet.
type PageExpect struct {
	// Element narrows the condition to the elements that it finds. It has no Text.
	Element                   Target
	Value                     *Text
	Checked, Enabled, Focused *bool
	// Image is the path of a template that must be in sight.
	Image         string
	URL           Text
	Request       *Request
	Console       Text
	ConsoleErrors *int
}

// Request describes HTTP requests that must have been made.
type Request struct {
	// Method and Status are zero for any.
	Method string
	URL    Text
	Status int
	// Count is nil for at least one.
	Count *int
	// SinceStart counts those from before the last action too.
	SinceStart bool
}

// Tolerance is how far an image may be from its baseline.
type Tolerance struct {
	// Percent is the share of pixels that may differ.
	Percent float64
	// Shade is how far a pixel's red, green and blue may each be off, of 255, before it
	// counts as different.
	Shade int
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
