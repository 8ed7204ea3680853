# The build in assay.yaml runs once, and puts greeter on every case's PATH.
id: gotool/greets
matrix: {name: [Ada, 世界]}
trigger: {run: [greeter]}
steps:
  - expect: Name?
  - type: ${{ matrix.name }}
  - press: enter
  - expect: Hello, ${{ matrix.name }}!
---
id: gotool/needs-a-name
scenario: A case of commands alone needs no terminal
steps:
  - run: {command: [greeter], stdin: "\n", exit: 2, stderr: a name is needed}
