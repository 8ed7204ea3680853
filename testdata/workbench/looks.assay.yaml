id: looks/demo
scenario: The screens that the README shows
trigger: {run: [assay, demo], size: 96x26}
steps:
  - expect: ✗3
  # The flaky case's verdicts are never the same, so its group is folded.
  - press: [G, h, h]
  - expect: ▸ trouble
  - type: /notes/save
  - press: [ctrl+u, enter]
  - expect: {text: A new note is stored, absent: "of 13"}
  - snapshot: cases
  - press: ["3", j]
  - expect: 1/2 row 6
  - snapshot: review
---
id: looks/screens
matrix: {size: [80x24, 140x40]}
env: {GOMAXPROCS: "2"}
mask:
  - '\d+(\.\d)?m?s\b'
  - 'run [0-9a-f]{4}'
trigger: {size: "${{ matrix.size }}"}
steps:
  - expect: 4 cases
  - press: "?"
  - expect: Keys
  - snapshot: help
  - press: [esc, r]
  - expect: FAIL  1 fail, 1 pass
  - snapshot: results
  - press: ["1", j, j]
  - expect: The total is right
  - snapshot: failure
