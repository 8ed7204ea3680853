package guard

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/assay/assay/internal/base/origin"
)

// write is a request that is decided on once, however often it pauses. It pauses in its own session,
// and then in the browser's: when it is let through, and also when its session ends while it is held.
type write struct {
	id     network.RequestID
	origin string
	// likeness stands in for the id, which a request from a page that is leaving may lack.
	likeness [sha256.Size]byte

	// decided is closed once refused and answered are set, as guard.decide returns them.
	decided  chan struct{}
	refused  *refusal
	answered func(status int)
	// stop closes stopped, once the browser has taken the refusal.
	stop    func()
	stopped chan struct{}
}

// end says that the server has answered, or that the request has failed.
func (w *write) end(status int) {
	select {
	case <-w.decided:
		if w.answered != nil {
			w.answered(status)
		}
	default: // a tab that closes says so of a request that lives on
	}
}

// writes are those that may pause again.
type writes struct {
	mu       sync.Mutex
	named    map[network.RequestID]*write
	nameless []*write
}

// find returns the write that has paused, and whether it has paused before.
func (ws *writes) find(e fetch.EventRequestPaused, r request, inOwnSession bool) (w *write, again bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w = &write{id: e.NetworkID, origin: origin.Of(r.url), decided: make(chan struct{}), stopped: make(chan struct{})}
	w.stop = sync.OnceFunc(func() { close(w.stopped) })
	if w.id != "" {
		if earlier := ws.named[w.id]; earlier != nil && earlier.origin == w.origin {
			return earlier, true
		} else if earlier != nil { // its answer was a redirect to another origin
			earlier.end(0)
		}
		ws.named[w.id] = w
		return w, false
	}
	w.likeness = sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", r.frame, r.method, r.url, r.body))
	if inOwnSession {
		ws.nameless = append(ws.nameless, w)
	} else if i := slices.IndexFunc(ws.nameless, func(other *write) bool { return other.likeness == w.likeness }); i >= 0 {
		w = ws.nameless[i]
		again = true
		ws.nameless = slices.Delete(ws.nameless, i, i+1)
	}
	return w, again
}

func (ws *writes) end(id network.RequestID, status int) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w := ws.named[id]; w != nil {
		w.end(status)
	}
}

func (ws *writes) forget(w *write) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.named[w.id] == w {
		delete(ws.named, w.id)
	}
	ws.nameless = slices.DeleteFunc(ws.nameless, func(other *write) bool { return other == w })
}
