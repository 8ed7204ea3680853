id: version
trigger: {run: [./version.js]}
steps:
  - expect: {text: 'helper is at "V2"', exit: 0}
