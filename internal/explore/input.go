package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
)

type action uint8

const (
	press action = iota
	typeText
	paste
	resize
	click
	doubleClick
	rightClick
	wheelUp
	wheelDown
)

// input is one step that a walk can take.
type input struct {
	action action
	key    key.Key
	text   string
	size   screen.Size
	at     screen.Point
}

// pressing takes a name that is known to be a key's.
func pressing(name string) input {
	k, _ := key.Parse(name)
	return input{key: k}
}

func pressingEach(names string) (all []input) {
	for name := range strings.FieldsSeq(names) {
		all = append(all, pressing(name))
	}
	return all
}

func typing(text string) input { return input{action: typeText, text: text} }

var (
	enter     = pressing("enter")
	interrupt = pressing("ctrl+c")
)

func (in input) clicks() bool { return click <= in.action && in.action <= rightClick }

// anywhere returns the input without its place.
func (in input) anywhere() input {
	in.at = screen.Point{}
	return in
}

// sort returns what inputs have in common that are likely to meet the same fault.
func (in input) sort() input { return input{action: in.action, key: in.key} }

// give does what the runner does for the step that String writes.
func (in input) give(ctx context.Context, s *ptydriver.Session) error {
	if in.clicks() {
		if err := s.OutlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	switch in.action {
	case typeText:
		return s.Type(ctx, in.text)
	case paste:
		return s.Paste(ctx, in.text)
	case resize:
		return s.Resize(ctx, in.size)
	case doubleClick:
		if err := s.Click(ctx, in.at, ptydriver.Left, 0); err != nil {
			return err
		}
		return s.Click(ctx, in.at, ptydriver.Left, 0)
	case click:
		return s.Click(ctx, in.at, ptydriver.Left, 0)
	case rightClick:
		return s.Click(ctx, in.at, ptydriver.Right, 0)
	case wheelUp:
		return s.Scroll(ctx, in.at, ptydriver.WheelUp)
	case wheelDown:
		return s.Scroll(ctx, in.at, ptydriver.WheelDown)
	default:
		return s.Press(ctx, in.key)
	}
}

// String writes the input as a step.
func (in input) String() string {
	at := fmt.Sprintf("at: {row: %d, col: %d}", in.at.Row+1, in.at.Col+1)
	switch in.action {
	case typeText:
		return "type: " + draft.Literal(in.text)
	case paste:
		return "paste: " + draft.Literal(in.text)
	case resize:
		return "resize: " + in.size.String()
	case click:
		return "click: {" + at + "}"
	case doubleClick:
		return "click: {" + at + ", times: 2}"
	case rightClick:
		return "click: {" + at + ", button: right}"
	case wheelUp:
		return "scroll: {direction: up, " + at + "}"
	case wheelDown:
		return "scroll: {direction: down, " + at + "}"
	default:
		return "press: " + draft.Literal(in.key.String())
	}
}

// route is a way from the program's start.
type route struct {
	size   screen.Size
	inputs []input
}

func (r route) with(inputs []input) route { return route{r.size, slices.Clip(inputs)} }

// last returns the last input, or the zero input.
func (r route) last() input {
	if len(r.inputs) == 0 {
		return input{}
	}
	return r.inputs[len(r.inputs)-1]
}

func stepsOf(inputs []input) []string {
	steps := make([]string, len(inputs))
	for i, in := range inputs {
		steps[i] = in.String()
	}
	return steps
}
