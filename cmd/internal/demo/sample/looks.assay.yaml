# The program has changed since these baselines were approved: its footer has a new key,
# and it shows "Saved" in another colour. Review shows what differs.
id: looks/empty
scenario: The first screen looks as it was approved
matrix: {size: [80x24, 60x12]}
trigger:
  size: ${{ matrix.size }}
steps:
  - expect: No notes yet
  - snapshot: first
---
id: looks/list
scenario: A list of notes looks as it was approved
trigger:
  size: 60x12
  files:
    notes.json: '[{"text": "buy milk"}, {"text": "water the plants"}]'
steps:
  - expect: water the plants
  - snapshot: opened
  - press: space
  - expect: Saved
  - snapshot: ticked
