id: python/repl
scenario: The REPL computes, and what it printed is typed back in
requires: {programs: [python3]}
trigger: {run: [python3, -q]}
steps:
  - expect: ">>>"
  - type: "2 ** 40\n"
  - expect: {regex: '^(?P<big>\d{13})$'}
  - type: "hex(${{ vars.big }})\n"
  - expect: "'0x10000000000'"
  - type: "1 / 0\n"
  - expect: ZeroDivisionError
  - press: ctrl+d
  - expect: {exit: 0}
