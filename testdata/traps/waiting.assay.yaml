id: fail/echo-of-a-control-character
tags: [mismatch]
timeout: 500ms
trigger: {run: 'trap "" INT; echo go; read a'}
steps:
  - expect: go
  - press: ctrl+c
  - expect: ^C
---
id: fail/echo-completes-a-prompt
tags: [mismatch]
timeout: 500ms
trigger: {run: 'printf "Hello, "; read a'}
steps:
  - expect: Hello,
  - type: Ada
  - expect: Hello, Ada
---
id: fail/echo-is-not-output
tags: [mismatch]
timeout: 500ms
trigger: {run: 'read a; read b'}
steps:
  - type: "PONG\n"
  - expect: {output: PONG}
---
id: fail/echo-after-scrolling
tags: [mismatch]
timeout: 500ms
trigger: {run: 'seq 30; read a; seq 5; read b', emulator: vt10x}
steps:
  - type: "PONG\n"
  - expect: PONG
---
id: fail/echoed-password-is-on-the-screen
tags: [mismatch]
timeout: 500ms
trigger: {run: 'printf "Password: "; read a'}
steps:
  - type: hunter2
  - expect: {absent: hunter2}
---
id: fail/state-after-the-first-of-two-keys
tags: [mismatch]
timeout: 1s
trigger:
  run: [bash, -c, 'n=0; echo "item 0"; while read -rsn1; do sleep 0.1; printf "\e[H\e[2Jitem %d" $((++n)); done']
steps:
  - expect: item 0
  - type: jj
  - expect: item 1
---
id: fail/stale-screen-in-an-event-loop
tags: [mismatch]
timeout: 1s
trigger:
  run:
    - python3
    - -c
    - |
      import os, select, tty
      tty.setraw(0); os.write(1, b"OK"); os.read(0, 1)
      select.select([0], [], [], 0.02)
      os.write(1, b"\r\x1b[KBAD"); os.read(0, 1)
steps:
  - expect: {text: OK, timeout: 5s}
  - press: x
  - expect: OK
---
id: fail/a-thread-is-still-working
tags: [mismatch]
timeout: 2s
trigger:
  run:
    - python3
    - -c
    - |
      import os, threading, time
      def work():
          end = time.time() + 0.4
          while time.time() < end: pass
          print("Error", flush=True)
      threading.Thread(target=work).start(); os.read(0, 1)
steps:
  - expect: {absent: Error}
---
id: fail/an-orphan-is-still-working
tags: [mismatch]
timeout: 2s
trigger:
  run: [bash, -c, '( (end=$((${EPOCHREALTIME/./} + 300000)); while ((${EPOCHREALTIME/./} < end)); do :; done; echo Error) & ); read']
steps:
  - expect: {absent: Error}
---
id: fail/count-too-early
tags: [mismatch]
timeout: 1s
trigger: {run: 'echo item; echo item; sleep 0.2; echo item; read a'}
steps:
  - expect: {text: item, count: 2}
---
id: fail/initial-state-is-not-an-answer
tags: [mismatch]
timeout: 1s
trigger: {run: 'sleep 0.2; printf "\033[?1049h"; read a'}
steps:
  - expect: {mode: {alt_screen: false}}
---
id: fail/concealed-text-is-not-shown
tags: [exited]
trigger: {run: 'printf "\033[8mSaved\033[m"'}
steps:
  - expect: Saved
---
id: fail/hold-is-broken
tags: [not-held]
trigger: {run: 'echo up; sleep 0.3; echo Error; sleep 0.3; clear; read a'}
steps:
  - expect: up
  - expect: {absent: Error, hold: 3s}
---
id: pass/hold-outlasts-the-timeout
trigger: {run: 'echo up; read a'}
steps:
  - expect: up
  - expect: {text: up, hold: 600ms, timeout: 300ms}
---
id: fail/stale-screen-after-a-command
tags: [mismatch]
timeout: 1s
trigger: {run: 'echo fine; until [ -e flag ]; do sleep 0.05; done; printf "\033[2Jbroken"; read a'}
steps:
  - expect: fine
  - run: touch flag
  - expect: fine
---
id: pass/absence-lasts-on-a-program-that-does-not-read
timeout: 500ms
trigger: {run: 'echo up; sleep 60'}
steps:
  - expect: {text: up, timeout: 5s}
  - expect: {absent: Error}
---
id: unobserved/absence-on-a-busy-program
tags: [still-busy]
timeout: 400ms
trigger: {run: 'while :; do :; done'}
steps:
  - expect: {absent: Error}
---
id: unobserved/sleeping
tags: [still-waiting]
timeout: 600ms
trigger: {run: 'sleep 60; echo Ready'}
steps:
  - expect: Ready
---
id: unobserved/stopped
tags: [still-waiting]
timeout: 600ms
trigger: {run: 'kill -STOP $$; echo Ready'}
steps:
  - expect: Ready
---
id: fail/a-counter-hides-no-wrong-answer
tags: [mismatch]
timeout: 1s
trigger:
  run: [bash, -c, 'n=0; while :; do printf "\rworking %d" $((n++)); read -t 0.1; done']
steps:
  - expect: Ready
---
id: pass/a-render-ticker-settles
trigger:
  run: [bash, -c, 'while :; do printf "\rmenu"; read -t 0.016; done']
steps:
  - expect: menu
  - expect: {absent: Error}
---
id: unobserved/update-never-ends
tags: [update-open]
timeout: 500ms
trigger: {run: 'printf "\033[?2026hReady"; read a'}
steps:
  - expect: Ready
---
id: unobserved/exit-inside-an-update
tags: [update-open]
trigger: {run: 'printf "\033[?2026hError"'}
steps:
  - expect: {absent: Error}
---
id: pass/whole-frame-between-two-updates
trigger: {run: 'printf "\033[?2026hone\033[?2026l\033[?2026h\rtwo"; read a'}
steps:
  - expect: one
---
id: pass/quiet-time-for-a-program-that-polls
trigger:
  settle: 100ms
  run: [bash, -c, 'stty -icanon -echo; echo go; until read -t 0; do sleep 0.01; done; read -n 1; echo got it; sleep 60']
steps:
  - expect: go
  - press: x
  - expect: got it
---
id: pass/reads-through-dev-tty
trigger: {run: 'exec </dev/null; read a </dev/tty'}
steps:
  - expect: {idle: true}
---
id: pass/reads-through-epoll
trigger:
  run: [python3, -c, 'import selectors as s; x = s.DefaultSelector(); x.register(0, s.EVENT_READ); x.select()']
steps:
  - expect: {idle: true}
---
id: pass/reads-through-poll
trigger:
  run: [python3, -c, 'import select as s; x = s.poll(); x.register(0, s.POLLIN); x.poll()']
steps:
  - expect: {idle: true}
---
id: unobserved/polls-something-else
tags: [still-waiting]
trigger:
  run: [python3, -c, 'import os, select; print("go", flush=True); select.select([os.pipe()[0]], [], [])']
steps:
  - expect: go
  - expect: {idle: true, timeout: 500ms}
---
id: pass/endless-output
trigger: {run: [yes, again]}
steps:
  - expect: again
---
id: fail/crash
tags: [exited]
trigger: {run: 'kill -SEGV $$'}
steps:
  - expect: {exit: 0}
---
id: pass/death-by-signal
trigger: {run: [sleep, "60"]}
steps:
  - signal: TERM
  - expect: {exit: SIGTERM}
  - expect: {exit: 143}
---
id: fail/echo-of-a-reprinted-line
tags: [mismatch]
timeout: 500ms
trigger: {run: 'read a; read b'}
steps: [type: PONGx, press: [backspace, ctrl+r], expect: PONG]
---
id: fail/echo-that-was-held-back
tags: [mismatch]
timeout: 500ms
trigger: {run: 'read a; read b'}
steps: [press: ctrl+s, type: PONG, press: ctrl+q, expect: PONG]
---
id: fail/cursor-moved-by-echo
tags: [mismatch]
timeout: 500ms
trigger: {run: 'read a'}
steps: [type: abc, expect: {cursor: {col: 4}}]
---
id: fail/interrupt-as-the-first-step
tags: [mismatch]
trigger: {run: [python3, -c, 'import signal; signal.signal(2, signal.SIG_IGN); input()']}
steps: [press: ctrl+c, expect: {exit: SIGINT, timeout: 1s}]
---
id: fail/crash-during-a-hold
tags: [not-held]
trigger: {run: 'echo Listening; sleep 0.1; kill -SEGV $$'}
steps: [expect: {text: Listening, hold: 5s}]
---
id: unobserved/absence-outside-the-screen
tags: [no-check]
trigger: {run: 'echo Error'}
steps: [expect: {absent: Error, row: 25}]
---
id: fail/a-child-is-still-fetching-the-answer
tags: [mismatch]
timeout: 1500ms
trigger:
  run: [bash, -c, 'echo OK; read -rsn1; (sleep 0.3; printf "\e[2JBAD") & read']
steps: [expect: OK, press: x, expect: OK]
---
id: unobserved/frozen-by-the-key
tags: [still-waiting]
timeout: 500ms
trigger: {run: [bash, -c, 'echo OK; read -rsn1; kill -STOP $$']}
steps: [expect: OK, press: x, expect: OK]
---
id: pass/a-capture-waits-for-the-rest-of-its-line
trigger: {run: [bash, -c, 'printf id=12; for ((i = 0; i < 2000; i++)); do :; done; echo 34; read']}
steps: [expect: {regex: 'id=(?P<n>\d+)'}, run: 'test ${{ vars.n }} = 1234']
---
id: fail/left-in-bracketed-paste
tags: [exited]
trigger: {run: 'printf "\033[?2004h"'}
steps: [expect: {restored: true}]
---
id: fail/left-without-signal-keys
tags: [exited]
trigger: {run: stty -isig}
steps: [expect: {restored: true}]
---
id: pass/a-daemon-reads-the-terminal
trigger: {run: 'exec 3<&0; (setsid cat <&3 &); exec sleep 60'}
steps: [expect: {idle: true}]
