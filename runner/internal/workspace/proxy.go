package workspace

import (
	"strconv"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/proxy"
)

const loopback = "127.0.0.1:"

// openProxy starts the proxy observer: one port for clients that heed a proxy, and one in front of
// each service for those that do not. The services' ports must have been chosen.
func (w *Workspace) openProxy() error {
	w.proxy = proxy.New(nil)
	if w.c.Trigger.Confined {
		w.proxy.Permits = w.isService
	}
	port, err := w.proxy.Listen(loopback+"0", "")
	if err != nil {
		return err
	}
	w.ProxyAddress = loopback + strconv.Itoa(port)
	for _, s := range w.services {
		port, err := w.proxy.Listen(loopback+"0", loopback+strconv.Itoa(s.Port))
		if err != nil {
			return err
		}
		w.proxyPorts = append(w.proxyPorts, port)
		w.Box.Values["services."+s.Name+".proxy_port"] = strconv.Itoa(port)
	}
	return nil
}

// proxyVariables point programs at a proxy, or with no address at none.
func proxyVariables(address string) (all []cases.Variable) {
	if address != "" {
		address = "http://" + address
	}
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		all = append(all, cases.Variable{Name: name, Value: cases.Literal(address)})
	}
	return all
}

func (w *Workspace) proxyLog() []event.Log {
	exchanges, _ := w.proxy.Exchanges() // a log shows only the end anyway
	var requests []backend.Request
	for _, e := range exchanges {
		requests = append(requests, backend.Request{Method: e.Method, URL: e.URL, Status: e.Status, Done: true})
	}
	return evidence.RequestLog("proxy", requests)
}
