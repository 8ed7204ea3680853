id: tig/open-a-commit
scenario: Enter on a commit shows its diff
requires: {programs: [tig, git]}
setup:
  - git init -q && echo one > a.txt && git add . && git commit -qm "Add a file"
  - echo two >> a.txt && git commit -qam "Add a line"
trigger: {run: [tig], size: 80x50}
steps:
  - expect: Add a file
  - press: [down, enter]
  - expect: {text: +one, absent: +two}
  - press: Q
  - expect: {exit: 0, restored: true}
