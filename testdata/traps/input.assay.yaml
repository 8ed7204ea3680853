id: pass/escape-outlasts-the-escape-delay
trigger:
  run: [python3, -c, 'import curses as c; print(c.wrapper(lambda s: (s.addstr("go"), [s.getch() for _ in range(3)])[1]))']
  env: {ESCDELAY: "400"}
steps:
  - expect: go
  - press: [esc, O, A]
  - expect: "[27, 79, 65]"
---
id: pass/kitty-keys
trigger:
  run: [bash, -c, 'stty raw -echo; printf "\e[>1ugo "; cat -v']
steps:
  - expect: go
  - press: [esc, ctrl+c, shift+enter, a]
  - expect: "^[[27u^[[99;5u^[[13;2ua"
---
id: pass/no-kitty-keys-on-the-older-terminal
trigger:
  emulator: vt10x
  run: [bash, -c, 'stty raw -echo; printf "\e[>1ugo "; cat -v']
steps:
  - expect: go
  - press: [ctrl+a, b]
  - expect: go ^Ab
---
id: pass/a-paste-cannot-close-its-bracket
trigger:
  run: [bash, -c, 'stty raw -echo; printf "\e[?2004hgo "; cat -v']
steps:
  - expect: go
  - paste: "a\e[20\e[201~1~b"
  - expect: "^[[200~ab^[[201~"
---
id: pass/drag-scroll-and-hover
trigger:
  size: 120x10
  run: [bash, -c, 'stty raw -echo; printf "\e[?1003h\e[?1006hQ Z\r\n"; cat -v']
steps:
  - drag: {from: Q, to: Z}
  - expect: "^[[<0;1;1M^[[<32;2;1M^[[<32;3;1M^[[<0;3;1m"
  - scroll: {direction: down, text: Q}
  - hover: {at: {row: 4, col: 5}}
  - click: {text: Z, button: right, modifiers: ctrl}
  - expect: "^[[<65;1;1M^[[<35;5;4M^[[<18;3;1M^[[<18;3;1m"
---
id: fail/ambiguous-click
tags: [ambiguous-target]
trigger: {run: 'printf "\033[?1000hOK OK"; read a'}
steps:
  - click: OK
  - expect: OK
---
id: pass/nth-click
trigger:
  run: [bash, -c, 'stty raw -echo; printf "\e[?1000h\e[?1006hOK OK\r\n"; cat -v']
steps:
  - click: {text: OK, nth: 2}
  - expect: "^[[<0;4;1M"
---
id: fail/click-without-a-mouse
tags: [mouse-off]
trigger: {run: 'echo Yes; read a'}
steps:
  - click: "Yes"
  - expect: "Yes"
---
id: fail/input-after-exit
tags: [exited]
trigger: {run: 'echo bye'}
steps:
  - expect: bye
  - press: q
---
id: pass/longest-line
# Each search for so long a pattern takes seconds under the race detector.
timeout: 60s
requires: {os: linux}
trigger: {run: 'seq -s "" 2000 | head -c 4095; echo .; read -r line; echo "got ${#line}"', size: 200x50}
steps:
  - expect: {regex: '(?P<long>\d{1000}\d{1000}\d{1000}\d{1000}\d{95})\.'}
  - paste: "${{ vars.long }}\n"
  - expect: got 4095
---
id: unobserved/line-too-long
tags: [input-impossible]
trigger: {run: 'seq -s "" 2000 | head -c 1000; echo .; read -r line; echo done'}
steps:
  - expect: {regex: '(?P<n>\d{1000})\.'}
  - type: ${{ vars.n }}${{ vars.n }}${{ vars.n }}
  - type: ${{ vars.n }}${{ vars.n }}
  - press: enter
  - expect: done
---
id: unobserved/never-reads
tags: [input-unread]
timeout: 400ms
trigger: {run: 'stty raw -echo; echo up; sleep 60'}
steps:
  - expect: {text: up, timeout: 5s}
  - type: abc
  - expect: up
---
id: pass/scalars-keep-their-spelling
trigger: {run: [cat]}
steps:
  - type: 007
  - type: 1.10
  - type: null
  - type: yes
  - press: enter
  - expect: 0071.10nullyes
---
id: fail/text-with-a-tab
timeout: 500ms
trigger: {run: 'printf "a\tError\n"; read x'}
steps: [{expect: {absent: "a\tError"}}]
---
id: pass/ctrl-c-reaches-the-command
timeout: 20s
trigger: {run: [bash, --norc]}
steps:
  - type: "sleep 987.2\n"
  - press: ctrl+c
  - type: "echo status=$?\n"
  - expect: status=130
---
id: unobserved/ctrl-z-stops-the-program
tags: [input-unread]
timeout: 1s
trigger: {run: [python3, -c, 'print("read", input("running").upper())']}
steps: [{expect: running}, {press: ctrl+z}, {type: "abc\n"}, {expect: read ABC}]
---
id: fail/leaves-modify-other-keys-on
trigger: {run: [bash, -c, 'printf "\e[>4;2mhi"']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: fail/leaves-autowrap-off
trigger: {run: [bash, -c, 'printf "\e[?7lhi"']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: pass/restores-a-saved-mode
trigger: {run: [bash, -c, 'printf "\e[?1000s\e[?1000hhi\e[?1000r"']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: pass/kitty-sends-the-unshifted-key
trigger: {run: [python3, -c, 'import os, tty; tty.setraw(0); os.write(1, b"\x1b[>1ugo "); print(os.read(0, 99)); os.read(0, 1)']}
timeout: 1s
steps: [{expect: go}, {press: "alt+<"}, {expect: "44;4u"}]
---
id: pass/cont-resumes-what-ctrl-z-stopped
trigger: {run: [python3, -c, 'import signal; signal.signal(signal.SIGCONT, lambda *_: print("back")); print("read", input("running").upper()); exit(3)']}
steps:
  - expect: running
  - press: ctrl+z
  - expect: {absent: back}
  - signal: CONT
  - expect: back
  - type: "abc\n"
  - expect: {text: read ABC, exit: 3}
---
id: pass/ctrl-c-reaches-a-computing-repl
trigger: {run: [python3, -q]}
steps: [{expect: ">>>"}, {type: "[0 for _ in iter(int, 1) if _]\n"}, {press: ctrl+c}, {expect: KeyboardInterrupt}]
---
id: pass/two-clicks-are-no-double-click
files:
  app.py: |
    import os, time, tty
    tty.setraw(0); os.write(1, b"\x1b[?1000h\x1b[?1006hbutton\r\n"); last = 0
    while data := os.read(0, 99):
        if data.endswith(b"M"):
            os.write(1, b"double\r\n" if time.time() - last < 0.5 else b"single\r\n"); last = time.time()
trigger: {run: [python3, app.py]}
steps: [{click: button}, {click: button}, {expect: {text: single, count: 2, absent: double}}]
---
id: unobserved/a-long-type-meets-its-deadline
tags: [input-unread]
trigger: {run: [python3, -c, 'import os, time, tty; tty.setraw(0); print("go"); [time.sleep(0.1) for _ in iter(lambda: os.read(0, 1), b"")]']}
steps: [{expect: go}, {type: abcdefghijklmnopqrstuvwxyz, timeout: 500ms}, {expect: go}]
---
id: pass/a-tab-matches-what-it-draws
trigger: {run: 'printf "> name\tsize\n"; read x'}
steps: [{expect: "name\tsize"}, {expect: {regex: 'name\tsize'}}]
---
id: fail/a-blank-is-no-tab
tags: [mismatch]
timeout: 1s
trigger: {run: 'printf "name size\n"; read x'}
steps: [{expect: "name\tsize"}]
---
id: fail/leaves-a-colour-on
trigger: {run: [printf, '\033[31mhi']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: fail/leaves-resize-reports-on
trigger: {run: [printf, '\033[?2048h']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: fail/leaves-a-bar-cursor
trigger: {run: [printf, '\033[6 q']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: pass/leaves-a-block-cursor
trigger: {run: [printf, '\033[6 q\033[2 q']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: fail/restores-a-mode-that-was-saved-too-late
trigger: {run: [printf, '\033[?1000h\033[?1000s\033[?1000l\033[?1000r']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: fail/leaves-an-overline-on
trigger: {run: [printf, '\033[53mhi']}
steps: [{expect: {exit: 0, restored: true}}]
---
id: unobserved/key-that-is-discarded
tags: [input-unread, linux-6.6]
requires: {programs: [python3]}
matrix: {then: [pass, "input()"]}
trigger:
  run: [python3, -c, "import termios as t, tty, select; tty.setcbreak(0); print('ready'); select.select([0], [], []);
    t.tcflush(0, t.TCIFLUSH); ${{ matrix.then }}"]
steps: [expect: ready, press: x, expect: {absent: Error}]
---
id: unobserved/end-of-file-that-is-never-read
tags: [input-unread]
requires: {programs: [python3]}
trigger: {run: [python3, -c, "import select; print('ready'); select.select([0], [], [])"]}
steps: [expect: ready, press: ctrl+d, expect: {absent: Error}]
---
id: pass/end-of-file-that-is-read
trigger: {run: [cat]}
steps: [press: ctrl+d, expect: {exit: 0}]
---
id: pass/key-read-through-dev-tty-before-a-flush
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import os, termios as t, tty; tty.setcbreak(0); print('ready');
    os.read(os.open('/dev/tty', os.O_RDONLY), 1); t.tcflush(0, t.TCIFLUSH)"]
steps: [expect: ready, press: x, expect: {absent: Error}]
---
id: pass/any-key-that-is-discarded-and-answered
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import termios as t, tty, select; tty.setcbreak(0); print('ready'); select.select([0], [], []);
    t.tcflush(0, t.TCIFLUSH); print('going on')"]
steps: [expect: ready, press: x, expect: going on]
---
id: pass/any-key-whose-answer-is-checked-at-rest
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import termios as t, tty, select; tty.setcbreak(0); print('ready'); select.select([0], [], []);
    t.tcflush(0, t.TCIFLUSH); print('going on'); input()"]
steps: [expect: ready, press: x, expect: {text: going on, absent: Error}]
