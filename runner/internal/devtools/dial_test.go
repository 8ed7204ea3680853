package devtools

import "testing"

func TestOnlyLoopbackIsAnEndpoint(t *testing.T) {
	for endpoint, want := range map[string]string{
		"9222": "127.0.0.1:9222", "localhost:9222": "127.0.0.1:9222", "http://[::1]:9222/": "[::1]:9222", "ws://127.0.0.1:9222/devtools/browser/x": "127.0.0.1:9222",
		"http://192.0.2.1:9222": "", "0.0.0.0:9222": "", "localhost.invalid:9222": "", "http://127.0.0.1:1@host.invalid:9222": "", "80@host.invalid:9222": "", "localhost": "", "": "",
	} {
		got := ""
		if u, err := Loopback(endpoint); err == nil {
			got = u.Host
		}
		if got != want {
			t.Errorf("%q is %q, want %q", endpoint, got, want)
		}
	}
}
