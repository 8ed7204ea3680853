id: zsh/suspend-and-interrupt
scenario: A job is suspended, brought back and interrupted
requires: {programs: [zsh]}
trigger:
  run: [zsh, --no-rcs]
  env: {PS1: "demo> "}
steps:
  - expect: demo>
  - type: "sleep 60\n"
  - press: ctrl+z
  - expect: suspended
  - type: "fg\n"
  - expect: continued
  - press: ctrl+c
  - type: "echo status $?\n"
  - expect: status 130
