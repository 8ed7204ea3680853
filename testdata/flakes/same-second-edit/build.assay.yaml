id: build
trigger: {run: [./build.py]}
steps:
  - expect: {text: rebuilt, exit: 0}
