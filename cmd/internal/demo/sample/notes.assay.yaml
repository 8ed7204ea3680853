id: notes/save
scenario: A new note is stored, and the terminal is left as it was found
priority: P0
tags: [passes]
steps:
  - expect: No notes yet
  - press: n
  - type: buy milk
  - press: enter
  - expect: {text: Saved, fg: green}
  - press: q
  - expect: {exit: 0, restored: true}
  - run: {command: [./notes, --list], stdout: "[ ] buy milk"}
---
id: notes/cancel
scenario: Escape throws a draft away
tags: [passes]
steps:
  - expect: No notes yet
  - press: n
  - type: never mind
  - expect: "New note: never mind"
  - press: esc
  - expect: {text: No notes yet, absent: never mind}
---
id: notes/tick-off
scenario: A click selects a note, and space marks it as done
tags: [passes]
trigger:
  files:
    notes.json: '[{"text": "buy milk"}, {"text": "water the plants"}]'
steps:
  - click: water the plants
  - press: space
  - expect: "> [x] water the plants"
---
id: notes/restart
scenario: A second program finds what the first one stored
tags: [passes]
steps:
  - expect: No notes yet
  - use: {flow: add-note, with: {text: call the bank}}
  - start: {run: [./notes], as: second}
  - expect: call the bank
