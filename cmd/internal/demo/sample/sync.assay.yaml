id: sync/progress
scenario: A sync shows its progress, at any size
tags: [passes]
matrix:
  size: [80x24, 44x12]
trigger:
  size: ${{ matrix.size }}
steps:
  - expect: No notes yet
  - use: {flow: add-note, with: {text: buy milk}}
  - use: {flow: add-note, with: {text: 牛乳を買う}}
  - press: s
  - expect: {regex: 'Syncing .* \d+%'}
  - expect: {text: Synced 2 notes, fg: green}
  - expect: {text: q quit, row: -1}
