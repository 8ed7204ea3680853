package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/tui/internal/widget"
)

// This file has the ways to write a step in the debugger: to type it, to point at the screen, and to use the program.

// commit makes a change the latest version, or says why there is none.
func (p *debugPage) commit(changed *cases.Revision, err error) {
	if err != nil {
		p.w.say("That cannot be done: %v.", err)
		return
	}
	was := p.edit()
	p.versions = append(p.versions, changed)
	p.adopt(was, 0)
}

func (p *debugPage) undo() {
	was := p.edit()
	p.versions = p.versions[:len(p.versions)-1]
	p.adopt(was, 0)
}

// stepDialog asks for a step, and tries it on the screen as it is typed.
type stepDialog struct {
	page   *debugPage
	prompt *promptDialog
	// step is where it goes, and lead what comes before the text that is typed.
	step    int
	lead    string
	replace bool
	// offers are other texts, which up and down go through.
	offers []string
	offer  int

	// changed is the case with the step as it is typed, unless that has a mistake.
	changed *cases.Revision
	mistake error
	// glimpse is nil until it is known how a check stands. glanced is the frame that was last asked about.
	glimpse *ptydriver.Glimpse
	glanced *screen.Frame
}

func (p *debugPage) insertStep(step int) { p.ask(&stepDialog{step: step}) }

func (p *debugPage) changeStep(step int) {
	written, err := p.edit().Written(step)
	if err != nil {
		p.w.say("That cannot be changed here: %v.", err)
		return
	}
	p.ask(&stepDialog{step: step, replace: true, offers: []string{written}})
}

// writeCheck asks for a condition on the screen as it is now. That replaces a check which has just gone wrong.
func (p *debugPage) writeCheck(offers []string) {
	mends := p.stopped != nil && p.next() < len(p.steps()) && cases.Is[cases.Expect](p.steps()[p.next()]) &&
		len(p.steps()[p.next()].Via) == 0
	p.ask(&stepDialog{step: p.next(), lead: "expect: ", replace: mends, offers: offers})
}

func (p *debugPage) ask(d *stepDialog) {
	verb := "New"
	if d.replace {
		verb = "Change"
	}
	d.page = p
	d.prompt = newPrompt(fmt.Sprintf("%s step %d: %s", verb, d.step+1, d.lead), append(d.offers, "")[0], "")
	d.prompt.changed = func(string) { d.read() }
	d.read()
	p.trying = d
	p.w.open(d)
}

func (d *stepDialog) read() {
	write := d.page.edit().Insert
	if d.replace {
		write = d.page.edit().Replace
	}
	d.changed, d.mistake = write(d.step, d.lead+strings.TrimSpace(d.prompt.input.Value()))
	d.glimpse = nil
	d.glanced = nil
}

// check returns the step's condition, if it is a check with no mistake.
func (d *stepDialog) check() (cases.Expect, bool) {
	if d.changed == nil || d.step >= len(d.changed.Case().Steps) {
		return cases.Expect{}, false
	}
	check, ok := d.changed.Case().Steps[d.step].Action.(cases.Expect)
	return check, ok
}

// glance asks how the check stands, if it or the screen has changed.
func (d *stepDialog) glance() {
	check, isCheck := d.check()
	frame, version := d.page.screen.frame(), d.changed
	if !isCheck || frame == d.glanced {
		return
	}
	d.glanced = frame
	d.page.target.ask(func(_ context.Context, driver *runner.Driver) debugNews {
		glimpse, known := driver.Glance(check)
		return func(p *debugPage) {
			if known && d.changed == version {
				d.glimpse = &glimpse
				p.bringIntoView(glimpse.Matches)
			}
		}
	})
}

func (d *stepDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	switch name := keyName(msg); {
	case name == "enter" && d.mistake != nil:
	case name == "enter":
		d.page.trying = nil
		d.page.pointing = false
		d.page.commit(d.changed, nil)
		return nil, false
	case name == "esc" || name == "ctrl+c":
		d.page.trying = nil
		return nil, false
	case (name == "up" || name == "down") && len(d.offers) > 1:
		d.offer = (d.offer + map[string]int{"up": len(d.offers) - 1, "down": 1}[name]) % len(d.offers)
		d.prompt.input.SetValue(d.offers[d.offer])
		d.prompt.input.CursorEnd()
		d.read()
	default:
		d.prompt.update(msg)
	}
	return nil, true
}

func (d *stepDialog) draw(window []string, width int) []string { return d.prompt.draw(window, width) }

// remarks say how the step stands, and what the keys do.
func (d *stepDialog) remarks(width int) []string {
	keys := "enter keeps it, esc drops it"
	if len(d.offers) > 1 {
		keys += fmt.Sprintf(", up and down offer others (%d of %d)", d.offer+1, len(d.offers))
	}
	lines := []string{ink.Faint(keys)}
	switch empty := strings.TrimSpace(d.prompt.input.Value()) == ""; {
	case empty && d.lead == "":
		return append(lines, ink.Plain("Such as  press: enter   type: hello   click: Save   snapshot: menu"))
	case empty:
		return append(lines, ink.Plain("Some text, or such as  {absent: Error}   {within: Files, selected: notes}"))
	case d.mistake != nil:
		return append(lines, styled(ink.Doubt, d.mistake.Error(), width)...)
	case d.glimpse == nil:
		return lines
	}
	matches := ""
	if n := len(d.glimpse.Matches); n > 0 {
		matches = ", found in " + ink.Count(n, "place")
	}
	if d.glimpse.WasTrue {
		return append(lines, ink.Good("✓ true now"+matches), ink.Doubt("It was true before the last input too."))
	}
	if d.glimpse.True {
		return append(lines, ink.Good("✓ true now"+matches))
	}
	return append(lines, styled(ink.Bad, "✗ false now"+matches+": "+d.glimpse.Why, width)...)
}

// pointed returns the conditions for what is under the pointer.
func (p *debugPage) pointed() []string {
	f := p.screen.frame()
	if f == nil || p.edit().Case().Trigger.HasSurface() && p.screen.current == cases.MainTerminal {
		return nil
	}
	redacted := func(word pick.Phrase) bool { return strings.Contains(word.Text, "•") }
	return pick.Read(f, p.particulars, redacted).Conditions(p.screen.pointer)
}

func (p *debugPage) pickPointed() {
	if offers := p.pointed(); len(offers) > 0 {
		p.writeCheck(offers)
	} else {
		p.w.say("There is nothing steady under the pointer. Press %s to write a condition.", cmdCheck.key())
	}
}

// movePointer goes by rows, and sideways by words.
func (p *debugPage) movePointer(dx, dy int) {
	f := p.screen.frame()
	if f == nil {
		return
	}
	at := &p.screen.pointer
	at.Row = max(min(at.Row+dy, f.Size.Rows-1), 0)
	at.Col = min(at.Col, f.Size.Cols-1)
	words := pick.Words(f, at.Row)
	if dx < 0 {
		slices.Reverse(words)
	}
	if i := slices.IndexFunc(words, func(w pick.Phrase) bool { return (w.Cells[0].Col-at.Col)*dx > 0 }); i >= 0 {
		at.Col = words[i].Cells[0].Col
	} else {
		at.Col = max(min(at.Col+dx, f.Size.Cols-1), 0)
	}
	p.bringIntoView([]screen.Match{{Cells: []screen.Point{*at}}})
}

// bringIntoView pans to the first of some matches, unless one is in view.
func (p *debugPage) bringIntoView(matches []screen.Match) {
	window := p.boxes().screen.Inside()
	window.X, window.Y = p.view.X, p.view.Y
	matches = slices.DeleteFunc(slices.Clone(matches), func(m screen.Match) bool { return len(m.Cells) == 0 })
	inView := func(m screen.Match) bool { return window.Contains(m.Cells[0].Col, m.Cells[0].Row) }
	if len(matches) == 0 || slices.ContainsFunc(matches, inView) {
		return
	}
	at := matches[0].Cells[0]
	view := widget.View{X: p.view.X, Y: max(min(p.view.Y, at.Row), at.Row-window.H+1)}
	if at.Col < view.X || at.Col >= view.X+window.W {
		view.X = max(at.Col-window.W/2, 0)
	}
	p.view = view
}

// handDialog gives the person's keys to the program, and then offers them as steps.
type handDialog struct {
	page *debugPage
	keys []key.Key
	// asking says that the typing is over.
	asking bool
}

func (p *debugPage) typeByHand() { p.w.open(&handDialog{page: p}) }

func (d *handDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	name := keyName(msg)
	switch {
	case d.asking && name == "enter":
		d.keep()
		return nil, false
	case d.asking && name == "esc":
		d.page.strayed = true
		return nil, false
	case d.asking:
	case name == leaveKeyboard:
		d.asking = true
		return nil, len(d.keys) > 0
	default:
		for _, k := range typedKeys(msg) {
			d.keys = append(d.keys, k)
			d.page.target.ask(func(ctx context.Context, driver *runner.Driver) debugNews {
				if driver.Press(ctx, k) {
					return nil
				}
				return func(p *debugPage) { p.w.say("This case has no terminal to type into.") }
			})
		}
	}
	return nil, true
}

func (d *handDialog) keep() {
	p := d.page
	was, steps := p.edit(), record.StepsOf(d.keys)
	changed := was
	for i, step := range steps {
		var err error
		if changed, err = changed.Insert(p.next()+i, step); err != nil {
			p.strayed = true
			p.w.say("The keys cannot be kept: %v.", err)
			return
		}
	}
	p.versions = append(p.versions, changed)
	p.adopt(was, len(steps))
}

func (d *handDialog) draw(window []string, width int) []string {
	footer := ink.Inverse(" typing into the program ") + " " + ink.Accent(leaveKeyboard) + " stop"
	if d.asking {
		footer = " " + ink.Accent("enter") + " keep  " + ink.Accent("esc") + " drop  " +
			ink.Plain(strings.Join(record.StepsOf(d.keys), "; "))
	}
	window[len(window)-1] = ink.Fit(footer, width)
	return window
}
