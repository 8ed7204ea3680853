# What healthy holds of, and what it does not.
id: pass/healthy-and-waiting
trigger: {run: 'read x; echo got; read x'}
steps: [press: enter, expect: {healthy: true}]
---
id: pass/healthy-after-a-quit
trigger: {run: 'read x'}
steps: [press: enter, expect: {healthy: true}]
---
id: pass/healthy-after-a-cancel
trigger: {run: 'read x; exit 1'}
steps: [press: enter, expect: {healthy: true}]
---
id: pass/healthy-while-a-log-scrolls
trigger:
  horizon: 100ms
  run: [python3, -uc, "import select\nn = 0\nwhile True:\n  n += 1; print('line', n)\n  if select.select([0], [], [], .02)[0]: input()"]
steps: [press: enter, expect: {healthy: true}]
---
id: pass/healthy-after-an-interrupt
trigger: {run: [python3, -c, 'input("go")']}
steps: [expect: go, press: ctrl+c, expect: {healthy: true}]
---
id: pass/healthy-though-it-showed-a-traceback-before
trigger: {run: 'python3 -c 1/0; read x; exit 1'}
steps: [expect: ZeroDivisionError, press: enter, expect: {healthy: true}]
---
id: unobserved/healthy-does-not-excuse-a-failed-start
tags: [unexpected-exit]
trigger: {run: 'echo cannot read the settings; exit 2'}
steps: [expect: {healthy: true}]
---
id: fail/healthy-and-a-late-traceback
tags: [exited]
trigger: {run: [python3, -c, 'import select; input(); select.select([0], [], [], .3); raise KeyError(1)']}
steps: [press: enter, expect: {healthy: true}]
---
id: fail/healthy-and-a-segfault
trigger: {run: 'read x; kill -SEGV $$'}
steps: [press: enter, expect: {healthy: true}]
---
id: fail/healthy-and-a-hidden-cursor
tags: [exited]
trigger: {run: 'read x; printf "\033[?25l"'}
steps: [press: enter, expect: {healthy: true}]
---
id: unobserved/healthy-and-a-deadlock
tags: [still-waiting]
trigger: {run: [python3, -c, 'import threading; input(); threading.Event().wait()']}
steps: [press: enter, expect: {healthy: true, timeout: 300ms}]
---
id: unobserved/healthy-and-a-spin
tags: [still-busy]
trigger: {run: 'read x; while :; do :; done'}
steps: [press: enter, expect: {healthy: true, timeout: 300ms}]
---
id: fail/healthy-and-a-thrown-string
requires: {programs: [node]}
tags: [exited]
trigger: {run: [node, -e, 'process.stdin.on("data", () => { throw "no books" })']}
steps: [press: enter, expect: {healthy: true}]
