// Package x11 reads an X display and gives it input, through XTEST.
package x11

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// Display is a connection to an X server. One goroutine at a time may use it.
type Display struct {
	conn   *xgb.Conn
	socket net.Conn
	root   xproto.Window
	Bounds image.Rectangle
	atoms  map[string]xproto.Atom
	// answers has the windows that have answered a ping, or gone.
	answers chan xproto.Window
	lost    chan struct{}
	keys    keyboard
	buttons []byte
}

var displayName = regexp.MustCompile(`^(?:unix)?:0*(\d+)(?:\.0)?$`)

// Number returns the number of a display on this machine, from a name such as ":0".
func Number(name string) (string, error) {
	if m := displayName.FindStringSubmatch(name); m != nil {
		return m[1], nil
	}
	return "", fmt.Errorf("%q is not a display of this machine, such as :0", name)
}

// SocketPath is where a display's socket is, in the file system or as an abstract name.
func SocketPath(number string) string { return "/tmp/.X11-unix/X" + number }

const cookieKind = "MIT-MAGIC-COOKIE-1"

func field(b, data []byte) []byte {
	return append(binary.BigEndian.AppendUint16(b, uint16(len(data))), data...)
}

// Authority returns the contents of an Xauthority file with one cookie, for any host.
func Authority(number string, cookie []byte) []byte {
	return field(field(field(field([]byte{0xff, 0xff}, nil), []byte(number)), []byte(cookieKind)), cookie)
}

// cookieIn finds a local display's cookie in an Xauthority file, or returns nil.
func cookieIn(file []byte, number string) []byte {
	host, _ := os.Hostname()
	for len(file) > 2 {
		anyHost := file[0] == 0xff
		var fields [4]string
		file = file[2:]
		for i := range fields {
			if len(file) < 2 || len(file) < 2+int(binary.BigEndian.Uint16(file)) {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			fields[i] = string(file[2:end])
			file = file[end:]
		}
		if (anyHost || fields[0] == host) && (fields[1] == number || fields[1] == "") && fields[2] == cookieKind {
			return []byte(fields[3])
		}
	}
	return nil
}

// greeted sends a greeting of ours in place of xgb's, which can take a cookie only from this
// process's environment.
type greeted struct {
	net.Conn
	greeting []byte
}

func (g *greeted) Write(p []byte) (int, error) {
	if greeting := g.greeting; greeting != nil {
		g.greeting = nil
		_, err := g.Conn.Write(greeting)
		return len(p), err
	}
	return g.Conn.Write(p)
}

func greeting(cookie []byte) []byte {
	kind := []byte(cookieKind)
	if cookie == nil {
		kind = nil
	}
	pad := func(b []byte) []byte { return append(bytes.Clone(b), make([]byte, -len(b)&3)...) }
	return slices.Concat([]byte{'l', 0, 11, 0, 0, 0, byte(len(kind)), 0, byte(len(cookie)), 0, 0, 0}, pad(kind), pad(cookie))
}

// setUp guards xgb's package variables.
var setUp sync.Mutex

var silence = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })

// Connect connects to a display, with the cookie that an Xauthority file has for it, if any.
func Connect(ctx context.Context, number, authority string) (*Display, error) {
	silence()
	socket, err := new(net.Dialer).DialContext(ctx, "unix", SocketPath(number))
	if err != nil {
		socket, _ = new(net.Dialer).DialContext(ctx, "unix", "@"+SocketPath(number))
		if socket == nil {
			return nil, errors.New("no X server is there")
		}
	}
	d := &Display{socket: socket, atoms: map[string]xproto.Atom{}, answers: make(chan xproto.Window, 64), lost: make(chan struct{})}
	defer d.Watch()()
	file, _ := os.ReadFile(authority) // a server may want no cookie
	if d.conn, err = xgb.NewConnNet(&greeted{socket, greeting(cookieIn(file, number))}); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	setUp.Lock()
	err = errors.Join(xtest.Init(d.conn), res.Init(d.conn))
	setUp.Unlock()
	screen := xproto.Setup(d.conn).DefaultScreen(d.conn)
	d.root = screen.Root
	d.Bounds = image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels))
	if err == nil && screen.RootDepth != 24 {
		err = fmt.Errorf("its colour depth is %d, and must be 24", screen.RootDepth)
	}
	go d.listen(d.atom("_NET_WM_PING"))
	if err != nil {
		d.Close()
		return nil, err
	}
	xproto.ChangeWindowAttributes(d.conn, d.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify})
	return d, nil
}

// Watch gives the connection up if the server hangs before the function that it returns is called.
// A shorter deadline would leave no way to let go of keys.
func (d *Display) Watch() (done func()) {
	const patience = 20 * time.Second
	timer := time.AfterFunc(patience, func() { _ = d.socket.Close() })
	return func() { timer.Stop() }
}

func (d *Display) listen(ping xproto.Atom) {
	defer close(d.lost)
	for {
		var window xproto.Window
		switch e, err := d.conn.WaitForEvent(); e := e.(type) {
		case nil:
			if err == nil {
				return
			}
		case xproto.ClientMessageEvent:
			if data := e.Data.Data32; xproto.Atom(data[0]) == ping {
				window = xproto.Window(data[2])
			}
		case xproto.UnmapNotifyEvent:
			window = e.Window
		}
		if window != 0 {
			select {
			case d.answers <- window:
			default:
			}
		}
	}
}

// Lost reports whether the server has gone.
func (d *Display) Lost() bool {
	_, err := xproto.GetInputFocus(d.conn).Reply()
	return err != nil
}

// Close ends the connection.
func (d *Display) Close() {
	d.conn.Close()
	<-d.lost
}

func (d *Display) atom(name string) xproto.Atom {
	if d.atoms[name] == 0 {
		if reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply(); err == nil {
			d.atoms[name] = reply.Atom
		}
	}
	return d.atoms[name]
}
