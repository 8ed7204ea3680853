id: nano/replace
scenario: Every match is replaced, and the file is saved on the way out
requires: {programs: [nano]}
trigger:
  run: [nano, --ignorercfiles, pets.txt]
  files: {pets.txt: "one cat\ntwo cats\n"}
steps:
  - expect: two cats
  - press: ctrl+\
  - type: "cat\ndog\n"
  - expect: Replace this instance?
  - press: a
  - expect: {text: Replaced 2 occurrences, absent: one cat}
  - press: [ctrl+x, y, enter]
  - expect: {exit: 0, restored: true}
  - run: {command: cat pets.txt, stdout: {equals: "one dog\ntwo dogs"}}
