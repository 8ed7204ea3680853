package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/internal/redact"
)

const (
	maxCastBytes = 16 << 20
	spillAt      = 128 << 10
)

// Cast records one terminal as an asciicast, version 2. It is a ptydriver.Tap.
//
// With secrets in play the stream itself cannot be made safe, since a program
// may draw one a character at a time with anything in between. So the recording
// is then made of redacted screens, repainted.
type Cast struct {
	run    *Run
	name   string
	start  time.Time
	redact *redact.Redactor

	mu        sync.Mutex
	file      *os.File
	pending   []byte
	size      int
	truncated bool
	partial   []byte        // the start of a character that a read cut
	painted   *screen.Frame // the last screen that was repainted
	// hushed says that a secret is being typed. The keys are left out, and so
	// are the screens in between, of which unpainted is the latest.
	hushed    bool
	unpainted *screen.Frame
}

// NewCast begins a recording whose clock started at start.
func (r *Run) NewCast(
	name string, size screen.Size, options screen.Options, start time.Time, secrets *redact.Redactor,
) *Cast {
	c := &Cast{run: r, name: name, start: start, redact: secrets, painted: screen.NewFrame(size)}
	emulation, _ := json.Marshal(options) // they are plain data
	c.pending = fmt.Appendf(nil,
		`{"version":2,"width":%d,"height":%d,"timestamp":%d,"env":{"TERM":%q},"emulation":%s}`+"\n",
		size.Cols, size.Rows, start.Unix(), ptydriver.Term, emulation)
	return c
}

// Prepare makes the file in the background, so that the case need not wait for that when it ends.
func (c *Cast) Prepare() {
	go func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.run != nil && c.file == nil && !c.truncated {
			c.spill()
		}
	}()
}

func (c *Cast) add(code, data string) {
	if c.truncated || c.run == nil {
		return
	}
	if c.size+len(c.pending) > maxCastBytes {
		c.truncated = true
		code = "m"
		data = "truncated: the recording reached its size limit"
	}
	quoted, _ := json.Marshal(data) // a string always can be
	b := strconv.AppendFloat(append(c.pending, '['), time.Since(c.start).Seconds(), 'f', 6, 64)
	c.pending = append(append(append(b, `,"`+code+`",`...), quoted...), "]\n"...)
	if len(c.pending) >= spillAt {
		c.spill()
	}
}

func (c *Cast) spill() {
	var err error
	if c.file == nil {
		c.file, err = create(filepath.Join(c.run.dir, c.name))
	}
	if err == nil {
		_, err = c.file.Write(c.pending)
	}
	if err != nil {
		c.run.note(err)
		c.truncated = true
	}
	c.size += len(c.pending)
	c.pending = c.pending[:0]
}

// Output implements ptydriver.Tap.
func (c *Cast) Output(p []byte, frame func() *screen.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.redact == nil && !c.truncated:
		c.partial = append(c.partial, p...)
		data := c.partial
		whole := len(data)
		for start := whole - 1; start >= max(len(data)-utf8.UTFMax+1, 0); start-- {
			if utf8.RuneStart(data[start]) && !utf8.FullRune(data[start:]) {
				whole = start
			}
		}
		if whole > 0 {
			c.add("o", strings.ToValidUTF8(string(data[:whole]), ""))
		}
		c.partial = data[:copy(data, data[whole:])]
	case c.redact == nil:
	case c.hushed:
		c.unpainted = c.redact.Passing(frame())
	default:
		c.paint(c.redact.Passing(frame()))
	}
}

// paint writes what turns the last screen into this one.
func (c *Cast) paint(f *screen.Frame) {
	if change := screen.Repaint(c.painted, f); len(change) > 0 {
		c.add("o", string(change))
	}
	c.painted = f
}

// Input implements ptydriver.Tap.
func (c *Cast) Input(p []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hushed {
		c.add("i", string(p))
	}
}

// Resize implements ptydriver.Tap.
func (c *Cast) Resize(size screen.Size) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add("r", size.String())
}

// Hush records a placeholder as one input, and nothing more until the function
// that it returns is called.
func (c *Cast) Hush(placeholder string) (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add("i", placeholder)
	c.hushed = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hushed = false
		if c.unpainted != nil {
			c.paint(c.unpainted)
			c.unpainted = nil
		}
	}
}

// Close finishes the recording on the terminal's last screen, which may be nil.
// It returns the file's name, or "" if nothing was stored.
func (c *Cast) Close(last *screen.Frame) (name string, truncated bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run == nil {
		return "", false
	}
	if c.redact != nil && last != nil {
		c.paint(c.redact.Frame(last))
	}
	c.spill()
	if c.file == nil {
		return "", false
	}
	c.run.note(c.file.Close())
	return c.name, c.truncated
}
