# These do not pass, on purpose. The first three each show one of the other verdicts.
id: trouble/fail
scenario: The program shows its answer, and it is the wrong one
timeout: 2s
trigger:
  env: {NOTES_READ_ONLY: "1"}
steps:
  - expect: No notes yet
  - press: n
  - type: buy milk
  - press: enter
  - expect: Saved
---
id: trouble/unobserved
scenario: The program is still at work when time runs out, so nothing is proved
steps:
  - expect: No notes yet
  - press: s
  - expect: {text: Synced, timeout: 800ms}
---
id: trouble/blocked
scenario: A secret is missing, so the case cannot run
secrets: [NOTES_DEMO_TOKEN]
steps:
  - expect: No notes yet
  - use: {flow: add-note, with: {text: "${{ secrets.NOTES_DEMO_TOKEN }}"}}
---
# This one is flaky, on purpose. Press t on it to find out why.
id: trouble/flaky
scenario: A backup goes to both mirrors
timeout: 2s
trigger:
  run: [./notes, --backup]
steps:
  - expect: {regex: 'east: stored\s+west: stored', exit: 0}
---
# This one has a race, and seldom fails. Press t on it to make it fail at will.
id: trouble/race
scenario: An export says how much it wrote
trigger:
  run: [./notes, --export]
steps:
  - expect: {text: Exported 6 bytes, exit: 0}
