package tmux

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Whatever a pane writes comes back as it was, and no line of a reply is taken for a notification.
func FuzzControlMode(f *testing.F) {
	f.Add([]byte("a\\033\x1b\n"), "%output %0 x\n%end 1 1 1")
	f.Fuzz(func(t *testing.T, written []byte, reply string) {
		if strings.Contains(reply, " 77 78 1") {
			return
		}
		var escaped []byte
		for _, b := range written {
			if b < ' ' || b == '\\' {
				escaped = fmt.Appendf(escaped, `\%03o`, b)
			} else {
				escaped = append(escaped, b)
			}
		}
		var heard [][]byte
		c := &client{notified: func(line []byte) { heard = append(heard, unescape(slices.Clone(line))) }}
		_ = c.read(strings.NewReader(fmt.Sprintf("%%begin 77 78 1\n%s\n%%end 77 78 1\n%%output %s\n", reply, escaped)))
		if len(heard) != 1 || !bytes.Equal(heard[0], append([]byte("%output "), written...)) {
			t.Errorf("heard %q", heard)
		}
	})
}
