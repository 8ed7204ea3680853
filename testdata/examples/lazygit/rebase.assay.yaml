id: lazygit/rebase-onto-a-branch
setup: [git checkout -qb side HEAD~; echo four > four; git add four; git commit -qm 'add four']
steps:
  - use: {flow: open, with: {pane: Local branches, key: "3"}}
  - use: {flow: choose, with: {pane: Local branches, line: main}}
  - press: r
  - expect: {within: Rebase, selected: Simple rebase}
  - press: enter
  - expect: {within: Commits, lines: [add four, add three, add two, add one]}
  - run: git merge-base --is-ancestor main side
---
id: lazygit/move-a-commit-down
steps:
  - use: {flow: open, with: {pane: Commits, key: "4"}}
  - press: ctrl+j
  - expect: {within: Commits, lines: [add two, add three, add one], selected: add three}
  - run: {command: git log -1 --format=%s, stdout: {equals: add two}}
---
id: lazygit/drop-a-commit
steps:
  - use: {flow: open, with: {pane: Commits, key: "4"}}
  - use: {flow: choose, with: {pane: Commits, line: add two}}
  - press: d
  - expect: {within: Drop commit, focused: true}
  - press: enter
  - expect: {within: Commits, lines: [add three, add one]}
  - run: {command: ls, stdout: {equals: "one\nthree"}}
