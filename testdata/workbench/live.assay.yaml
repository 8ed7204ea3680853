id: live/side-by-side
scenario: Two targets show at once, in their own colours, and one can be zoomed
env: {GOMAXPROCS: "2"}
steps:
  - expect: 4 cases
  - press: [G, h, r]
  - expect: {regex: first target.*second target|second target.*first target}
  - expect: {text: first target, fg: magenta}
  - expect: {regex: 'first target +[┃│]'} # the pane cuts off what is further right
  - expect: "1/1 expect {exit: 0}"
  - click: first target
  - press: z
  - expect: {regex: first target +far right}
  - press: esc
  - run: ': > one; : > two'
  - expect: PASS  2 pass
---
id: live/cancel-one
env: {GOMAXPROCS: "2"}
steps:
  - expect: 4 cases
  - press: [G, h, r]
  - click: second target
  - press: r
  - expect: A run is in progress
  - press: x
  - expect: 1/2  1 unobserved
  - run: ': > one'
  - expect: UNOBSERVED  1 unobserved, 1 pass
---
id: live/quit-cleans-up
steps:
  - expect: 4 cases
  - press: [G, r]
  - expect: second target
  - press: q
  - expect: {exit: 0, restored: true}
  - run: {command: [assay, show], stdout: interrupted}
---
id: console/progress
scenario: On a terminal, run shows what is running and then takes that away
trigger: {run: [assay, run, --id, slow/one]}
steps:
  - expect: {regex: '▸ slow/one .* 1/1 expect'}
  - run: ': > one'
  - expect: {text: PASS slow/one, absent: ▸, exit: 0, restored: true}
---
id: console/interrupt
trigger: {run: [assay, run, --id, slow/*, -j, "1"]}
steps:
  - expect: ▸ slow/one
  - press: ctrl+c
  - expect: {text: "interrupted, with 1 case not run", exit: 130}
---
id: live/picker
scenario: The picker runs a case on two adapters, and the result has its phases
requires: {programs: [tmux]}
steps:
  - expect: 4 cases
  - press: [j, a]
  - expect: Press r to run on pty.
  - press: [k, r]
  - expect: It cannot run this
  - press: [j, space, j, space]
  - expect: Press r to run on pty and tmux.
  - press: r
  - expect: "✓ tmux (D3): pass"
  - press: v
  - expect: {regex: 'launch +[▇·]+ +\S+ adapter'}
---
id: live/scroll-back
scenario: What has scrolled away can be read while a case runs, and in its timeline
setup: [mkfifo enough]
files:
  long.assay.yaml: |
    id: a/long
    trigger: {run: 'echo earliest; seq 60; cat "$ASSAY_ROOT/enough"', size: 40x9}
    steps: [{expect: {exit: 0}, timeout: 1m}]
steps:
  - expect: 5 cases
  - type: "/a/long\n"
  - press: [G, r]
  - expect: scrollback ↑
  - press: [z, g]
  - expect: earliest
  - expect: 53 of 53 back
  - press: esc
  - run: ': > enough'
  - expect: PASS  1 pass
  - press: [T, G, tab, k]
  - expect: 1 of 53 back
---
id: live/structure
scenario: The timeline draws the panes and the selection that were found over a screen
files:
  boxed.assay.yaml: |
    id: a/boxed
    trigger: {run: 'printf "┌─Fruit───┐\n│  apple  │\n│> pear   │\n└─────────┘"'}
    steps: [expect: {within: Fruit, selected: pear}]
steps:
  - expect: 5 cases
  - type: "/a/boxed\n"
  - press: [G, r]
  - expect: PASS  1 pass
  - press: T
  - expect: Timeline a/boxed
  - press: [G, v]
  - expect: the panes are "Fruit"; "> pear" is selected
  - expect: {text: ┌─Fruit, fg: cyan}
