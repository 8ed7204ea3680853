package guard

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"

	"github.com/assay/assay/runner/internal/proxy"
)

// Header is on the answer to a blocked write, and holds its [Why].
const Header = "X-Assay-Guard"

func (r *refusal) notice() string { return "Not saved: " + r.String() + "." }

func (r *refusal) reply(to request) *proxy.Reply {
	reply := &proxy.Reply{Status: http.StatusConflict, Header: http.Header{Header: {string(r.why)}, "Cache-Control": {"no-store"}}}
	if origin := to.header.Get("Origin"); origin != "" { // so that a page on another of the app's origins can read it
		reply.Header.Set("Access-Control-Allow-Origin", origin)
		reply.Header.Set("Access-Control-Allow-Credentials", "true")
		reply.Header.Set("Access-Control-Expose-Headers", Header)
	}
	if to.navigation {
		reply.Header.Set("Content-Type", "text/html; charset=utf-8")
		reply.Body = fmt.Appendf(nil, "<!doctype html><meta name=\"assay-guard\"><title>Not saved</title><p role=\"alert\">%s</p>\n", html.EscapeString(r.notice()))
		return reply
	}
	reply.Header.Set("Content-Type", "application/json")
	reply.Body, _ = json.Marshal(struct { // strings always can be
		Error  string   `json:"error"`
		Why    Why      `json:"why"`
		Fields []string `json:"fields,omitempty"`
	}{r.notice(), r.why, r.fields})
	return reply
}
