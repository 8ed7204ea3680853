package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp/remote"

	"github.com/assay/assay/runner/backend"
)

// Loopback reads a debugging address, which may be just a port or a host and port. It refuses
// any that is not on this machine's loopback, and looks no name up.
func Loopback(endpoint string) (*url.URL, error) {
	for _, prefix := range []string{"", "http://", "http://127.0.0.1:"} {
		u, err := url.Parse(prefix + endpoint)
		if err != nil || u.Port() == "" || u.Scheme != "http" && u.Scheme != "ws" {
			continue
		}
		if u.Hostname() == "localhost" {
			u.Host = net.JoinHostPort("127.0.0.1", u.Port())
		}
		if ip := net.ParseIP(u.Hostname()); ip == nil || !ip.IsLoopback() {
			return nil, fmt.Errorf("the endpoint %q is not on loopback; assay attaches only to 127.0.0.1, [::1] or localhost", endpoint)
		}
		return u, nil
	}
	return nil, fmt.Errorf("%q is not an endpoint; write one such as http://127.0.0.1:9222", endpoint)
}

// Locate returns the WebSocket address of the browser at an endpoint. Its path names that one
// run of the browser. Of what the endpoint answers only that path is used, so it cannot send
// assay elsewhere.
func Locate(ctx context.Context, endpoint string) (*url.URL, error) {
	u, err := Loopback(endpoint)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrUnreachable, err)
	}
	path, err := browserPath(ctx, u.Host)
	if err != nil {
		return nil, fmt.Errorf("the browser at %s %w: %v; start it with --remote-debugging-port=%s", u.Host, backend.ErrUnreachable, err, u.Port()) //nolint:errorlint // its own deadline is no interrupt
	}
	return &url.URL{Scheme: "ws", Host: u.Host, Path: path}, nil
}

func browserPath(ctx context.Context, host string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/version", nil)
	if err != nil {
		return "", err
	}
	client := http.Client{
		Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version) // it is then empty
	socket, err := url.Parse(version.Socket)
	if err != nil || socket.Path == "" {
		return "", errors.New("what answers there is not a browser's debugging port")
	}
	return socket.Path, nil
}

// Dial connects to what Locate found.
func Dial(ctx context.Context, socket *url.URL, hear func(*Conn, *cdproto.Message)) (*Conn, error) {
	transport, err := remote.DialContext(ctx, socket.String())
	if err != nil {
		return nil, fmt.Errorf("the browser at %s %w: %w", socket.Host, backend.ErrUnreachable, err)
	}
	return New(transport, hear), nil
}
