# Programs that die, and input that is never read.
id: fail/traceback-during-a-hold
tags: [not-held]
trigger: {run: [python3, -uc, 'import time; input("go"); print("Saved"); time.sleep(.1); raise KeyError(1)']}
steps: [{expect: go}, {press: enter}, {expect: {text: Saved, hold: 1s}}]
---
id: unobserved/old-text-of-a-dead-program
tags: [unexpected-exit]
trigger: {run: [python3, -c, 'input("Menu"); raise KeyError(1)']}
steps: [{expect: Menu}, {press: enter}, {expect: Menu}]
---
id: unobserved/absence-in-a-program-that-never-started
tags: [unexpected-exit]
trigger: {run: [python3, -c, import no_such_module]}
steps: [{expect: {absent: FAILED}}]
---
id: fail/segfault-after-the-last-check
tags: [crashed]
trigger: {run: 'echo Menu; read x; echo Saved; kill -SEGV $$'}
steps: [{expect: Menu}, {press: enter}, {expect: Saved}]
---
id: pass/an-error-message-needs-no-exit-check
trigger: {run: 'echo "usage: tool FILE"; exit 2'}
steps: [{expect: "usage: tool"}]
---
id: pass/an-expected-exit-is-no-crash
trigger: {run: 'echo "usage: tool FILE"; exit 2'}
steps: [{expect: {absent: Traceback}}, {expect: {exit: 2}}]
---
id: unobserved/a-key-that-is-never-read
tags: [input-unread]
timeout: 500ms
trigger: {run: 'echo menu; sleep 987.1'}
steps: [{expect: menu}, {press: down}, {expect: menu}]
---
id: fail/killed-on-a-timer-after-the-last-check
tags: [crashed]
trigger: {run: [python3, -c, 'import os, threading; input("go"); threading.Timer(0.4, os.abort).start(); input("Saved")']}
steps: [{expect: go}, {press: enter}, {expect: Saved}]
---
id: fail/a-crash-under-a-shell
tags: [crashed]
trigger: {run: 'python3 -c "import os; print(123, flush=True); os.abort()"; exit $?'}
steps: [{expect: "123"}]
---
id: pass/an-interrupt-that-the-case-sent
trigger: {run: 'echo ready; exec cat'}
steps: [{expect: ready}, {press: ctrl+c}, {expect: {absent: Traceback}}]
---
id: unobserved/the-last-line-has-no-enter
tags: [input-unread]
trigger: {run: 'echo Name; read name; echo Error'}
steps: [{expect: Name}, {type: Ada}]
---
id: pass/a-password-is-not-shown
trigger: {run: 'stty -echo; echo Password; read secret'}
steps: [{expect: Password}, {type: hunter2}, {expect: {absent: hunter2}}]
---
id: unobserved/ends-without-reading
tags: [input-unread]
trigger: {run: [python3, -c, 'import select; print("Sure?"); select.select([0], [], [])']}
steps: [{expect: "Sure?"}, {type: "n\n"}, {expect: {exit: 0}}]
---
id: pass/an-unread-reply-is-not-our-input
trigger: {run: [python3, -c, 'import os, select, tty; tty.setraw(0); print("go"); os.read(0, 1); os.write(1, b"\x1b[6n"); select.select([0], [], [])']}
steps: [{expect: go}, {press: q}, {expect: {exit: 0}}]
---
id: fail/killed-behind-a-ticker-after-the-last-check
tags: [crashed]
trigger: {run: [bash, -c, 'until read -t 0.03; do :; done; echo Saved; for n in {1..12}; do read -t 0.03; done; kill -SEGV $$']}
steps: [{press: enter}, {expect: Saved}]
---
id: fail/a-child-stores-after-the-exit
tags: [oracle-mismatch]
timeout: 2s
files: {db: one}
trigger: {run: 'read x; trap "" HUP; (sleep 0.5; echo leak >> db) >/dev/null 2>&1 &'}
steps: [{press: enter}, {expect: {exit: 0}}]
oracles: [{file: db, absent: leak}]
---
id: fail/a-child-draws-after-the-exit
tags: [exited]
trigger: {run: 'trap "" HUP; (sleep 0.4; echo Error) & echo done'}
steps: [{expect: {absent: Error}}]
---
id: unobserved/nothing-stored-by-a-program-that-failed
tags: [unexpected-exit]
files: {db: one}
trigger: {run: 'read x; exit 1'}
steps: [{press: enter}]
oracles: [{file: db, absent: leak}]
---
id: fail/a-run-step-excuses-no-broken-pipe
tags: [crashed]
trigger: {run: 'echo ready; until test -e go; do sleep 0.02; done; kill -PIPE $$'}
steps: [{expect: ready}, {run: touch go}]
---
id: fail/crash-hidden-by-the-script
tags: [crashed, linux-6.15]
requires: {programs: [python3]}
matrix: {rest: ["| tee log", "; echo over"]}
trigger:
  run: [/bin/sh, -c, 'python3 app.py ${{ matrix.rest }}']
  files: {app.py: "import os; print('ready', flush=True); input(); os.abort()"}
steps: [expect: ready, press: enter, expect: {absent: Error}]
---
id: fail/crash-in-a-subshell
tags: [crashed, linux-6.15]
trigger: {run: '(sh -c ''echo ready; read a; kill -s SEGV $$''; echo over) | cat'}
steps: [expect: ready, press: enter, expect: {absent: Error}]
---
id: pass/crash-that-the-script-tests
trigger: {run: 'if sh -c ''echo ready; read a; kill -s SEGV $$''; then echo fine; else echo recovered; fi'}
steps: [expect: ready, press: enter, expect: recovered]
---
id: pass/crash-that-the-script-reports
trigger: {run: 'sh -c ''echo ready; read a; kill -s SEGV $$''; echo "status $?"'}
steps: [expect: ready, press: enter, expect: status 139]
---
id: pass/crash-of-a-command-typed-into-a-shell
trigger: {run: 'sleep 0.05; exec bash --norc'}
steps:
  - type: "sh -c 'echo re''ady; read a; kill -s SEGV $$'\n"
  - expect: ready
  - press: enter
  - expect: Segmentation fault
---
id: fail/crash-in-the-background
tags: [crashed]
trigger: {run: 'sh -c ''sleep 0.1; kill -s SEGV $$'' & echo ready; read a'}
steps: [expect: ready, expect: {absent: Error}]
---
id: fail/crash-hidden-by-a-named-shell
tags: [crashed, linux-6.15]
matrix: {shell: [sh, bash], flags: [-c, -ec]}
trigger: {run: ["${{ matrix.shell }}", "${{ matrix.flags }}", 'sh -c ''echo ready; read a; kill -s SEGV $$'' | cat']}
steps: [expect: ready, press: enter, expect: {exit: 0}]
---
id: fail/crash-by-a-trap-after-a-quoted-keyword
tags: [crashed, linux-6.15]
trigger: {run: 'echo "press enter if ready"; sh -c ''read a; kill -s TRAP $$''; echo over'}
steps: [expect: ready, press: enter, expect: {exit: 0}]
---
id: pass/crash-whose-code-the-script-hands-on
trigger: {run: 'sh -c ''echo ready; read a; kill -s SEGV $$'' && echo fine'}
steps: [expect: ready, press: enter, expect: {exit: 139}]
