id: vim/edit-and-save
scenario: A line is added to a file, and the file is saved
requires: {programs: [vim]}
matrix: {emulator: [cvt, vt10x]}
trigger:
  run: [vim, --clean, list.txt]
  emulator: ${{ matrix.emulator }}
  files: {list.txt: "apples\npears\n"}
steps:
  - expect: {text: apples, row: 1}
  - press: [G, o]
  - expect: {text: -- INSERT --, row: -1, bold: true}
  - type: plums
  - press: esc
  - expect: {absent: INSERT, cursor: {row: 3, col: 5}}
  - use: {flow: vim-command, with: {command: wq}}
  - expect: {exit: 0, restored: true}
  - run: {command: cat list.txt, stdout: {equals: "apples\npears\nplums"}}
