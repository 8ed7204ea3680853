id: inline/resize-and-scroll
scenario: Each finished line is kept once, through a resize and into the scrollback
trigger: {run: [installer], size: 60x5, horizon: 200ms}
steps:
  - expect: 0 done, 60 wide
  - press: [space, space, space]
  - expect: package-3
  - resize: 30x5
  - expect: 3 done, 30 wide
  - press: [space, space]
  - expect: {text: package-5, absent: package-1}
  - expect: {text: installed package-1 from the main registry, count: 1, scrollback: true}
  - expect: {regex: '\d done', count: 1, scrollback: true}
  - press: q
  - expect: {exit: 0, restored: true}
