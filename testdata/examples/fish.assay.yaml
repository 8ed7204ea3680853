id: fish/interrupt
scenario: Ctrl+C ends the command that was just typed, while fish builds its completions
requires: {programs: [fish]}
trigger: {run: [fish]}
steps:
  - expect: Welcome to fish
  - type: "sleep 60\n"
  - press: ctrl+c
  - type: "echo status $status\n"
  - expect: status 130
