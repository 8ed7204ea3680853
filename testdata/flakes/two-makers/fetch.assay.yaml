id: fetch
trigger: {run: [./fetch.py]}
steps:
  - expect: {text: fetched 2 files, exit: 0}
