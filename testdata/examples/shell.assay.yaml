id: shell/history-and-interrupt
scenario: A shell completes a name, recalls a line and survives Ctrl+C
requires: {programs: [bash]}
trigger:
  run: [bash, --norc]
  env: {PS1: "demo> "}
  files: {greeting.txt: "good morning\n"}
  stop: ctrl+d
steps:
  - expect: demo>
  - type: cat gree
  - press: [tab, enter]
  - expect: good morning
  - press: [up, enter]
  - expect: {text: good morning, count: 2}
  - type: "sh -c 'echo $((6 * 7)); exec sleep 60'\n"
  - expect: "42"
  - press: ctrl+c
  - type: "echo status $?\n"
  - expect: status 130
