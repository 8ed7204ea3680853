defaults:
  setup: [git branch side HEAD~]
---
id: lazygit/make-a-branch
steps:
  - use: {flow: open, with: {pane: Local branches, key: "3"}}
  - press: n
  - use: {flow: answer, with: {pane: New branch name, with: topic}}
  - expect: {within: Local branches, lines: ["* topic", main, side]}
  - run: {command: git branch --show-current, stdout: {equals: topic}}
---
id: lazygit/check-out-a-branch
steps:
  - use: {flow: open, with: {pane: Local branches, key: "3"}}
  - use: {flow: choose, with: {pane: Local branches, line: side}}
  - press: space
  - expect: {within: Commits, lines: [add two, add one]}
  - run: {command: git branch --show-current, stdout: {equals: side}}
---
id: lazygit/rename-a-branch
steps:
  - use: {flow: open, with: {pane: Local branches, key: "3"}}
  - use: {flow: choose, with: {pane: Local branches, line: side}}
  - press: R
  - use: {flow: answer, with: {pane: Enter new branch name, with: walk}}
  - expect: {within: Local branches, lines: [main, sidewalk]}
  - run: git rev-parse --verify sidewalk
---
id: lazygit/delete-a-branch
steps:
  - use: {flow: open, with: {pane: Local branches, key: "3"}}
  - use: {flow: choose, with: {pane: Local branches, line: side}}
  - press: d
  - expect: {within: Delete branch, selected: Delete local branch}
  - press: enter
  - expect: {within: Local branches, lines: [main]}
  - run: {command: git branch, stdout: {equals: "* main"}}
