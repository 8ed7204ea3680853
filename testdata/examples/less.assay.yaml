id: less/search
scenario: A search goes to its match and highlights it
requires: {programs: [less]}
setup: seq -f "line %g of 500" 500 > text
trigger: {run: [less, text]}
steps:
  - expect: line 23 of
  - type: /line 300
  - press: enter
  - expect: {text: line 300, row: 1, inverse: true}
  - resize: 80x10
  - expect: {text: line 308 of, row: 9}
  - expect: {absent: line 309 of}
  - press: q
  - expect: {exit: 0, restored: true}
