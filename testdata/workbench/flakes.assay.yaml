id: flakes/demo
scenario: Two keys lead from the demo's flaky case to its cause and remedy
trigger: {run: [assay, demo], size: 100x30}
steps:
  - expect: 14 cases
  - press: "4"
  - expect: Press t to find the cause
  - press: t
  - expect: Looking for the cause
  - expect: {regex: 'cause +output-order[^$]*remedy +The program does not keep one order', timeout: 120s}
  - press: C
  - expect: 'row 1 of the failure shows "west: stored"'
  - expect: {text: we, fg: red}
  - press: [esc, Q, enter]
  - expect: it needs a reason
  - type: mirrors race
  - press: enter
  - expect: Quarantined until
---
id: flakes/race
scenario: The demo's race is found, shown in lanes, and replayed at will
requires: {os: [linux]}
trigger: {run: [assay, demo], size: 110x30}
steps:
  - expect: 14 cases
  - type: "/trouble/race\n"
  - press: [G, t]
  - expect: {regex: 'cause +race', timeout: 120s}
  - press: C
  - expect: Compare trouble/race
  - press: [v, v]
  - expect: {regex: 'A `.*--export` (writes to|creates)'}
  - press: [esc, y]
  - expect: FAIL  1 fail
---
id: flakes/timeline
steps:
  - expect: 4 cases
  - press: [j, j, T]
  - expect: no stored attempt
  - press: r
  - expect: FAIL  1 fail
  - press: T
  - expect: {regex: 'Timeline shop/total[^$]*│Total: 41[^$]*exited'}
  - press: g
  - expect: {regex: '░ 1/\d'}
  - press: ">"
  - expect: {regex: '╰ main \S+ exited'}
  - press: esc
  - expect: Results
---
id: flakes/hold-on-failure
steps:
  - expect: 4 cases
  - press: P
  - expect: holds on failure
  - press: [j, j, r]
  - expect: held after it went wrong
  - press: c
  - expect: FAIL  1 fail
---
id: flakes/hold-running
files:
  two-steps.assay.yaml: |
    id: wait
    trigger: {run: 'until [ -e "$ASSAY_ROOT/go" ]; do sleep 0.05; done; echo one; read a'}
    steps: [expect: one, expect: {idle: true}]
steps:
  - expect: 5 cases
  - press: [G, r]
  - expect: 1/2 expect
  - press: p
  - expect: It will be held
  - {run: touch go, timeout: 2s}
  - expect: held before step 2
  - press: c
  - expect: PASS  1 pass
---
id: flakes/hold
scenario: A case is held, stepped and typed into, and then cannot pass
files:
  two-steps.assay.yaml: |
    id: wait
    trigger: {run: 'until [ -e "$ASSAY_ROOT/go" ]; do sleep 0.05; done; echo one; read a'}
    steps: [expect: one, expect: one]
steps:
  - expect: 5 cases
  - press: [G, r]
  - expect: 1/2 expect
  - press: p
  - expect: It will be held
  - {run: touch go, timeout: 2s}
  - expect: held before step 2
  - press: i
  - expect: typing into the program
  - type: quiet
  - expect: quiet
  - press: ["ctrl+]", .]
  - expect: "? unobserved"
  - press: esc
  - expect: UNOBSERVED touched
