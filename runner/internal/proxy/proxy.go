// Package proxy is an HTTP proxy on loopback that records what goes through it, and can hold it.
// It does not look inside a tunnel.
package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	// MaxBody is how much of a request's body is kept.
	MaxBody      = 1 << 20
	maxExchanges = 10_000
	maxKept      = 64 << 20
)

// Exchange is a request, and how it was answered.
type Exchange struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Cut says that there was more of the body.
	Cut bool
	// Status is 0 until it is answered, and stays so if it fails.
	Status int
}

// Reply is an answer given in the server's place.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Gate decides on a request before any of it is sent on. It returns a reply, or nil and a function,
// which may be nil, to call once the server has answered or failed.
type Gate func(ctx context.Context, e Exchange) (reply *Reply, answered func())

// Proxy is safe for concurrent use.
type Proxy struct {
	// Permits, if it is set before Listen, says which servers a request may name.
	Permits func(server *url.URL) bool

	gate      Gate
	transport *http.Transport
	ctx       context.Context
	stop      context.CancelFunc

	mu        sync.Mutex
	servers   []*http.Server
	exchanges []Exchange
	kept      int
	full      bool
}

// New returns a proxy that is not listening yet. With a gate it holds requests, and keeps no record.
func New(gate Gate) *Proxy {
	// A connection that is used again can be found dead, and then a request is sent twice.
	p := &Proxy{gate: gate, transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}
	p.ctx, p.stop = context.WithCancel(context.Background())
	return p
}

// Listen opens an address, and returns its port. With an upstream host and port, every request
// goes there; otherwise each names its own server.
func (p *Proxy) Listen(address, upstream string) (int, error) {
	listener, err := new(net.ListenConfig).Listen(p.ctx, "tcp", address)
	if err != nil {
		return 0, err
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, upstream) }),
		ReadHeaderTimeout: time.Minute, ErrorLog: quiet, BaseContext: func(net.Listener) context.Context { return p.ctx },
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = append(p.servers, server)
	go func() { _ = server.Serve(listener) }() // it ends with Close
	bound, _ := listener.Addr().(*net.TCPAddr)
	return bound.Port, nil
}

var quiet = log.New(io.Discard, "", 0)

// Close ends every connection.
func (p *Proxy) Close() {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.servers {
		_ = server.Close() // only its listener can fail to close
	}
}

// Exchanges returns the record so far.
func (p *Proxy) Exchanges() ([]Exchange, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.full {
		return slices.Clone(p.exchanges), errors.New("there were too many requests for the proxy to keep")
	}
	return slices.Clone(p.exchanges), nil
}

// record returns the way to add the status.
func (p *Proxy) record(e Exchange) func(status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.full = p.full || len(p.exchanges) == maxExchanges || p.kept > maxKept
	if p.full || p.gate != nil {
		return func(int) {}
	}
	i := len(p.exchanges)
	e.Header = http.Header{"Content-Encoding": e.Header.Values("Content-Encoding")} // the rest may hold credentials
	p.exchanges = append(p.exchanges, e)
	p.kept += len(e.Body)
	return func(status int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.exchanges[i].Status = status
	}
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request, upstream string) {
	switch {
	case r.Method == http.MethodConnect:
		r.URL.Scheme = "https"
	case upstream != "":
		r.URL.Scheme = "http"
		r.URL.Host = upstream
	case !r.URL.IsAbs():
		http.Error(w, "this is assay's proxy, and not a server", http.StatusBadRequest)
		return
	}
	e := Exchange{Method: r.Method, URL: r.URL.String(), Header: r.Header}
	var err error
	if e.Body, err = io.ReadAll(io.LimitReader(r.Body, MaxBody+1)); err != nil {
		panic(http.ErrAbortHandler)
	}
	e.Cut = len(e.Body) > MaxBody
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(e.Body), r.Body))
	if p.gate != nil {
		reply, answered := p.gate(r.Context(), e)
		if reply != nil {
			maps.Copy(w.Header(), reply.Header)
			w.WriteHeader(reply.Status)
			_, _ = w.Write(reply.Body) // the client may have gone
			return
		}
		if answered != nil {
			defer answered()
		}
	}
	setStatus := p.record(e)
	if p.Permits != nil && upstream == "" && !p.Permits(r.URL) {
		panic(http.ErrAbortHandler)
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r, cmp.Or(upstream, r.Host), setStatus)
		return
	}
	(&httputil.ReverseProxy{
		Rewrite:   func(out *httputil.ProxyRequest) { out.Out.URL.RawQuery = out.In.URL.RawQuery },
		Transport: p.transport, FlushInterval: -1, ErrorLog: quiet,
		ModifyResponse: func(response *http.Response) error {
			setStatus(response.StatusCode)
			return nil
		},
		// The client sees the failure that it would have seen without us.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}).ServeHTTP(w, r)
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, host string, setStatus func(int)) {
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = server.Close() }()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	defer context.AfterFunc(p.ctx, func() { _ = server.Close() })()
	setStatus(http.StatusOK)
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // a copy below finds out
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
