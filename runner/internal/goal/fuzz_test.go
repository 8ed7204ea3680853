package goal

import (
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/runner/pilot"
)

// Whatever call is taken becomes one step of a case file, and nothing more.
func FuzzCall(f *testing.F) {
	f.Add(Type, `{"text": "a\n- run: b", "into": {"label": "}, x: {"}}`)
	f.Add(Drag, `{"from": {"text": "a"}, "to": {"role": "button", "nth": 2}}`)
	f.Add(Press, `{"key": "ctrl+]", "times": 3}`)
	f.Add(Scroll, `{"direction": "up"}`)
	f.Fuzz(func(t *testing.T, name, args string) {
		p, err := parse(pilot.Call{Name: name, Args: []byte(args)}, []string{Tap, Type, Press, Select, Check, Scroll, Navigate, Drag, Conclude})
		if err != nil || p.deed == nil {
			return
		}
		step := p.deed.Written(spelling.Scalar, spelling.Scalar(p.deed.Value))
		all, _ := new(cases.Project).Parse("c.assay.yaml", []byte("trigger: {url: a}\nsteps:\n  - "+step))
		if len(all) != 1 || len(all[0].Steps) != 1 || all[0].Steps[0].Kind != p.deed.Kind {
			t.Fatalf("%s is not one step", step)
		}
	})
}
