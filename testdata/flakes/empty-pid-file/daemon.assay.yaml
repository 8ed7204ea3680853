id: daemon
trigger: {run: [./daemon.py]}
steps:
  - expect: {text: started as, exit: 0}
