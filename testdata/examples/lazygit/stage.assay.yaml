defaults:
  setup: [echo more >> one; echo new > notes]
---
id: lazygit/stage-a-file
steps:
  - expect: {within: Files, lines: ["?? notes", M one]}
  - press: space
  - expect: {within: Files, lines: [A  notes, M one]}
  - run: {command: git diff --cached --name-only, stdout: {equals: notes}}
---
id: lazygit/stage-everything
steps:
  - expect: {within: Files, lines: [notes, one]}
  - press: a
  - expect: {within: Files, lines: [A  notes, M  one]}
  - run: {command: git diff --cached --name-only, stdout: {equals: "notes\none"}}
---
id: lazygit/unstage-a-file
setup: [git add .]
steps:
  - expect: {within: Files, lines: [A  notes, M  one]}
  - press: space
  - expect: {within: Files, lines: ["?? notes", M  one]}
  - run: {command: git diff --cached --name-only, stdout: {equals: one}}
---
id: lazygit/discard-a-change
steps:
  - expect: {within: Files, lines: [notes, one]}
  - use: {flow: choose, with: {pane: Files, line: one}}
  - press: d
  - expect: {within: Discard changes, selected: Discard all changes}
  - press: enter
  - expect: {within: Files, lines: [notes]}
  - run: {command: cat one, stdout: {equals: one}}
