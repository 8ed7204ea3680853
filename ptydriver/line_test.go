package ptydriver

import (
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestEchoIsFoundHoweverOutputIsSplit(t *testing.T) {
	modes := &unix.Termios{Iflag: unix.ICRNL, Lflag: unix.ECHO | unix.ICANON | unix.ECHOCTL}
	rapid.Check(t, func(t *rapid.T) {
		var m lineModel
		if err := m.accept([]byte("PING\rx\x01"), modes); err != nil {
			t.Fatal(err)
		}
		var written, echoed string
		for output := []byte("busy..PING\r\nx^A got PING"); len(output) > 0; {
			n := rapid.IntRange(1, len(output)).Draw(t, "read")
			for rest := output[:n]; len(rest) > 0; {
				var w, e []byte
				w, e, rest = m.split(rest)
				written, echoed = written+string(w), echoed+string(e)
			}
			output = output[n:]
		}
		if written != "busy..\r\n got PING" || echoed != "PINGx^A" {
			t.Fatalf("written %q, echoed %q", written, echoed)
		}
	})
}
