package runner_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// The canary's letters are in nothing else that a run stores, so even one of them
// is a leak.
const canary = "ЖЩЮЯЪЫЬЭФЦЧШ"

const leaky = `
id: echoed
trigger: {run: 'read a; echo "got $a"; printf "\033]2;$a\007"; read b'}
steps: [type: "${{ secrets.TOKEN }}\n", expect: "got ${{ secrets.TOKEN }}", snapshot: s, expect: {title: x, timeout: 200ms}]
---
id: split-across-reads-and-styles
trigger: {run: [bash, -c, 'for ((i = 0; i < ${#T}; i++)); do printf "\e[3%dm%s" $((i % 7)) "${T:i:1}"; sleep 0.01; done']}
steps: [expect: never]
---
id: wrapped
trigger: {run: 'echo "12345678$T"', size: 9x5}
steps: [expect: "x${{ secrets.TOKEN }}"]
---
id: boxed
trigger: {run: [bash, -c, 'printf "│ key %s │\n│ %s │\n│ %s │\n" "${T:0:2}" "${T:2:9}" "${T:11}"']}
steps: [expect: never]
---
id: in-a-narrow-pane-after-a-scrollback
trigger:
  size: 30x9
  run: [bash, -c, 'echo "$T"; seq 12; for i in 0 3 6 9; do echo "│ ${T:i:3} │ side"; done']
steps: [snapshot: {name: s, scrollback: true}, expect: never]
---
id: in-a-link-and-the-clipboard
trigger: {run: 'printf "\033]8;;http://a/$T\007here\033]8;;\007\033]52;c;$(printf $T | base64)\007"; read a'}
steps: [snapshot: s, expect: {clipboard: other}]
---
id: overstruck-on-a-terminal
trigger: {run: [bash, -c, 'for i in {0..11}; do printf "%s\b%s" ${T:i:1} ${T:i:1}; done']}
steps: [expect: {output: never}]
---
id: styled-and-overstruck-in-a-snapshot
steps:
  - run:
      command: [bash, -c, 'for s in "\e[1m%s\e[m" "_\b%s"; do for i in {0..11}; do printf $s ${T:i:1}; done; done']
      snapshot: out
---
id: typed-in-part
trigger: {run: [bash, -c, 'stty -echo; printf "PIN "; read -rn3 a; printf "%s\n\nrefused\n" "$a"']}
steps: [expect: PIN, type: "${{ secrets.TOKEN }}", expect: never]
---
id: redrawn-key-by-key
trigger: {run: [bash, -c, 'while read -rsn1 c; do s+=$c; printf "\e[H[%s]\n%d chars" "$s" ${#s}; done']}
steps: [type: "${{ secrets.TOKEN }}", expect: 12 chars]
---
id: in-commands
setup: setsid sh -c 'sleep 60; :' "$T" &
steps:
  - run: {command: 'echo "$T"; echo "$T" >&2', stdout: {regex: '(?P<v>.+)'}}
  - run: {command: 'echo "$T"', snapshot: out}
  - run: {command: 'echo "$T"', stdout: {equals: "not ${{ vars.v }}"}}
cleanup: echo "$T"; exit 1
---
id: let-through-by-a-case-that-does-not-name-it
secrets: []
pass_env: TOKEN
env: {T: other}
steps: [run: env; false]
---
id: on-pipes
trigger: {run: 'read a; echo "$a"', adapter: exec}
steps: [type: "${{ secrets.TOKEN }}\n", expect: never]
`

func TestNoSecretIsStoredOrReported(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		lacking(t, "bash is not installed")
	}
	p := project(t, files{"c.assay.yaml": leaky, "assay.yaml": "secrets: TOKEN\nenv: {T: '${{ secrets.TOKEN }}'}\n"})
	var stream []byte
	report := start(t.Context(), t, p, runner.Options{Screens: true, Env: append(os.Environ(), "TOKEN="+canary)}).Wait(func(e event.Event) {
		stream, _ = event.AppendLine(stream, e)
	})
	for _, r := range report.Cases {
		if r.Verdict == event.Blocked || r.Reason == event.Internal {
			t.Errorf("%s did not run: %+v", r.ID, r.Failure)
		}
	}
	reported, _ := json.Marshal(report)
	evidence := map[string]string{"the stream": string(stream), "the report": string(reported)}
	err := filepath.WalkDir(filepath.Join(p.Root, event.StateDir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			evidence[entry.Name()] = readIn(t, p, p.Rel(path))
		}
		return err
	})
	if err != nil || len(evidence) < 10 {
		t.Fatalf("only %d things to search (%v)", len(evidence), err)
	}
	for name, content := range evidence {
		for line := range strings.Lines(content) {
			if strings.ContainsAny(line, canary) {
				t.Errorf("%s leaks: %s", name, line)
				break
			}
		}
	}
	cast := evidence[report.Cases[9].Recordings[0].Path]
	if strings.Count(cast, `"i",`) != 1 || !strings.Contains(cast, `"i","[secret:TOKEN]"`) || !strings.Contains(cast, "12 chars") {
		t.Errorf("typing a secret should be one placeholder:\n%s", cast)
	}
}
