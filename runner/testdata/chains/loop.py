# Each link calls next when it is over.
import asyncio, os, tty

loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
tasks = []

def later(work, next):
    tasks.append(asyncio.ensure_future(work))
    tasks[-1].add_done_callback(lambda _: next())

async def ask(ms):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(os.environ["API"]))
    writer.write(b"%d\n" % ms)
    await reader.read(9)
    writer.close()

async def sleep_in_child(ms):
    await (await asyncio.create_subprocess_exec("sleep", str(ms / 1000))).wait()

def timer(ms, next): loop.call_later(ms / 1000, next)
def thread(ms, next): later(loop.run_in_executor(None, lambda: sum(range(ms * 5000))), next)
def child(ms, next): later(sleep_in_child(ms), next)
def socket(ms, next): later(ask(ms), next)
def say(text): os.write(1, text.encode())

def spin(n):
    say("\x1b7\x1b[9;1H" + "|/-\\"[n % 4] + "\x1b8")
    loop.call_later(0.04, spin, n + 1)

def run(ticks, on_key):
    tty.setraw(0)
    if ticks:
        spin(0)
    loop.add_reader(0, lambda: (os.read(0, 9), on_key()))
    say("item\r\n")
    loop.run_forever()
