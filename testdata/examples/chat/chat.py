"""Joins the terminal to a Unix socket: chat.py serve|join PATH."""
import select
import socket
import sys

role, path = sys.argv[1:]
peer = socket.socket(socket.AF_UNIX)
if role == "serve":
    peer.bind(path)
    peer.listen()
    print("listening", flush=True)
    peer, _ = peer.accept()
else:
    peer.connect(path)
print("connected", flush=True)

while True:
    if peer in select.select([peer, sys.stdin], [], [])[0]:
        message = peer.recv(1024)
        if not message:
            print("the other side left")
            break
        print("they say:", message.decode(), end="", flush=True)
    elif line := sys.stdin.readline():
        peer.send(line.encode())
    else:
        break
