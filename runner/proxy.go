package runner

import (
	"fmt"
	"strconv"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/proxy"
)

const anyPort = "127.0.0.1:0"

// openProxy starts the proxy observer: one port for clients that heed a proxy, and one in front of
// each service for those that do not. The services' ports must have been chosen.
func (a *attempt) openProxy() error {
	a.proxy = proxy.New(nil)
	port, err := a.proxy.Listen(anyPort, "")
	a.proxyAddress = "127.0.0.1:" + strconv.Itoa(port)
	for _, s := range a.services {
		if err == nil {
			port, err = a.proxy.Listen(anyPort, "127.0.0.1:"+strconv.Itoa(s.Port))
			a.box.Values["services."+s.Name+".proxy_port"] = strconv.Itoa(port)
		}
	}
	return err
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

func (a *attempt) proxyLog() []event.Log {
	exchanges, _ := a.proxy.Exchanges() // a log shows only the end anyway
	var text []byte
	for _, e := range exchanges {
		text = fmt.Appendf(text, "%s\n", describeRequest(backend.Request{Method: e.Method, URL: e.URL, Status: e.Status, Done: true}))
	}
	return tail("proxy", text)
}
