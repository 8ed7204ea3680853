package vnc

import (
	"io"
	"net"
	"strings"
	"testing"
)

// replayed is a server that has said all that it will.
type replayed struct {
	net.Conn
	said io.Reader
}

func (r replayed) Read(p []byte) (int, error)  { return r.said.Read(p) }
func (r replayed) Write(p []byte) (int, error) { return len(p), nil }

func FuzzServer(f *testing.F) {
	const screen = "\x00\x02\x00\x02" + "0123456789abcdef" + "\x00\x00\x00\x02vm"
	f.Add("RFB 003.008\n\x01\x01\x00\x00\x00\x00" + screen + "\x00\x00\x00\x02" + "\x00\x00\x00\x00\x00\x01\x00\x01\x00\x00\x00\x00RGBX" + "\x00\x01\x00\x01\x00\x01\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00")
	f.Add("RFB 003.003\n\x00\x00\x00\x02" + "sixteen bytes..." + "\x00\x00\x00\x00" + screen + "\x02\x00\x00\x00\x01\x00\x00\x00\x00\x00\x03\x00\x03\xff\xff\xff\x21")
	f.Fuzz(func(t *testing.T, said string) {
		conn, _ := net.Pipe()
		c, err := greet(t.Context(), replayed{conn, strings.NewReader(said)}, "password")
		if err != nil {
			return
		}
		<-c.lost
		if screen := c.latest(); screen.Rect.Empty() || !screen.Opaque() {
			t.Fatalf("the screen is %v, or has holes", screen.Rect)
		}
	})
}
