// Package parallel spreads work that only computes over the processors.
package parallel

import (
	"runtime"
	"sync"
)

// Map returns what do makes of each item, in the items' order.
func Map[Item, Result any](items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	workers := min(runtime.GOMAXPROCS(0), len(items))
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := w; i < len(items); i += workers {
				results[i] = do(items[i])
			}
		})
	}
	wg.Wait()
	return results
}
