package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/assay/assay/internal/ink"
)

// output is standard output or error. Styles written to it are reduced to what
// it can show, which on a pipe is nothing.
type output struct {
	file   *os.File
	styled func() io.Writer
	// failed is why something could not be written, unless that is only that nobody reads it.
	failed atomic.Pointer[error]
}

func newOutput(file *os.File) *output {
	return &output{file: file, styled: sync.OnceValue(func() io.Writer {
		return &colorprofile.Writer{Forward: file, Profile: ink.Profile(file, os.Environ())}
	})}
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.styled().Write(p)
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		o.failed.Store(new(err))
	}
	return n, err
}

// lines prints lines that are safe already.
func (o *output) lines(lines ...string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(o, strings.Join(lines, "\n")+"\n") // Write notes it
	}
}

func (o *output) json(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if o.isTerminal() {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := o.file.Write(escapeControls(encoded.Bytes()))
	return err
}

// escapeControls returns JSON that means the same, and is safe to show on a terminal.
func escapeControls(encoded []byte) []byte {
	return rawControl.ReplaceAllFunc(encoded, func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	})
}

// rawControl matches the control and bidirectional characters that JSON lets stand as they are.
var rawControl = regexp.MustCompile(`[\x7f-\x9f\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func (o *output) isTerminal() bool { return isTerminal(o.file) }

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" }

// size is zero on anything but a terminal.
func (o *output) size() (cols, rows int) {
	cols, rows, _ = term.GetSize(o.file.Fd())
	return cols, rows
}

func (a *app) interactive() bool { return isTerminal(os.Stdin) && a.stdout.isTerminal() }
