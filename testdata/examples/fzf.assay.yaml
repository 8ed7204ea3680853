id: fzf/choose
scenario: Typing narrows the list, and Enter prints the choice
requires: {programs: [fzf]}
trigger:
  run: fzf < fruit > choice
  files: {fruit: "apple\nbanana\ncherry\n"}
steps:
  - expect: 3/3
  - type: ban
  - expect: {text: 1/3, absent: cherry}
  - press: enter
  - expect: {exit: 0, restored: true}
  - run: {command: cat choice, stdout: {equals: banana}}
