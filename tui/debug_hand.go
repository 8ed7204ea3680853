package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/runner"
)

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
	was, steps := p.edit(), record.StepsOf(d.keys, p.spell)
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
			ink.Plain(strings.Join(record.StepsOf(d.keys, d.page.spell), "; "))
	}
	window[len(window)-1] = ink.Fit(footer, width)
	return window
}
