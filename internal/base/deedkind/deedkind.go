// Package deedkind names the kinds of deed: the steps that a model, an agent or a person can be recorded
// as doing. Each name is the step's key in a case file.
package deedkind

// The kinds.
const (
	Click  = "click"
	Type   = "type"
	Press  = "press"
	Fill   = "fill"
	Select = "select"
	Check  = "check"
	Scroll = "scroll"
	Drag   = "drag"
	Goto   = "goto"
	Tool   = "tool"
	// Expect is a wait for a condition, and no input. Its With has the keys text, absent and timeout.
	Expect = "expect"
)
