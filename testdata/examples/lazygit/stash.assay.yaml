id: lazygit/stash
setup: [echo more >> one]
steps:
  - expect: {within: Files, lines: [one]}
  - press: s
  - use: {flow: answer, with: {pane: Stash changes, with: for later}}
  - expect: {within: Files, lines: []}
  - expect: {within: Stash, lines: [for later]}
  - run: {command: git stash list, stdout: for later}
---
id: lazygit/pop-a-stash
setup: [echo more >> one; git stash -qm 'for later']
steps:
  - use: {flow: open, with: {pane: "[5]", key: "5"}}
  - press: g
  - expect: {within: Stash pop, focused: true}
  - press: enter
  - expect: {within: Files, lines: [M one]}
  - run: {command: git stash list, stdout: ""}
---
id: lazygit/drop-the-older-stash
setup: [echo more >> one; git stash -qm older; echo more >> two; git stash -qm newer]
steps:
  - use: {flow: open, with: {pane: "[5]", key: "5"}}
  - use: {flow: choose, with: {pane: "[5]", line: older}}
  - press: d
  - expect: {within: Stash drop, focused: true}
  - press: enter
  - expect: {within: "[5]", lines: [newer]}
  - run: {command: git stash list, stdout: {contains: newer, absent: older}}
