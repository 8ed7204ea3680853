id: micro/type-and-save
scenario: Typed text is saved with Ctrl+S
requires: {programs: [micro]}
trigger:
  run: [micro, -clipboard, internal, note.txt]
  files: {note.txt: "world\n"}
steps:
  - expect: world
  - type: "hello "
  - press: ctrl+s
  - expect: Saved note.txt
  - press: ctrl+q
  - expect: {exit: 0}
  - run: {command: cat note.txt, stdout: {equals: hello world}}
