# Panes and the selection, and the conditions that are made of others.
defaults:
  timeout: 2s
  files:
    list.py: |
      import os, sys, tty
      items, at, wraps = ["apple", "pear", "plum"], 0, sys.argv[1:]
      tty.setraw(0)
      while True:
          rows = ["│%s%-9s\033[m│%-8s│" % ("\033[7m" * (i == at), item, "Error" * (i == 2)) for i, item in enumerate(items)]
          os.write(1, "\r\n".join(["\033[?25;1000h\033[?25l\033[H┌─Fruit───┬─Log────┐", *rows, "└─────────┴────────┘"]).encode())
          key = os.read(0, 99)
          if key.startswith(b"\033[M"):
              at = key[5] - 34
          else:
              at = (at + 1) % 3 if wraps else min(at + 1, 2)
  trigger: {run: [python3, -S, list.py]}
---
id: pass/panes-that-share-a-border
steps:
  - expect: {within: Fruit, lines: [apple, pear, plum], selected: apple, absent: Error}
  - press: {key: down, until: {selected: plum}}
  - click: {regex: 'pe.r', within: Fruit}
  - expect: {selected: PEAR, ignore_case: true}
---
id: fail/a-line-too-many
steps: [expect: {within: Fruit, lines: [apple, pear]}]
---
id: fail/text-in-another-pane
steps: [expect: {within: Fruit, text: [apple, Error]}]
---
id: fail/pressing-reaches-the-end
steps: [press: {key: down, until: {selected: fig}}, expect: apple]
---
id: fail/pressing-comes-round
trigger: {run: [python3, -S, list.py, wraps]}
steps: [press: {key: down, until: {selected: fig}}, expect: apple]
---
id: unobserved/an-absence-in-no-pane
tags: [layout-unclear]
steps: [expect: {within: Vegetables, absent: Error}]
---
id: unobserved/a-negation-in-no-pane
tags: [layout-unclear]
steps: [expect: {not: {within: Vegetables, text: Error}}]
---
id: unobserved/no-selection-is-not-another
tags: [layout-unclear]
steps: [expect: {not: {within: Log, selected: Error}}]
---
id: unobserved/no-pane-stands-out
tags: [layout-unclear]
steps: [expect: {within: Fruit, focused: false}]
---
id: unobserved/a-snapshot-of-no-pane
tags: [layout-unclear]
steps: [snapshot: {name: a, within: Vegetables}]
---
id: pass/a-named-region
regions: {names: {row: 2, col: 2, rows: 3, cols: 9}}
steps: [expect: {within: names, lines: [apple, pear, plum], selected: apple}]
---
id: fail/a-negation-that-turns-false-later
trigger: {run: 'read x; sleep 0.2; echo Error; read x'}
steps: [press: enter, expect: {not: Error}]
---
id: fail/an-absence-in-other-letters
trigger: {run: 'echo ERROR'}
steps: [expect: {absent: error, ignore_case: true, exit: 0}]
---
id: fail/one-of-several-texts-was-only-there-before
trigger: {run: 'printf old; read x; printf "\033[Hold new"; sleep 0.2; printf "\033[H   "; read x'}
steps: [expect: old, press: enter, expect: {text: [new, old]}]
---
id: pass/ends-with-anything-but-0
trigger: {run: 'sleep 0.1; exit 3'}
steps: [expect: {not: {exit: 0}}]
---
id: fail/ends-with-0
trigger: {run: 'sleep 0.1'}
steps: [expect: {not: {exit: 0}}]
---
id: fail/a-crash-is-not-just-another-code
trigger: {run: 'kill -SEGV $$'}
steps: [expect: {not: {exit: 0}}]
---
id: pass/a-prompt-that-may-come
matrix: {asks: ["true", "false"]}
trigger: {run: 'read x; ${{ matrix.asks }} && { sleep 0.2; echo Sure?; read x; }; echo "got $x."; read x'}
steps:
  - type: "y\n"
  - if: Sure?
    steps: [type: "y\n"]
  - expect: got y.
---
id: unobserved/its-only-check-was-passed-over
tags: [no-check]
trigger: {run: [cat]}
steps: [{if: Sure?, steps: [expect: Never]}]
---
id: pass/steps-repeat
trigger: {run: 'read a; read b; read c; echo "$a$b$c"'}
steps: [{repeat: 3, steps: [type: "x\n"]}, expect: xxx]
---
id: pass/a-matrix-of-commands
matrix: {command: [echo one two, printf 'one %s' two]}
trigger:
  run: ${{ matrix.command }}
steps: [expect: one two]
---
id: pass/commands-share-a-folder
steps:
  - run: mkdir sub
  - run: {command: touch mark, cwd: sub}
  - run: test -f mark
  - run: {command: test -f sub/mark, cwd: .}
---
id: unobserved/a-branch-on-an-absence-in-no-pane
tags: [layout-unclear]
steps: [expect: apple, {if: {within: Lgo, absent: Error}, steps: [expect: fig]}]
---
id: pass/a-dialog-that-does-not-appear
steps: [expect: apple, {if: {within: Confirm, text: Sure}, steps: [expect: fig]}]
---
id: blocked/a-missing-program-is-no-other-exit
tags: [missing-program]
trigger: {run: env A=1 no-such-program}
steps: [expect: {not: {exit: 0}}]
---
id: fail/a-program-that-dies-before-its-panes
trigger: {run: "echo Traceback; exit 1"}
steps: [expect: {within: Fruit, absent: Error}]
