id: kept
trigger:
  run: >-
    printf 'first\n2\n3\n\033]8;;https://example.com\007link\033]8;;\007 \033[4:3;58;5;1mtpyo\033[m \033Pq~\033\\\n❤️ %s\n'
    "$ASSAY_HANDLE"; read x
  size: 40x4
  widths: clusters
steps:
  - expect: tpyo
  - snapshot: {name: screen, scrollback: true}
  - snapshot: {name: bare, styles: false, cursor: false}
  - run: {command: echo as $ASSAY_HANDLE, snapshot: text}
---
id: changed
trigger: {run: 'echo New words that are wrapped anew; read x', size: 40x5}
steps: [expect: anew, resize: 12x5, snapshot: screen]
