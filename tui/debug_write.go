package tui

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
)

// This file has the debugger's prompt for a step, and what becomes of the change.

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
	d.changed, d.mistake = d.write(d.lead + strings.TrimSpace(d.prompt.input.Value()))
	d.glimpse = nil
	d.glanced = nil
}

func (d *stepDialog) write(written string) (*cases.Revision, error) {
	was := d.page.edit()
	for name, value := range d.page.secrets() {
		if strings.Contains(written, value) {
			return nil, fmt.Errorf(`that has a secret's value in it; write "${{ secrets.%s }}"`, name)
		}
	}
	if !d.replace {
		return was.Insert(d.step, written)
	}
	changed, err := was.Replace(d.step, written)
	name := was.Case().Steps[d.step].Name
	if err != nil || d.lead == "" || name == "" {
		return changed, err
	}
	// Only the condition was asked for, and other keys may go by the step's name.
	if written, err = changed.Written(d.step); err != nil {
		return nil, err
	}
	return was.Replace(d.step, "{"+written+", name: "+draft.Literal(name)+"}")
}

// secrets returns the values of the case's secrets, by name.
func (p *debugPage) secrets() map[string]string {
	values := map[string]string{}
	for _, name := range p.edit().Case().Secrets {
		if value := os.Getenv(name); value != "" {
			values[name] = value
		}
	}
	return values
}

// spell writes text for the case. It names a secret, and a value of the matrix that stands as a word of its own.
func (p *debugPage) spell(text string) string {
	var patterns, references []string
	for name, value := range p.secrets() {
		patterns = append(patterns, "("+regexp.QuoteMeta(draft.Escape(value))+")")
		references = append(references, "secrets."+name)
	}
	for _, setting := range p.edit().Case().Matrix {
		if len(setting.Value) > 1 {
			patterns = append(patterns, `\b(`+regexp.QuoteMeta(draft.Escape(setting.Value))+`)\b`)
			references = append(references, "matrix."+setting.Name)
		}
	}
	if len(patterns) == 0 {
		return draft.Literal(text)
	}
	known := regexp.MustCompile(strings.Join(patterns, "|"))
	return spelling.Scalar(known.ReplaceAllStringFunc(draft.Escape(text), func(value string) string {
		return "${{ " + references[max(slices.Index(known.FindStringSubmatch(value)[1:], value), 0)] + " }}"
	}))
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
	if len(d.page.edit().Case().Matrix) > 0 {
		keys += "; all of the matrix gets it"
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
