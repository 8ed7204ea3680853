#!/usr/bin/env -S python3 -S
# Starts a daemon, and waits for its pid file. FIXED=1 mends it.
import os, time

if os.fork() == 0:
    name = "daemon.new" if os.environ.get("FIXED") else "daemon.pid"
    with open(name, "w") as file:
        file.write(str(os.getpid()))
    os.replace(name, "daemon.pid")
    os._exit(0)

while not os.path.exists("daemon.pid"):
    time.sleep(0.002)
print("started as", int(open("daemon.pid").read()))
