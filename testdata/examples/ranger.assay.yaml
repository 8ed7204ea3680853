id: ranger/rename
scenario: A file is renamed from the console
requires: {programs: [ranger]}
trigger:
  run: [ranger, --clean, .]
  files: {draft.txt: "first thoughts\n"}
steps:
  - expect: draft.txt
  - type: ":rename final.txt\n"
  - expect: {text: /final.txt, row: 1}
  - press: q
  - expect: {exit: 0}
  - run: {command: ls, stdout: {equals: final.txt}}
