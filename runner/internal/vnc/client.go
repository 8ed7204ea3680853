package vnc

import (
	"bufio"
	"context"
	"crypto/des" //nolint:gosec // the protocol's password check is DES
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"math/bits"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/runner/backend"
)

// client speaks the Remote Framebuffer protocol of RFC 6143.
type client struct {
	conn net.Conn
	in   *bufio.Reader
	// err is the first from reading. After it, reads give zeros.
	err  error
	name string

	// updated has a token after an update, and lost is closed once nothing more will be read.
	updated, lost chan struct{}
	mu            sync.Mutex
	// screen is the last whole update, and is not changed afterwards.
	screen *image.NRGBA
}

const (
	largestScreen = 8192
	longestText   = 16 << 20
	patience      = 15 * time.Second
)

func (c *client) read(n int) []byte {
	data := make([]byte, n)
	if c.err == nil {
		_, c.err = io.ReadFull(c.in, data)
	}
	return data
}

func (c *client) u8() int     { return int(c.read(1)[0]) }
func (c *client) u16() int    { return int(binary.BigEndian.Uint16(c.read(2))) }
func (c *client) u32() uint32 { return binary.BigEndian.Uint32(c.read(4)) }

func (c *client) broken(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%w: "+format, append([]any{backend.ErrProtocol}, args...)...)
	}
}

func (c *client) text() string {
	n := c.u32()
	if n > longestText {
		c.broken("a text of %d bytes", n)
		return ""
	}
	return string(c.read(int(n)))
}

func (c *client) send(message []byte) error {
	_ = c.conn.SetWriteDeadline(time.Now().Add(patience)) // the write then fails
	if _, err := c.conn.Write(message); err != nil {
		return fmt.Errorf("%w: the machine has stopped listening", backend.ErrLost)
	}
	return nil
}

func words(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}

// greet takes a connection through the handshake. It leaves other viewers connected.
func greet(ctx context.Context, conn net.Conn, password string) (*client, error) {
	c := &client{conn: conn, in: bufio.NewReaderSize(conn, 64<<10), updated: make(chan struct{}, 1), lost: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetReadDeadline(time.Now().Add(patience)) // the read then fails
	var major, minor int
	if _, err := fmt.Sscanf(string(c.read(12)), "RFB %03d.%03d\n", &major, &minor); err != nil {
		return nil, errors.New("it does not answer as a VNC server does")
	}
	if major > 3 || minor >= 8 {
		minor = 8
	} else if minor != 7 {
		minor = 3
	}
	err := c.send(fmt.Appendf(nil, "RFB 003.%03d\n", minor))
	if err == nil {
		err = c.authenticate(minor, password)
	}
	if err == nil {
		err = c.send([]byte{1})
	}
	if err != nil {
		return nil, err
	}
	c.screen = c.newScreen(c.u16(), c.u16())
	c.read(16)
	c.name = c.text()
	if c.err != nil {
		return nil, c.err
	}
	_ = conn.SetReadDeadline(time.Time{}) // as above
	asRGBX := append(words([]byte{0, 0, 0, 0, 32, 24, 0, 1}, 255, 255, 255), 0, 8, 16, 0, 0, 0)
	encodings := words([]byte{2, 0}, 4)
	for _, e := range []int32{copyRect, raw, desktopSize, cursor} {
		encodings = binary.BigEndian.AppendUint32(encodings, uint32(e))
	}
	go c.listen()
	return c, c.send(slices.Concat(asRGBX, encodings))
}

func (c *client) authenticate(minor int, password string) error {
	const none, byPassword = 1, 2
	var offered []byte
	if minor > 3 {
		offered = c.read(c.u8())
	} else if kind := c.u32(); kind != 0 {
		offered = []byte{byte(kind)}
	}
	kind := byte(none)
	switch {
	case len(offered) == 0:
		return errors.Join(fmt.Errorf("it refused the connection: %.200s", c.text()), c.err)
	case slices.Contains(offered, byPassword) && password != "":
		kind = byPassword
	case slices.Contains(offered, none):
	case slices.Contains(offered, byPassword):
		return errors.New("it wants a password; give trigger.password")
	default:
		return fmt.Errorf("it offers only the security types %d, and assay has none and a password", offered)
	}
	var err error
	if minor > 3 {
		err = c.send([]byte{kind})
	}
	if kind == byPassword && err == nil {
		err = c.send(respond(c.read(16), password))
	}
	if err == nil && (kind == byPassword || minor == 8) && c.u32() != 0 {
		err = errors.New("it refused the password")
		if minor == 8 {
			err = fmt.Errorf("%w: %.200s", err, strings.TrimRight(c.text(), "\x00"))
		}
		return err
	}
	return errors.Join(err, c.err)
}

// respond encrypts a challenge with the first eight bytes of a password, each with its bits reversed.
func respond(challenge []byte, password string) []byte {
	key := make([]byte, des.BlockSize)
	for i := range copy(key, password) {
		key[i] = bits.Reverse8(key[i])
	}
	cipher, _ := des.NewCipher(key) //nolint:gosec // its key has the right size
	for block := range slices.Chunk(challenge, des.BlockSize) {
		cipher.Encrypt(block, block)
	}
	return challenge
}

func (c *client) newScreen(width, height int) *image.NRGBA {
	if width > largestScreen || height > largestScreen || width*height == 0 {
		c.broken("a screen of %dx%d, where the limit is %dx%[3]d", width, height, largestScreen)
		width, height = 1, 1
	}
	screen := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(screen, screen.Rect, image.Black, image.Point{}, draw.Src)
	return (*image.NRGBA)(screen)
}

// The encodings. Asking for cursor keeps the pointer out of the pixels.
const (
	raw         = 0
	copyRect    = 1
	desktopSize = -223
	cursor      = -239
)

func (c *client) listen() {
	const update, colourMap, bell, cutText = 0, 1, 2, 3
	defer close(c.lost)
	for c.err == nil {
		switch kind := c.u8(); {
		case c.err != nil, kind == bell:
		case kind == update:
			c.update()
		case kind == colourMap:
			c.read(3)
			c.read(6 * c.u16())
		case kind == cutText:
			c.read(3)
			c.text()
		default:
			c.broken("a message of the type %d", kind)
		}
	}
}

func (c *client) update() {
	screen := c.latest()
	resized := false
	screen = &image.NRGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect}
	c.read(1)
	for n := c.u16(); n > 0 && c.err == nil; n-- {
		at, size := image.Pt(c.u16(), c.u16()), image.Pt(c.u16(), c.u16())
		box := image.Rectangle{Min: at, Max: at.Add(size)}
		switch encoding := int32(c.u32()); {
		case encoding == desktopSize:
			screen = c.newScreen(size.X, size.Y)
			resized = true
		case encoding == cursor && size.X <= 1024 && size.Y <= 1024:
			c.read(size.Y * (4*size.X + (size.X+7)/8))
		case !box.In(screen.Rect):
			c.broken("pixels outside the screen")
		case encoding == copyRect:
			draw.Draw((*image.RGBA)(screen), box, (*image.RGBA)(screen), image.Pt(c.u16(), c.u16()), draw.Src) //nolint:gocritic // it copies within the screen
		case encoding == raw:
			for y := box.Min.Y; y < box.Max.Y && size.X > 0; y++ {
				row := screen.Pix[screen.PixOffset(at.X, y):][:copy(screen.Pix[screen.PixOffset(at.X, y):], c.read(4*size.X))]
				for i := 3; i < len(row); i += 4 {
					row[i] = 0xff
				}
			}
		default:
			c.broken("the encoding %d, which was not asked for", encoding)
		}
	}
	if c.err != nil {
		return
	}
	c.mu.Lock()
	c.screen = screen
	c.mu.Unlock()
	if resized { // what it now holds is not the machine's yet
		c.err = c.ask(false, screen.Rect.Max)
		return
	}
	select {
	case c.updated <- struct{}{}:
	default:
	}
}

func (c *client) latest() *image.NRGBA {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.screen
}

func request(changesOnly bool, size image.Point) []byte {
	return words([]byte{3, map[bool]byte{true: 1}[changesOnly]}, 0, 0, size.X, size.Y)
}

func (c *client) ask(changesOnly bool, size image.Point) error {
	return c.send(request(changesOnly, size))
}

// fetch returns the screen as it is now. A server need not answer a request for changes when there are
// none, so one pixel is asked for outright with them: silence then means trouble, and never stillness.
func (c *client) fetch(ctx context.Context, whole bool) (*image.NRGBA, error) {
	select {
	case <-c.updated:
	default:
	}
	size := c.latest().Rect.Max
	if err := c.send(slices.Concat(request(!whole, size), request(false, image.Pt(1, 1)))); err != nil {
		return nil, err
	}
	select {
	case <-c.updated:
		return c.latest(), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.lost:
		if errors.Is(c.err, backend.ErrProtocol) {
			return nil, c.err
		}
		return nil, fmt.Errorf("%w: the machine has closed it", backend.ErrLost)
	}
}

func (c *client) close() error {
	err := c.conn.Close()
	<-c.lost
	return err
}
