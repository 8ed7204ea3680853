package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// markedList draws three items, with $MARK before the second. A key moves the mark by $STEP.
const markedList = `
files:
  list.sh: |
    stty raw -echo; at=2
    while :; do
      printf '\033[?25l\033[H'; n=1
      for item in apple pear plum; do
        if [ $n = $at ]; then printf "$MARK"; else printf '  '; fi
        printf '%s  \033[m\r\n' $item; n=$((n + 1))
      done
      head -c 1 > /dev/null; at=$((at + STEP))
    done
trigger: {run: [sh, list.sh], env: {`

func TestASelectionThatMayBeDecorationSaysSo(t *testing.T) {
	t.Parallel()
	const stripe, folder = `MARK: '\033[48;5;236m  '`, `MARK: '▸ '`
	for name, c := range map[string]struct {
		env, steps string
		doubted    bool
	}{
		"a stripe":             {stripe, "expect: {selected: pear}", true},
		"a closed folder":      {folder, "expect: {selected: pear}", true},
		"a stripe that stays":  {stripe + ", STEP: 0", "press: j, expect: {selected: pear}", true},
		"a stripe in a denial": {stripe, "expect: {not: {selected: plum}}", true},
		"a stripe pressed to":  {stripe, "press: {key: j, until: {selected: pear}}, expect: apple", true},
		"grey that moves":      {stripe + ", STEP: 1", "press: j, expect: {selected: plum}", false},
		"a sign that moves":    {folder + ", STEP: 1", "press: {key: j, until: {selected: plum}}, expect: pear", false},
		"inverse":              {`MARK: '\033[7m  '`, "expect: {selected: pear}", false},
		"blue":                 {`MARK: '\033[44m  '`, "expect: {selected: pear}", false},
		"an arrow on grey":     {`MARK: '\033[48;5;236m> '`, "expect: {selected: pear}", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, _ := one(t, markedList+c.env+"}}\nsteps: ["+c.steps+"]", runner.Options{})
			wantVerdict(t, r, event.Pass, "")
			doubts := func(constraint string) bool { return strings.Contains(constraint, "striped row") }
			if slices.ContainsFunc(r.Constraints, doubts) != c.doubted {
				t.Errorf("the constraints are %q", r.Constraints)
			}
		})
	}
}
