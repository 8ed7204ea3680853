# Each link calls next when it is over.
import os, socket as net, subprocess, threading, time, tty

def later(work, next):
    threading.Thread(target=lambda: (work(), next()), daemon=True).start()

def ask(ms):
    with net.create_connection(("127.0.0.1", int(os.environ["API"]))) as connection:
        connection.send(b"%d\n" % ms)
        connection.recv(9)

def timer(ms, next): threading.Timer(ms / 1000, next).start()
def thread(ms, next): later(lambda: time.sleep(ms / 1000), next)
def child(ms, next): later(lambda: subprocess.run(["sleep", str(ms / 1000)]), next)
def socket(ms, next): later(lambda: ask(ms), next)
def say(text): os.write(1, text.encode())

def spin():
    for n in range(1 << 30):
        say("\x1b7\x1b[9;1H" + "|/-\\"[n % 4] + "\x1b8")
        time.sleep(0.04)

def run(ticks, on_key):
    tty.setraw(0)
    if ticks:
        threading.Thread(target=spin, daemon=True).start()
    say("item\r\n")
    while os.read(0, 9):
        on_key()
