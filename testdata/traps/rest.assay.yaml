# Programs that answer late, and programs that never will. A case with a timeout of 1h must not wait for it.
id: fail/node-error-after-a-timer
requires: {programs: [node]}
timeout: 2s
files:
  app.js: |
    process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', () => setTimeout(() => console.log('Error: no space left'), 600));
trigger: {run: [node, app.js]}
steps: [{expect: ready}, {press: s}, {expect: {absent: Error}}]
---
id: fail/asyncio-removes-the-old-text
files:
  app.py: |
    import asyncio, os, tty
    tty.setraw(0); print("apple", end="", flush=True)
    loop = asyncio.new_event_loop()
    def key():
        os.read(0, 9); loop.call_later(0.4, lambda: print("\r\x1b[Kno matches", end="", flush=True))
    loop.add_reader(0, key); loop.run_forever()
trigger: {run: [python3, app.py]}
timeout: 2s
steps: [{expect: apple}, {type: a}, {expect: apple}]
---
id: fail/worker-thread-reports-late
files:
  app.py: |
    import os, threading, time, tty
    tty.setraw(0); print("ready", flush=True)
    def save(): time.sleep(0.5); print("save failed", flush=True)
    while os.read(0, 9): threading.Thread(target=save).start()
trigger: {run: [python3, app.py]}
timeout: 2s
steps: [{expect: ready}, {press: s}, {expect: {absent: failed}}]
---
id: fail/reply-from-a-service-is-on-its-way
files:
  server.py: |
    import os, socket, time
    s = socket.create_server(("127.0.0.1", int(os.environ["PORT"]))); print("up", flush=True)
    c, _ = s.accept(); c.recv(9); time.sleep(0.5); c.send(b"denied"); time.sleep(30)
  app.py: |
    import os, select, socket, sys, tty
    c = socket.create_connection(("127.0.0.1", int(sys.argv[1]))); tty.setraw(0); print("ready", flush=True)
    while True:
        for f in select.select([0, c], [], [])[0]:
            c.send(os.read(0, 9)) if f == 0 else print(c.recv(9).decode(), flush=True)
services: {api: {run: [python3, server.py], ready: up}}
trigger: {run: [python3, app.py, "${{ services.api.port }}"]}
timeout: 2s
steps: [{expect: ready}, {press: s}, {expect: {absent: denied}}]
---
id: pass/a-timer-that-draws-nothing
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', () => setTimeout(() => {}, 300));
trigger: {run: [node, app.js]}
steps: [{expect: ready}, {press: s}, {expect: {absent: Error}}]
---
id: pass/a-far-timer-holds-nothing-up
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', () => setTimeout(() => console.log('autosaved'), 60000));
trigger: {run: [node, app.js]}
timeout: 20s
steps: [{expect: ready}, {press: s}, {expect: {absent: Error}}]
---
id: pass/an-alarm-wakes-it
files:
  app.py: |
    import os, signal
    signal.signal(signal.SIGALRM, lambda *_: print("ring", flush=True)); signal.alarm(1); os.read(0, 9)
trigger: {run: [python3, app.py]}
steps: [{expect: ring}]
---
id: pass/a-daemon-wakes-it-through-a-fifo
files:
  app.py: |
    import os, select
    f = os.open("mail", os.O_RDWR); select.select([0, f], [], []); print(os.read(f, 99).decode()); os.read(0, 9)
setup: [mkfifo mail, "setsid sh -c 'sleep 1; echo new mail > mail' >/dev/null 2>&1 &"]
trigger: {run: [python3, app.py]}
steps: [{expect: new mail}]
---
id: pass/a-snapshot-of-a-toast-is-still-possible
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', () => { process.stdout.write('Saved'); setTimeout(() => process.stdout.write('\r\x1b[K'), 800) });
trigger: {run: [node, app.js]}
steps: [{expect: ready}, {press: s}, {expect: {text: Saved, settled: true}}]
---
id: fail/a-pager-waits-only-for-the-keyboard
trigger: {run: seq 500 > n; exec less n}
timeout: 1h
steps: [{expect: "23"}, {press: space}, {expect: no such line}]
---
id: fail/a-prompt-waits-only-for-the-keyboard
trigger: {run: 'printf "Name? "; read name; echo "Hello, $name"; read more'}
timeout: 1h
steps: [{expect: "Name?"}, {type: "Ada\n"}, {expect: Goodbye}]
---
id: fail/curses-waits-only-for-the-keyboard
files:
  app.py: |
    import curses
    def main(s):
        while True: s.addstr(0, 0, "menu"); s.getkey()
    curses.wrapper(main)
trigger: {run: [python3, app.py]}
timeout: 1h
steps: [{expect: menu}, {press: down}, {expect: settings}]
---
id: fail/a-spinner-does-not-hide-a-wrong-answer
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); let n = 0; console.log('total: 0');
    setInterval(() => process.stdout.write('\x1b[5;1H' + '|/-\\'[n++ % 4]), 40);
    process.stdin.on('data', () => process.stdout.write('\x1b[1;1Htotal: 1'));
trigger: {run: [node, app.js]}
timeout: 2s
steps: [{expect: "total: 0"}, {press: a}, {expect: "total: 2"}]
---
id: pass/a-spinner-does-not-stop-an-absence
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); let n = 0; console.log('dialog');
    setInterval(() => process.stdout.write('\x1b[5;1H' + '|/-\\'[n++ % 4]), 40);
    process.stdin.on('data', () => process.stdout.write('\x1b[1;1H\x1b[K'));
trigger: {run: [node, app.js]}
timeout: 3s
steps: [{expect: dialog}, {press: x}, {expect: {absent: dialog}}]
---
id: pass/a-program-that-polls
requires: {programs: [node]}
files:
  app.py: |
    import curses, time
    def main(s):
        s.nodelay(True); n = 0
        while True:
            n += s.getch() != -1
            s.addstr(0, 0, f"keys: {n}"); time.sleep(0.02)
    curses.wrapper(main)
trigger: {run: [python3, app.py]}
timeout: 20s
steps: [{expect: "keys: 0"}, {press: [a, b, c]}, {expect: "keys: 3"}]
---
id: fail/text-and-absence-in-one-step
timeout: 1s
trigger: {run: 'echo Built; ls /nonexistent; read x'}
steps: [{expect: {text: Built, absent: No such file}}]
---
id: fail/a-run-step-waits-for-the-last-key
tags: [command-mismatch]
files: {keep: x}
trigger: {run: [python3, -c, 'import os; input("Delete?"); sum(range(9000000)); os.unlink("keep"); input()']}
steps: [{expect: "Delete?"}, {type: "n\n"}, {run: test -e keep}]
---
id: pass/a-run-step-sees-what-the-key-did
trigger: {run: [python3, -c, 'input("Save?"); sum(range(9000000)); open("saved", "w"); input()']}
steps: [{expect: "Save?"}, {type: "y\n"}, {run: test -e saved}]
---
id: fail/a-later-stage-of-a-pipeline
timeout: 2s
trigger: {run: 'cat | python3 -uc "import time; print(1234); input(); time.sleep(.3); print(5678); input()"'}
steps: [{expect: "1234"}, {press: enter}, {expect: {absent: "5678"}}]
---
id: pass/a-busy-bystander-holds-nothing-up
timeout: 6s
trigger: {run: 'nice yes >/dev/null </dev/null & echo "2 items"; read x; echo ok; read y'}
steps: [{expect: 2 items}, {press: enter}, {expect: ok}, {expect: {absent: Error}}]
---
id: fail/a-busy-worker-is-no-bystander
timeout: 8s
trigger: {run: 'echo ready; read x; (python3 -c "sum(range(9000000))"; echo Error) & read y'}
steps: [{expect: ready}, {press: enter}, {expect: {absent: Error}}]
---
id: fail/a-timer-starts-another
requires: {programs: [node]}
timeout: 2s
trigger: {run: [node, -e, "process.stdin.setRawMode(true).on('data', () => setTimeout(() => setTimeout(() => console.log('Error'), 700), 700)); console.log('ready')"]}
steps: [{expect: ready}, {press: s}, {expect: {absent: Error}}]
---
id: fail/a-short-timeout-is-no-short-horizon
requires: {programs: [node]}
trigger: {run: [node, -e, "process.stdin.setRawMode(true).on('data', () => setTimeout(() => console.log('Error'), 700)); console.log('ready')"]}
steps: [{expect: ready}, {press: s}, {expect: {absent: Error, timeout: 300ms}}]
---
id: fail/a-longer-horizon
requires: {programs: [node]}
timeout: 2s
trigger:
  run: [node, -e, "process.stdin.setRawMode(true).on('data', () => setTimeout(() => console.log('Error'), 1500)); console.log('ready')"]
  horizon: 2s
steps: [{expect: ready}, {press: s}, {expect: {absent: Error}}]
---
id: pass/a-toast-beside-an-absence
requires: {programs: [node]}
files:
  app.js: |
    process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', () => { process.stdout.write('Saved'); setTimeout(() => process.stdout.write('\r\x1b[K'), 800) });
trigger: {run: [node, app.js]}
steps: [{expect: ready}, {press: s}, {expect: {text: Saved, absent: Error}}]
---
id: fail/a-sleeping-worker-outlasts-the-horizon
timeout: 2s
trigger: {run: 'echo ready; read x; (sleep 0.6; echo Error) & read y', horizon: 100ms}
steps: [{expect: ready}, {press: enter}, {expect: {absent: Error}}]
---
id: fail/an-earlier-key-started-the-worker
timeout: 2s
trigger: {run: 'echo ready; read x; (sleep 0.6; echo Error) & read y; read z', horizon: 100ms}
steps: [{expect: ready}, {press: enter}, {press: enter}, {expect: {absent: Error}}]
---
id: unobserved/a-worker-outlasts-the-deadline
tags: [still-waiting]
trigger: {run: 'echo ready; read x; (sleep 9; echo Error) & read y'}
steps: [{expect: ready}, {press: enter}, {expect: {absent: Error, timeout: 500ms}}]
---
id: fail/a-read-with-a-time-limit
timeout: 2s
trigger: {run: 'stty -icanon min 0 time 5; echo ready; head -c1; stty min 1; echo timed out; head -c1'}
steps: [{expect: ready}, {expect: {absent: timed out}}]
---
id: fail/a-socket-with-a-time-limit
timeout: 2s
files:
  app.py: |
    import os, socket, struct, threading
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 0, 500000))
    def wait():
        try: ours.recv(1)
        except OSError: print("timed out", flush=True)
    input("ready"); threading.Thread(target=wait).start(); input()
trigger: {run: [python3, app.py]}
steps: [{expect: ready}, {press: enter}, {expect: {absent: timed out}}]
---
id: fail/an-alarm-brings-the-error
timeout: 2s
files:
  app.py: |
    import signal
    signal.signal(signal.SIGALRM, lambda *_: print("Error", flush=True))
    input("ready"); signal.setitimer(signal.ITIMER_REAL, 0.5); input()
trigger: {run: [python3, app.py]}
steps: [{expect: ready}, {press: enter}, {expect: {absent: Error}}]
---
id: pass/an-uncaught-alarm-ends-the-reader
trigger: {run: 'python3 -c "import signal; signal.alarm(1); input()"; echo too slow; read x'}
steps: [{expect: too slow}]
---
id: unobserved/a-number-on-its-way
tags: [still-drawing]
files:
  app.py: |
    import select, itertools
    for n in itertools.count():
        print(f"\rstep {n % 10} of 100", end="", flush=True); select.select([0], [], [], 0.02)
trigger: {run: [python3, app.py]}
steps: [{expect: step}, {expect: {text: step 100 of 100, timeout: 1s}}]
---
id: unobserved/lines-that-keep-coming
tags: [still-drawing]
files:
  app.py: |
    import select, itertools
    for n in itertools.count():
        print("line", n, flush=True); select.select([0], [], [], 0.01)
trigger: {run: [python3, app.py]}
steps: [{expect: line}, {expect: {absent: Error, timeout: 2s}}]
---
id: fail/a-run-step-waits-on-pipes
tags: [command-mismatch]
files: {keep: x}
trigger: {run: 'read x; sleep 0.3; rm keep; read y', adapter: exec}
steps: [{type: "n\n"}, {run: test -e keep}]
---
id: unobserved/a-run-step-before-the-work-is-done
tags: [still-busy]
files: {keep: x}
trigger: {run: 'echo ready; read x; sleep 9; rm keep'}
steps: [{expect: ready}, {press: enter}, {run: {command: test -e keep, timeout: 1s}}]
---
id: unobserved/a-slow-progress-bar
tags: [still-drawing]
files:
  app.py: |
    import select
    for n in range(60):
        print("\r[" + ("#" * n).ljust(60, ".") + "]", end="", flush=True); select.select([0], [], [], 0.4)
trigger: {run: [python3, app.py]}
steps: [{expect: "["}, {expect: {text: Done, timeout: 2s}}]
---
id: fail/the-fourth-job-is-no-ticker
timeout: 2s
trigger: {run: 'for n in 1 2 3 4; do read x; (sleep 0.4; echo "job $n") & done; read y', horizon: 100ms}
steps:
  - press: enter
  - expect: job 1
  - press: enter
  - expect: job 2
  - press: enter
  - expect: job 3
  - press: enter
  - expect: {absent: job 4}
---
id: fail/a-stage-of-a-pipeline-waits-in-its-event-loop
requires: {programs: [node]}
timeout: 2s
files: {stage.js: "console.log('ready'); process.stdin.on('data', () => setTimeout(() => console.log('Error'), 700))"}
trigger: {run: 'cat | node stage.js', horizon: 100ms}
steps: [{expect: ready}, {press: enter}, {expect: {absent: Error}}]
---
id: fail/another-terminal-is-about-to-draw
timeout: 2s
trigger: {run: [bash, -c, 'echo $$ > pid; echo ready; read x']}
steps:
  - expect: ready
  - start: {run: 'read x; sleep 0.4; echo Error > /proc/$(cat pid)/fd/1; read y', as: other}
  - press: enter
  - switch: main
  - expect: {absent: Error}
---
id: fail/a-poller-answers-one-run-step-before-the-next
tags: [command-mismatch]
files:
  app.py: |
    import os, select, time
    print("ready"); due = None
    while not (due and time.time() > due):
        select.select([0], [], [], 0.05)
        due = due or os.path.exists("request") and time.time() + 0.4
    open("answer", "w"); input()
trigger: {run: [python3, app.py]}
steps: [{expect: ready}, {run: touch request}, {run: test ! -e answer}]
---
id: fail/child-from-the-start-outlasts-a-key
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import subprocess; subprocess.Popen('sleep 1.5; echo Error', shell=True); print('ready');
    input(); input()"]
  horizon: 200ms
timeout: 3s
steps: [expect: ready, press: enter, expect: {absent: Error}]
---
id: pass/message-that-a-timer-thread-takes-away
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import threading as t; print('ready'); input(); print('Saved');
    t.Timer(12, print, ['\x1b[2J']).start(); input()"]
timeout: 20s
steps: [expect: ready, press: enter, expect: {text: Saved, count: 1}]
---
id: pass/session-timeout-from-the-start
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import os, threading as t, time; t.Thread(target=lambda: (time.sleep(12), os._exit(0))).start();
    print('ready'); input(); input(); print('second'); input()"]
timeout: 20s
steps: [expect: ready, press: enter, expect: {absent: Error}, press: enter, expect: second]
---
id: fail/thread-waits-for-an-alarm
requires: {programs: [python3]}
trigger:
  run: [python3, -c, "import signal as s, threading as t; s.pthread_sigmask(s.SIG_BLOCK, [s.SIGALRM]);
    t.Thread(target=lambda: (s.sigwait([s.SIGALRM]), print('Error'))).start(); print('ready');
    input(); s.setitimer(0, 0.4); input()"]
timeout: 3s
steps: [expect: ready, press: enter, expect: {absent: Error}]
---
id: fail/service-polls-for-what-the-key-did
tags: [command-mismatch]
services:
  worker: {run: 'echo up; until [ -e request ]; do sleep 0.3; done; touch broken; sleep 99', ready: up}
trigger: {run: 'echo ready; read a; touch request; read a'}
steps: [expect: ready, press: enter, run: test ! -e broken]
---
id: fail/service-polls-and-then-works
tags: [command-mismatch]
matrix: {work: ["0.1", "0.3"]}
services:
  worker:
    run: 'echo up; until [ -e request ]; do sleep 0.3; done; sleep ${{ matrix.work }}; touch broken; sleep 99'
    ready: up
trigger: {run: 'echo ready; read a; touch request; read a'}
steps: [expect: ready, press: enter, run: test ! -e broken]
---
id: fail/event-loop-polls-and-then-works
tags: [command-mismatch]
services:
  worker:
    run: [bash, -c, 'mkfifo idle; exec <>idle; echo up; until [ -e request ]; do read -t 0.4; done; read -t 0.2;
      touch broken; read']
    ready: up
trigger: {run: 'echo ready; read a; touch request; read a'}
steps: [expect: ready, press: enter, run: test ! -e broken]
---
id: fail/service-polls-for-what-the-start-did
tags: [command-mismatch]
services:
  worker: {run: 'echo up; until [ -e request ]; do sleep 0.3; done; touch broken; sleep 99', ready: up}
trigger: {run: 'touch request; echo sent'}
steps: [expect: sent, run: test ! -e broken]
---
id: fail/service-polls-for-what-a-command-did
tags: [command-mismatch]
services:
  worker:
    run: [bash, -c, 'mkfifo idle; exec <>idle; echo up; until [ -e request ]; do read -t 0.3; done; touch broken; read']
    ready: up
trigger: {run: [cat]}
steps: [expect: {absent: Error}, run: touch request, run: test ! -e broken]
---
id: fail/child-from-the-start-sleeps-twice
trigger: {run: '(sleep 0.5; sleep 0.9; echo Error) & echo ready; read a; read b', horizon: 200ms}
timeout: 3s
steps: [expect: ready, press: enter, expect: {absent: Error}]
