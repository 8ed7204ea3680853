#!/usr/bin/env -S python3 -S
# Builds, edits the source, and builds again. Whole seconds tell whether it has changed. FIXED=1 mends it.
import os, time

def write(text):
    with open("source", "w") as file:
        file.write(text)
    return text if os.environ.get("FIXED") else int(os.stat("source").st_mtime)

built = write("one")
time.sleep(0.4)  # the build
print("up to date" if write("two") == built else "rebuilt")
