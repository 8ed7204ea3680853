package pipes

import (
	"sync"

	"github.com/assay/assay/ptydriver"
)

// Capture keeps a stream, or its end if it is very long. It is safe for
// concurrent use, and the zero Capture is ready.
type Capture struct {
	mu   sync.Mutex
	kept ptydriver.Observation
}

// Add is a sink for Start.
func (c *Capture) Add(p []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept.Output = append(c.kept.Output, p...)
	c.kept.Trim()
}

// Bytes returns what is kept, and whether that is the whole stream.
func (c *Capture) Bytes() (data []byte, whole bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept.Output, c.kept.Dropped == 0
}
