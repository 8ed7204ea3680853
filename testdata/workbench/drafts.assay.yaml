id: drafts/record-and-admit
scenario: A program that is used from the workbench becomes a draft, and then a live case
trigger: {size: 100x30}
steps:
  - expect: 4 cases
  - press: "+"
  - type: "assay demo-notes\n"
  - expect: {text: No notes yet}
  - type: nbuy milk
  - expect: "New note: buy milk"
  - press: enter
  - expect: {text: Saved, absent: "New note:"}
  - press: ["ctrl+]", c]
  - type: "bread\n"
  - expect: that is not on the screen
  - press: ctrl+u
  - type: "buy milk\n"
  - expect: Marked.
  - press: ["ctrl+]", q]
  - expect: {text: Saved the draft assay, timeout: 90s}
  - expect: 5 cases
  - type: "/assay\n"
  - expect: 1 of 5
  - press: L
  - expect: It must pass 3 times
  - expect: "run: [assay, demo-notes]"
  - press: A
  - expect: "Admitted: it is live"
oracles:
  - {file: assay.assay.yaml, contains: ["status: live", "interactive: true", "expect: buy milk"]}
---
id: drafts/discard
trigger: {run: [assay, record, cat]}
steps:
  - expect: recording
  - press: ["ctrl+]", X]
  - expect: {text: Nothing was saved, exit: 130, restored: true}
oracles:
  - {file: ., unchanged: true}
