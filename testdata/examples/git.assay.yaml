id: git/add-patch
scenario: One hunk is staged interactively
requires: {programs: [git]}
files: {a.txt: "one\n"}
setup:
  - git init -q && git add . && git commit -qm first
  - echo two >> a.txt
trigger: {run: [git, add, --patch]}
steps:
  - expect: {text: +two, fg: green}
  - expect: Stage this hunk
  - type: "y\n"
  - expect: {exit: 0}
  - run: {command: git status --short, stdout: {equals: "M  a.txt"}}
---
id: git/commit-in-an-editor
scenario: git opens an editor for the message, and commits what is written there
requires: {programs: [git, vim]}
env: {GIT_EDITOR: vim --clean}
files: {a.txt: "one\n"}
setup: git init -q && git add .
trigger: {run: [git, commit]}
steps:
  - expect: Please enter the commit message
  - press: i
  - type: Add the first file
  - press: esc
  - use: {flow: vim-command, with: {command: wq}}
  - expect: {regex: 'root-commit\) (?P<commit>[0-9a-f]+)\]'}
  - expect: {exit: 0}
  - run:
      command: git show -s --format=%s ${{ vars.commit }}
      stdout: {equals: Add the first file}
