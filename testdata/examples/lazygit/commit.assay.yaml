id: lazygit/commit
setup: [echo new > notes; git add notes]
steps:
  - expect: {within: Files, lines: [notes]}
  - press: c
  - use: {flow: answer, with: {pane: Commit summary, with: add notes}}
  - expect: {within: Files, lines: []}
  - expect: {within: Commits, lines: [add notes, add three, add two, add one]}
  - run: {command: git log -1 --format=%s, stdout: {equals: add notes}}
---
id: lazygit/amend
setup: [echo new > notes; git add notes]
steps:
  - expect: {within: Files, lines: [notes]}
  - press: A
  - expect: {within: Amend last commit, focused: true}
  - press: enter
  - expect: {within: Files, lines: []}
  - run: {command: git show --name-only --format=, stdout: {equals: "notes\nthree"}}
---
id: lazygit/reword
steps:
  - use: {flow: open, with: {pane: Commits, key: "4"}}
  - press: r
  - use: {flow: answer, with: {pane: Reword commit, with: " and more"}}
  - expect: {within: Commits, lines: [add three and more, add two, add one]}
  - run: {command: git log -1 --format=%s, stdout: {equals: add three and more}}
---
id: lazygit/read-a-commit
steps:
  - expect: {within: Commits, lines: [add three, add two, add one]}
  - press: "4"
  - expect: {within: Patch, text: +three}
  - click: {text: add two, within: Commits}
  - expect: {within: Patch, text: [+two, 1 file changed], absent: add three}
