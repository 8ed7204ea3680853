package record

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/assay/assay/internal/draft"
)

// Save proves what was played and writes it as a draft.
func (r *Recording) Save(ctx context.Context) (draft.Saved, error) {
	s, bench := scriptOf(r.tape), r.bench
	if len(s.steps) == 0 {
		s.steps = []draft.Step{{Written: waitForInput}}
	}
	if s.live {
		r.draft.Doubts = append(r.draft.Doubts,
			"the screen shows live data, so a check may hold only on this machine, now")
	}
	bench.Env = os.Environ()
	for i, secret := range s.secrets {
		r.draft.Secrets = append(r.draft.Secrets, secretName(i))
		bench.Env = append(slices.DeleteFunc(bench.Env, func(entry string) bool { return strings.HasPrefix(entry, secretName(i)+"=") }), secretName(i)+"="+secret)
	}
	return bench.Save(ctx, r.draft, s.steps, cmp.Or(r.origin, "Recorded"))
}
