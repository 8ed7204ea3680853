id: htop/help
scenario: The help opens over the meters, and any key closes it
requires: {programs: [htop]}
trigger: {run: [htop, --readonly], size: 100x40}
steps:
  - expect: Load average
  - press: h
  - expect: {text: Press any key to return, absent: Load average}
  - press: space
  - expect: Load average
  - press: q
  - expect: {exit: 0, restored: true}
