# What comes before and after the trigger, and commands beside it.
id: blocked/missing-program-in-a-script
tags: [missing-program]
trigger: {run: no-such-program --flag}
steps:
  - expect: {absent: Error}
---
id: blocked/not-executable
tags: [missing-program]
trigger: {run: [./tool], files: {tool: "just text"}}
steps:
  - expect: {exit: 0}
---
id: blocked/missing-interpreter
tags: [missing-program]
trigger: {run: [./tool], files: {tool: "#!/no/such/shell\n"}}
steps:
  - expect: {exit: 0}
---
id: blocked/setup-fails
tags: [setup-failed]
setup: [exit 3]
steps:
  - run: "true"
---
id: blocked/setup-hangs
tags: [setup-failed]
setup: {run: sleep 60, timeout: 100ms}
steps:
  - run: "true"
---
id: blocked/service-ends
tags: [service-failed]
services: {api: exit 1}
steps:
  - run: "true"
---
id: blocked/service-is-never-ready
tags: [service-failed]
services: {api: {run: sleep 60, timeout: 200ms}}
steps:
  - run: "true"
---
id: blocked/missing-secret
tags: [missing-secret]
secrets: [ASSAY_TEST_NEVER_SET]
steps:
  - run: "true"
---
id: blocked/marked
tags: [marked-blocked]
status: blocked
steps:
  - run: "true"
---
id: pass/files-setup-and-services-in-order
files:
  site/template: hello
  ~/.toolrc: from home
  tool: "#!/bin/sh\ncat ~/.toolrc\n"
setup: [cp site/template site/index.html]
services:
  web:
    run: test -e site/index.html && exec python3 -m http.server -b 127.0.0.1 -d site $PORT
    ready: {http: /index.html}
  log: {run: 'echo "web is on ${{ services.web.port }}"; sleep 60', ready: web is on}
steps:
  - run: {command: [./tool], stdout: {equals: from home}}
  - run:
      command:
        - python3
        - -c
        - import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read())
        - http://127.0.0.1:${{ services.web.port }}/index.html
      stdout: hello
---
id: pass/a-captured-value-stays-one-word
trigger: {run: [printf, "%s\n", "<a b; $(touch pwned) 'c' \"d\" *>"]}
steps:
  - expect: {regex: '<(?P<v>.*)>'}
  - run: {command: 'printf "[%s]" ${{ vars.v }}', stdout: {equals: "[${{ vars.v }}]"}}
  - run: {command: "printf '[%s]' 'x${{ vars.v }}' \"y${{ vars.v }}\"", stdout: {equals: "[x${{ vars.v }}][y${{ vars.v }}]"}}
  - run: test ! -e pwned
---
id: fail/a-captured-value-is-no-pattern
tags: [exited]
trigger: {run: 'echo "<a.c>"; echo =abc='}
steps:
  - expect: {regex: '<(?P<v>.*)>'}
  - expect: {regex: '=${{ vars.v }}='}
---
id: unobserved/an-empty-capture-checks-nothing
tags: [no-check]
trigger: {run: 'echo "id: ."'}
steps:
  - expect: {regex: 'id: (?P<id>\w*)\.'}
  - expect: ${{ vars.id }}
---
id: pass/a-command-leaves-a-child-on-its-pipes
steps:
  - run: {command: 'sleep 60 & cat', stdin: hello, stdout: hello, stderr: ""}
---
id: fail/wrong-stream
tags: [command-mismatch]
steps:
  - run: {command: echo hello >&2, stdout: hello}
---
id: unobserved/a-command-hangs
tags: [still-busy]
steps:
  - run: {command: sleep 60, timeout: 100ms}
---
id: unobserved/too-much-output-to-prove-absence
tags: [output-lost]
steps:
  - run: {command: 'echo Error; head -c 20000000 /dev/zero', stdout: {absent: Error}, timeout: 60s}
---
id: pass/on-pipes
trigger: {adapter: exec, run: 'test -t 0 || echo "no terminal"; sort'}
steps:
  - expect: no terminal
  - type: "b\na\n"
  - press: ctrl+d
  - expect: {output: "a\nb", absent: Error, exit: 0}
---
id: unobserved/on-pipes-only-an-exit-is-an-answer
tags: [still-waiting]
trigger: {adapter: exec, run: 'echo Redy; sleep 60'}
steps:
  - expect: {text: Ready, timeout: 300ms}
---
id: fail/a-failure-outranks-a-missing-baseline
tags: [exited]
trigger: {run: 'echo menu'}
steps:
  - snapshot: menu
  - expect: something else
---
id: blocked/missing-program-later-in-a-script
tags: [missing-program]
trigger: {run: 'cd . && A=1 no-such-program'}
steps: [expect: {absent: Error}]
---
id: blocked/missing-program-in-a-pipeline
tags: [missing-program]
steps: [run: seq 3 | no-such-program]
---
id: unobserved/anchored-where-output-was-cut
tags: [output-lost]
steps:
  - run: {command: 'printf Error; head -c 20000000 /dev/zero | tr "\0" x', stdout: {regex: '^xxx'}, timeout: 60s}
---
id: unobserved/anchored-where-output-was-cut-on-pipes
tags: [output-lost]
trigger: {adapter: exec, run: 'printf Error; head -c 20000000 /dev/zero | tr "\0" x'}
steps:
  - expect: {regex: '^xxx', exit: 0, timeout: 60s}
---
id: fail/output-through-a-helper
tags: [command-mismatch]
trigger: {run: cat, grace: 30s}
steps:
  - run: {command: '{ sleep 0.1; echo Error >&2; } &', stderr: {absent: Error}}
---
id: unobserved/absent-behind-an-unended-escape
tags: [output-lost]
trigger: {adapter: exec, run: 'printf "\033]0;"; echo Error'}
steps:
  - expect: {absent: Error, exit: 0}
---
id: unobserved/written-and-gone-during-a-hold
tags: [output-lost]
trigger: {run: 'echo Ready; read a; sleep 1; printf "\033[?2026hError\r     \033[?2026l"'}
steps: [expect: Ready, press: enter, expect: {absent: Error, hold: 30s}]
---
id: unobserved/unchanged-while-stopped
tags: [still-busy]
trigger: {run: 'echo Ready; read a; kill -STOP $$; echo damage >> f', files: {f: kept}, grace: 200ms}
steps: [expect: Ready, press: enter]
oracles: [{file: f, unchanged: true}]
---
id: unobserved/absent-from-a-new-file-while-computing
tags: [still-busy]
trigger: {run: 'echo kept > f; echo Ready; while :; do :; done', grace: 100ms}
timeout: 2s
steps: [expect: {text: Ready, timeout: 30s}]
oracles: [{file: f, absent: damage}]
---
id: fail/damage-after-computing
tags: [oracle-mismatch]
timeout: 60s
trigger: {run: 'echo Ready; read a; timeout --foreground 0.5 sh -c "while :; do :; done"; echo damage >> f', files: {f: kept}, grace: 100ms}
steps: [expect: Ready, press: enter]
oracles: [{file: f, unchanged: true, timeout: 100ms}]
---
id: unobserved/a-database-that-is-a-pipe
tags: [oracle-unreadable]
steps: [run: mkfifo app.db]
oracles: [{sql: {sqlite: app.db, query: select 1}, count: 1, timeout: 100ms}]
