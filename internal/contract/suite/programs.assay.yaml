id: pass/last-output
scenario: Nothing written before an exit is lost
trigger: {run: 'seq 20000; printf END; exit 3'}
steps: [expect: {output: "20000\nEND", exit: 3}]
---
id: pass/exit-with-children
scenario: An exit does not wait for children
trigger: {run: 'trap "" HUP; sleep 60 & exit 0'}
steps: [expect: {exit: 0}]
---
id: fail/wrong-exit
scenario: Another exit code is a fail
trigger: {run: 'exit 1'}
steps: [expect: {exit: 0}]
---
id: pass/plain-output
scenario: Output has no escapes
trigger: {run: 'printf "a\033[1mb\n" >&2'}
steps: [expect: {output: ab}]
---
id: pass/typed-text
scenario: Typed text stays text
trigger: {run: 'read -r a; echo "[$a]"'}
steps: [type: "C-c $(é) #{x};\n", expect: "[C-c $(é) #{x};]"]
---
id: pass/end-of-input
scenario: Input can end
trigger: {run: 'cat; echo ended'}
steps: [press: ctrl+d, expect: ended]
---
id: pass/named-keys
scenario: Named keys arrive as the program's modes ask
trigger: {run: 'stty raw -echo; printf "\033[?1h"; cat -v'}
steps: [press: up, expect: "^[OA"]
---
id: pass/signals
scenario: Signals arrive
trigger: {run: 'exec sleep 60'}
steps: [signal: USR1, expect: {exit: SIGUSR1}]
---
id: pass/cells
scenario: Cells have places and styles
trigger: {run: 'printf "\033]2;named\007\033[3;2H\033[1;32m日x\033(0q"'}
steps: [expect: {text: 日x─, row: 3, bold: true, fg: green, cursor: {col: 6}, title: named}]
---
id: pass/wrapped-text
scenario: Text is found across a soft wrap
needs: [screen]
trigger: {run: 'echo 12345678needle', size: 10x4}
steps: [expect: needle]
---
id: pass/idle
scenario: A reader is idle
trigger: {run: read a}
steps: [expect: {idle: true}]
---
id: fail/echo
scenario: The terminal's echo is no answer
tags: [mismatch]
needs: [screen]
trigger: {run: 'read a; read b'}
steps: [type: "PONG\n", expect: {text: PONG, timeout: 500ms}]
---
id: unobserved/half-drawn
scenario: Nothing is judged inside a synchronized update
tags: [update-open]
needs: [screen]
trigger: {run: 'printf "\033[?2026hhalf"; read a'}
steps: [expect: {text: half, timeout: 500ms}]
---
id: pass/resize
scenario: The program sees a new size
trigger: {run: 'trap "stty size" WINCH; while :; do read a; done'}
steps: [resize: 50x9, expect: 9 50]
---
id: pass/mouse
scenario: Clicks arrive
trigger: {run: 'stty raw -echo; printf "\033[?1000h\033[?1006h"; cat -v'}
steps: [click: {at: {row: 2, col: 3}}, expect: "^[[<0;3;2M"]
---
id: pass/edited-tabs
scenario: The gap that a tab left can be edited as any blanks can
trigger: {run: 'printf "a\tb\033[4G\033[2P\nc\td\033[2G\033[X\nend"; read x', size: 20x5}
steps:
  - expect: end
  - expect: {regex: '^a {5}b$', row: 1}
  - expect: {regex: '^c {7}d$', row: 2}
---
id: pass/tab-stops
scenario: A tab moves to the next stop, also in a line that wraps
trigger: {run: 'printf "a\tb\tc12345678\nend\n"; read x', size: 20x5}
steps:
  - expect: {regex: '^a {7}b {7}c123', row: 1}
  - expect: c12345678
