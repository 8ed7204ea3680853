id: chat/two-terminals
scenario: A server and a client talk, each on a terminal of its own
requires: {programs: [python3]}
trigger:
  run: [python3, "${{ dir }}/chat.py", serve, chat.sock]
steps:
  - expect: listening
  - start: {run: [python3, "${{ dir }}/chat.py", join, chat.sock], as: client}
  - expect: connected
  - type: "ping\n"
  - switch: main
  - expect: "they say: ping"
  - type: "pong\n"
  - switch: client
  - expect: "they say: pong"
  - press: ctrl+d
  - switch: main
  - expect: {text: the other side left, exit: 0}
