package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/proxy"
)

// holder holds the browser's requests: in the browser itself, or as its proxy.
type holder struct {
	targets
	guard        *guard
	proxy        *proxy.Proxy
	proxyAddress string

	// held is read-locked while a write waits for its answer from us.
	held   sync.RWMutex
	writes writes
}

func (g *guard) attach(ctx context.Context) (*holder, error) {
	g.screens = newScreens(g.Guard)
	h := &holder{guard: g, writes: writes{named: map[network.RequestID]*write{}}}
	h.world = screenWorld
	h.script = g.screens.script()
	h.targets.hear = h.hear
	if g.Proxy == "" {
		h.first = func(s devtools.Session) devtools.Waits {
			return devtools.Waits{devtools.Post(s, fetch.Enable, fetch.EnableParams{}).Err}
		}
	} else if err := h.listen(); err != nil {
		return nil, err
	}
	err := h.connect(ctx, g.Endpoint)
	if err != nil && h.proxy != nil {
		h.proxy.Close()
	}
	if err == nil && h.proxy == nil && !g.ObserveOnly {
		if err = h.noEarlierWorker(ctx); err != nil {
			h.close()
		}
	}
	return h, err
}

// noEarlierWorker is an error if the app has a shared worker already, since Chromium never pauses
// the requests of one that started first. One whose tabs have just closed gets a moment to end.
func (h *holder) noEarlierWorker(ctx context.Context) error {
	const patience, lookEvery = 2 * time.Second, 20 * time.Millisecond
	for began := time.Now(); ; time.Sleep(lookEvery) {
		found, err := devtools.Post(devtools.Session{Conn: h.conn}, target.GetTargets, target.GetTargetsParams{})(ctx)
		if err != nil || !slices.ContainsFunc(found.TargetInfos, func(t *target.Info) bool {
			address, err := url.Parse(strings.TrimPrefix(t.URL, "blob:"))
			return t.Type == "shared_worker" &&
				(err != nil || address.Host == "" || slices.Contains(h.guard.Origins, origin.Of(address)))
		}) {
			return err
		}
		if time.Since(began) > patience {
			return errors.New("the app's shared worker is already running, so its requests cannot be held; close the app's tabs and start the guard first, or use --proxy")
		}
	}
}

func (h *holder) listen() error {
	if i := slices.IndexFunc(h.guard.Origins, func(origin string) bool { return strings.HasPrefix(origin, "https:") }); i >= 0 {
		return fmt.Errorf("a proxy cannot see inside HTTPS, so it cannot guard %s", h.guard.Origins[i])
	}
	address, err := devtools.Loopback(h.guard.Proxy)
	if err != nil {
		return err
	}
	h.proxy = proxy.New(h.gate)
	port, err := h.proxy.Listen(address.Host, "")
	h.proxyAddress = net.JoinHostPort(address.Hostname(), strconv.Itoa(port))
	return err
}

// close fails what is still held before it lets go, since the browser would send it on.
func (h *holder) close() {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// Whatever paused before this answer has reached us.
	_ = devtools.Post(devtools.Session{Conn: h.conn}, browser.GetVersion, protocol.Empty{}).Err(ctx)
	h.held.Lock()
	defer h.held.Unlock()
	_ = h.conn.Close()
	if h.proxy != nil {
		h.proxy.Close()
	}
}

func (h *holder) hear(from devtools.Session, m *cdproto.Message) {
	if e, ok := devtools.As(m, fetch.RequestPaused); ok {
		h.paused(from, e)
	} else if e, ok := devtools.As(m, network.ResponseReceived); ok {
		h.writes.end(e.RequestID, int(e.Response.Status))
	} else if e, ok := devtools.As(m, network.LoadingFailed); ok {
		h.writes.end(e.RequestID, 0)
	} else {
		h.guard.screens.hear(from, h.tabOf(from), m)
	}
}

func requestOf(e fetch.EventRequestPaused) request {
	r := request{method: e.Request.Method, header: http.Header{}, navigation: e.ResourceType == network.ResourceTypeDocument, frame: string(e.FrameID), arrived: time.Now()}
	r.url, _ = url.Parse(e.Request.URL)
	if r.url == nil { // a browser allows a path that Go does not
		scheme, rest, _ := strings.Cut(e.Request.URL, "://")
		host, path, _ := strings.Cut(rest, "/")
		r.url = &url.URL{Scheme: scheme, Host: host, Path: "/" + path}
	}
	for name, value := range e.Request.Headers {
		r.header.Set(name, fmt.Sprint(value))
	}
	for _, part := range e.Request.PostDataEntries {
		r.body = append(r.body, part.Bytes...)
		if len(part.Bytes) == 0 { // a file
			r.body = nil
			break
		}
	}
	return r
}

// paused runs on the goroutine that reads the connection, so a read goes on at once.
func (h *holder) paused(from devtools.Session, e fetch.EventRequestPaused) {
	r := requestOf(e)
	class := classify(h.guard.Guard, r)
	if class == read {
		devtools.Post(from, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		return
	}
	w, again := h.writes.find(e, r, from.ID != "")
	if again {
		go w.carryOut(from, e.RequestID, r)
		return
	}
	if !h.held.TryRLock() { // the connection is being closed
		w.refused = &refusal{why: Stopping}
		close(w.decided)
		fail(from, e.RequestID)
		return
	}
	go func() {
		defer h.held.RUnlock()
		w.refused, w.answered = h.guard.decide(context.Background(), r, class)
		close(w.decided)
		w.carryOut(from, e.RequestID, r)
		h.guard.mark(r, class, w.refused)
		if w.refused == nil {
			return
		}
		// If its session has ended, it has either ended too or is on its way to the browser's.
		const onItsWay = 2 * time.Second
		select {
		case <-w.stopped:
			h.writes.forget(w)
		case <-h.conn.Lost():
		case <-time.After(onItsWay):
		}
	}()
}

// carryOut answers one pause with the decision.
func (w *write) carryOut(s devtools.Session, id fetch.RequestID, r request) {
	<-w.decided
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if w.refused == nil { // if the page gave the request up, the oracles will say so
		_ = devtools.Post(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: id}).Err(ctx)
	} else if fulfil(ctx, s, id, w.refused.reply(r)) == nil || fail(s, id).Err(ctx) == nil {
		w.stop()
	}
}

func fail(s devtools.Session, id fetch.RequestID) devtools.Reply[protocol.Empty] {
	return devtools.Post(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonBlockedByClient})
}

func fulfil(ctx context.Context, s devtools.Session, id fetch.RequestID, reply *proxy.Reply) error {
	params := fetch.FulfillRequestParams{RequestID: id, ResponseCode: int64(reply.Status), Body: reply.Body}
	for name := range reply.Header {
		params.ResponseHeaders = append(params.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: reply.Header.Get(name)})
	}
	return devtools.Post(s, fetch.FulfillRequest, params).Err(ctx)
}

// gate is paused, for the proxy. A tunnel counts as a write to another origin, whatever its host.
func (h *holder) gate(ctx context.Context, e proxy.Exchange) (*proxy.Reply, func()) {
	address, err := url.Parse(e.URL)
	if err != nil {
		return &proxy.Reply{Status: http.StatusBadRequest}, nil
	}
	mode := e.Header.Get("Sec-Fetch-Mode")
	r := request{method: e.Method, url: address, header: e.Header, arrived: time.Now(), navigation: mode == "navigate" || mode == "" && e.Header.Get("Upgrade-Insecure-Requests") != ""}
	if !e.Cut {
		r.body = e.Body
	}
	class := classify(h.guard.Guard, r)
	if class == read {
		return nil, nil
	}
	h.held.RLock()
	defer h.held.RUnlock()
	refused, answered := h.guard.decide(ctx, r, class)
	h.guard.mark(r, class, refused)
	if refused != nil {
		return refused.reply(r), nil
	}
	return nil, func() { answered(0) }
}

// mark puts a notice on the page of a save that was blocked, and takes it off for one that was not.
func (g *guard) mark(r request, class class, refused *refusal) {
	switch {
	case class != save || g.ObserveOnly:
	case refused == nil:
		g.screens.notify(r, "")
	case !r.navigation:
		g.screens.notify(r, refused.notice())
	}
}
