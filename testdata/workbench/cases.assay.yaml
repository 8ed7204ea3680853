id: cases/browse
scenario: The preview follows the selection, and groups fold
steps:
  - expect: 4 cases
  - press: j
  - expect: {text: greets, inverse: true}
  - expect: The shop says hello
  - press: down
  - expect: {text: The total is right, absent: The shop says hello}
  - press: [h, h]
  - expect: {text: ▸ shop, absent: · total}
  - press: G
  - expect: 4/4
  - press: q
  - expect: {exit: 0, restored: true}
---
id: cases/filter
steps:
  - expect: 4 cases
  - type: "/#smoke\n"
  - expect: {text: "1 of 4 /#smoke", absent: slow}
  - press: esc
  - expect: 4 cases
  - type: /nothing such
  - expect: No case matches the filter
  - press: esc
  - expect: 4 cases
---
id: cases/run-marked-and-remember
scenario: Marked cases run, and their verdicts are there the next time
steps:
  - expect: 4 cases
  - press: [space, G]
  - expect: 2 marked
  - press: r
  - expect: FAIL  1 fail, 1 pass
  - expect: 'row 1: "Total: 41"'
  - press: q
  - expect: {exit: 0}
  - start: {run: [assay], as: again}
  - expect: ✓ greets
  - expect: ✗ total
  - type: "/is:fail\n"
  - expect: {text: 1 of 4, absent: greets}
---
id: cases/edit
scenario: The editor opens at the failing step, and a changed case loses its verdict
env: {EDITOR: ./vi}
files:
  vi: |
    #!/bin/sh
    printf 'editing %s %s\n' "$1" "${2##*/}"; read a
    sed 's/Total: 42/Total: 41/' "$2" > edited && mv edited "$2"
steps:
  - expect: 4 cases
  - press: [j, j, r]
  - expect: FAIL  1 fail
  - press: [enter, e]
  - expect: editing +12 shop.assay.yaml
  - press: enter
  - expect: Changed since its last verdict
  - press: r
  - expect: PASS  1 pass
---
id: cases/reload
scenario: New folders, mistakes and removals show up by themselves
steps:
  - expect: 4 cases
  - run: "mkdir -p a/b && echo 'steps: [run: date]' > a/b/fresh.assay.yaml"
  - expect: 5 cases
  - run: "echo 'step: [run: date]' > new && mv new a/b/fresh.assay.yaml"
  - expect: "! 1 mistake"
  - press: g
  - expect: did you mean "steps"?
  - run: rm -r a
  - expect: {text: 4 cases, absent: mistake}
---
id: cases/empty
scenario: An empty screen says what to do next
setup: rm shop.assay.yaml
steps:
  - expect: No cases here yet
  - press: r
  - expect: Select a case to run.
  - press: "2"
  - expect: Nothing has run yet
---
id: cases/help-and-small-windows
steps:
  - expect: 4 cases
  - press: "?"
  - expect: Run every listed case
  - press: esc
  - expect: {absent: Run every listed case}
  - resize: 30x8
  - expect: The workbench needs 40x10
  - resize: 200x50
  - expect: {text: q quit, row: 50}
---
id: cases/no-color
env: {NO_COLOR: "yes"}
steps:
  - expect: {text: 4 cases, fg: default}
---
id: cases/five-thousand
scenario: A large suite can be browsed and filtered
setup: |
  for group in $(seq 50); do
    for n in $(seq 100); do printf -- '---\nid: big%s/case%s\nsteps: [run: date]\n' $group $n; done > big$group.assay.yaml
  done
steps:
  - expect: 5004 cases
  - press: G
  - expect: 5056/5056
  - type: "/big37/case99\n"
  - expect: 1 of 5004
  - press: r
  - expect: PASS  1 pass
---
id: cases/watch
scenario: While watching, a change to a file runs the cases that it bears on
steps:
  - expect: 4 cases
  - press: w
  - expect: watching
  - expect: {settled: true}
  - run: "printf 'id: fresh\\ntrigger: {run: echo new}\\nsteps: [expect: new]\\n' > .new && mv .new fresh.assay.yaml"
  - expect: PASS  1 pass
  - run: sed 's/echo new/echo old/' fresh.assay.yaml > .new && mv .new fresh.assay.yaml
  - expect: FAIL  1 fail
  - press: w
  - expect: {text: Changes no longer start a run, absent: watching}
