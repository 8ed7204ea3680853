# Answers each request after as many milliseconds as it names: in a sleep, or on a timer.
import os, select, socket, sys, time

server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
print("up", flush=True)
while True:
    connection, _ = server.accept()
    seconds = int(connection.recv(9)) / 1000
    if sys.argv[1] == "sleep":
        time.sleep(seconds)
    else:
        select.select([connection], [], [], seconds)
    connection.send(b"ok")
    connection.close()
