package runner

import (
	"unicode/utf8"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/runner/event"
)

func newShaker(d *event.Disturbance, c *cases.Case) *shake.Shaker {
	if d == nil {
		return &shake.Shaker{}
	}
	way, _ := shake.Find(string(d.Shake)) // some only mark an attempt
	amount := shake.Amount{Delay: d.Delay(), Seed: d.Seed, Site: d.Site}
	return &shake.Shaker{Way: way, Amount: amount, Size: sizeOf(c), Patient: d.Patient}
}

// sizeOf measures a case. An input that is not text or keys counts as one key.
func sizeOf(c *cases.Case) shake.Size {
	size := shake.Size{Steps: len(c.Steps)}
	for _, step := range c.Steps {
		switch action := step.Action.(type) {
		case cases.Type:
			size.Keys += utf8.RuneCountInString(action.Text.String())
		case cases.Press:
			size.Keys += len(action.Keys)
		default:
			if step.IsInput() {
				size.Keys++
			}
		}
	}
	return size
}
