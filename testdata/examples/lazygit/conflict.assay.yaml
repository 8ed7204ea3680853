defaults:
  setup:
    - git checkout -qb side; echo theirs > one; git commit -qam 'change on side'
    - git checkout -q main; echo ours > one; git commit -qam 'add a change'; git merge -q side || true
---
id: lazygit/resolve-a-conflict
steps:
  - expect: {within: "[2]", lines: [UU one]}
  # lazygit sometimes draws its first, empty view last. R refreshes it.
  - press: {key: R, until: {within: Diff, text: ours}}
  - press: enter
  - expect: {within: Diff, focused: true, text: [ours, theirs]}
  - press: [down, space]
  - expect: {within: Continue, focused: true}
  - press: enter
  - expect: {within: Commits, text: Merge branch}
  - run: {command: "git show HEAD:one", stdout: {equals: theirs}}
---
id: lazygit/abort-a-merge
steps:
  - expect: {within: "[2]", lines: [UU one]}
  - press: m
  - use: {flow: choose, with: {pane: Merge options, line: abort}}
  - press: enter
  - expect: {within: Files, lines: []}
  - run: {command: cat one, stdout: {equals: ours}}
