id: review/decide
scenario: A group is one decision, reflexes decide nothing, and each decision can be undone
setup: sh change
trigger: {run: [assay, review], fixtures: .review}
steps:
  - expect: the same change in 2 baselines
  - press: [enter, enter, y, a, d, esc, "3"]
  - expect: 3 candidates
  - press: [enter, j, esc]
  - expect: ▸ the same change
  - press: [A, esc]
  - expect: {text: 3 candidates, absent: Why?}
  - press: A
  - expect: Approve 2 baselines. Why?
  - type: "a new footer\n"
  - expect: Approved 2 baselines
  - expect: 'row 1: green to red, on "page 3"'
  - run: {command: [assay, baseline, log, "page[n=2]"], stdout: [a new footer, "  interactive"]}
  - run: {command: [assay, run], exit: 1, stdout: "1 fail, 2 pass"}
  - press: D
  - expect: Nothing waits for review
  - press: U
  - expect: 1 candidate
  - press: U
  - expect: 3 candidates
  - run: grep -q "q quit" baselines/page-n-1*/shown.snap
  - press: [g, A, enter]
  - expect: Approved 2 baselines
---
id: review/ways-of-looking
setup: sh change
trigger: {run: [assay, review], fixtures: .review}
steps:
  - expect: the same change in 2 baselines
  - press: s
  - expect: skipped
  - expect: {text: 1/2 row 1, settled: true}
  - expect: {text: page 3, fg: green, count: 1}
  - press: n
  - expect: '2/2 row 3: "quit" to "exit"'
  - press: v
  - expect: {text: exit, inverse: true, fg: green, absent: approved}
  - press: f
  - expect: {text: q quit, region: {row: 8, rows: 10}}
  - press: f
  - expect: {text: q exit, region: {row: 8, rows: 10}}
---
id: review/history
scenario: An earlier version is browsed and restored
setup: sh change
trigger: {run: [assay, review], fixtures: .review}
steps:
  - expect: the same change in 2 baselines
  - type: "Anew\n"
  - expect: Approved 2 baselines
  - press: b
  - expect: 3 baselines
  - press: [g, enter]
  - expect: History of page[n=1]:shown
  - press: j
  - expect: '"exit" to "quit"'
  - type: "Aback\n"
  - expect: restored v1
  - run: grep -q "q quit" baselines/page-n-1*/shown.snap
---
id: review/overtaken
scenario: What changed behind the workbench's back is refused
setup: sh change
trigger: {run: [assay, review], fixtures: .review}
steps:
  - expect: the same change in 2 baselines
  - run: sed -i.bak s/quit/edited/ baselines/page-n-1*/shown.snap
  - type: "Anew\n"
  - expect: Approved 1, refused 1
  - expect: in doubt
---
id: review/stability
trigger: {run: [assay, review], fixtures: .review}
setup: sed -i.bak 's/cat footer/echo "pid $$"/' pages.assay.yaml; ! assay run --id 'page[n=1]'
steps:
  - expect: A new baseline
  - press: S
  - expect: "mask: 'pid +\\d+'"
  - press: M
  - expect: The masks are in the case file
  - run: {command: cat pages.assay.yaml, stdout: "mask: ['pid +\\d+']}  # the whole page"}
---
id: review/on-the-command-line
scenario: At a terminal, approve shows each change and asks
setup: sh change
trigger: {run: [assay, baseline, approve], fixtures: .review}
steps:
  - expect: Approve 2 baselines? [y/N]
  - type: "y\n"
  - expect: Why?
  - type: "a new footer\n"
  - expect: Approve 1 baseline? [y/N]
  - press: enter
  - expect: {exit: 0}
  - run: {command: [assay, run], exit: 1, stdout: "1 fail, 2 pass"}
