package terminal

import (
	"cmp"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/evidence"
)

// needsOldTerminal reports whether a case has a baseline that was made when lines were cut on a resize, and
// has not said since what it wants.
func needsOldTerminal(c *cases.Case) bool {
	return c.Trigger.Rewrap == nil && slices.ContainsFunc(c.Snapshots(), func(s cases.Snapshot) bool {
		approved := golden.Load(evidence.BaselineOf(c, s.Name)).Approved()
		return approved != nil && approved.FromOldTerminal()
	})
}

func resizes(c *cases.Case) bool { return slices.ContainsFunc(c.Steps, cases.Is[cases.Resize]) }

// emulation says what kind of terminal to stand for. A backend with no scrollback has a terminal of its own,
// which rewraps, or none; the options then only say how to replay its recording.
func (t *Terminal) emulation() screen.Options {
	trigger := t.Case.Trigger
	if !t.Info.Can(backend.Scrollback) {
		return screen.Options{Rewrap: true}
	}
	modern := !t.old && screen.Engine(trigger.Emulator) != screen.VT10x
	return screen.Options{
		Light: trigger.Light, Clusters: trigger.Clusters, Rewrap: *cmp.Or(trigger.Rewrap, &modern), Images: !t.old,
	}
}

// whyUnseen says why a frame may lack an image or a link that the program has drawn, if those matter. It is ""
// if nothing that matters can be missing.
func (t *Terminal) whyUnseen(frame *screen.Frame, images, links bool) string {
	switch {
	case frame == nil:
		return ""
	case links && frame.Modes.Has(screen.LinkUnseen):
		return "the program drew a link, and where it is on " + t.Info.Name + "'s screen cannot be told"
	case !images || !frame.Modes.Has(screen.ImageUnseen):
		return ""
	case !t.Info.Can(backend.Graphics):
		return "the program drew an image, which the " + t.Info.Name + " adapter does not show"
	case t.old:
		return "images are not drawn in a case with a baseline of format version 1, until it sets trigger.rewrap"
	}
	return "the program sent a kitty image as a file, or deleted one by its place, and assay does not follow that"
}
