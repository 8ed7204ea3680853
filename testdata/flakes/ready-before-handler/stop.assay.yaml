id: stop
trigger: {run: [./stop.py]}
steps:
  - expect: {text: stopped cleanly, exit: 0}
