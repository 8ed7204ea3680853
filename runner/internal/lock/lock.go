// Package lock lets one attempt at a time have something that exists outside assay, across
// processes. A lock ends with its process, however that ends.
package lock

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"
)

var errTaken = errors.New("taken")

// Take waits for the lock of that name. If it has to wait, it first calls waiting, which may be nil.
func Take(ctx context.Context, name string, waiting func()) (io.Closer, error) {
	const tryEvery = 20 * time.Millisecond
	sum := sha256.Sum256([]byte(name))
	for {
		held, err := try(fmt.Sprintf("assay-lock-%x", sum[:12]))
		if !errors.Is(err, errTaken) {
			return held, err
		}
		if waiting != nil {
			waiting()
			waiting = nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(tryEvery):
		}
	}
}
