#!/usr/bin/env -S python3 -S
# Starts a worker, and stops it once it is ready. FIXED=1 mends it.
import os, signal, subprocess, sys

def handle():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

if sys.argv[1:] == ["worker"]:
    if os.environ.get("FIXED"):
        handle()
    os.write(1, b"ready\n")
    handle()
    signal.pause()

worker = subprocess.Popen([sys.executable, "-S", __file__, "worker"], stdout=subprocess.PIPE)
worker.stdout.readline()
print("worker is up")
worker.terminate()
print("worker stopped cleanly" if worker.wait() == 0 else "worker was lost")
