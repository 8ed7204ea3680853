id: neovim/delete-and-undo
scenario: A deleted line comes back with undo
requires: {programs: [nvim]}
trigger:
  run: [nvim, --clean, -n, list.txt]
  files: {list.txt: "apples\npears\nplums\n"}
steps:
  - expect: {text: plums, row: 3}
  - type: jdd
  - expect: {text: plums, row: 2}
  - press: u
  - expect: {text: pears, row: 2}
  - use: {flow: vim-command, with: {command: q}}
  - expect: {exit: 0, restored: true}
