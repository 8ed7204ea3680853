#!/usr/bin/env -S python3 -S
# Fetches two files at once, into a cache that the first worker makes. FIXED=1 mends it.
import os
from concurrent.futures import ThreadPoolExecutor

def fetch(name):
    if not os.path.exists("cache"):
        os.makedirs("cache", exist_ok=bool(os.environ.get("FIXED")))
    with open("cache/" + name, "w") as file:
        file.write(name)

print("fetched", len(list(ThreadPoolExecutor().map(fetch, ["a", "b"]))), "files")
