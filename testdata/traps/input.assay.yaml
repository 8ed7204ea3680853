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
