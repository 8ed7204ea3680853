package guard

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/surface"
)

// request is one that the browser is about to send.
type request struct {
	method string
	url    *url.URL
	header http.Header
	// body is nil if there is none, or if it is not all there.
	body []byte
	// navigation says that its answer will be shown as a page.
	navigation bool
	// frame is the one that made it, if that is known.
	frame   string
	arrived time.Time
}

// place is the request's address without its query, which may hold values.
func (r request) place() string { return origin.Of(r.url) + r.url.EscapedPath() }

type class uint8

const (
	read class = iota
	save
	foreignWrite
	// notSave is a write that not_saves lets by.
	notSave
)

var overrides = []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}

func isSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// meantMethod is the request's method, or one that a header puts in its place.
func (r request) meantMethod() string {
	method := r.method
	for _, name := range overrides {
		if claimed := strings.ToUpper(r.header.Get(name)); claimed != "" && !isSafe(claimed) {
			method = claimed
		}
	}
	return method
}

// matches reports whether the request is one that a pattern names. A path is one of the app's.
func (r request) matches(config *cases.Guard, pattern cases.Request) bool {
	address := pattern.URL.String()
	sent := backend.Request{Method: r.meantMethod(), URL: origin.Of(r.url) + r.url.RequestURI()}
	// A star in the host stays in the host.
	if scheme, rest, full := strings.Cut(address, "://"); full {
		host, _, _ := strings.Cut(rest, "/")
		return surface.RequestMatches(pattern, address, sent) && surface.RequestMatches(pattern, scheme+"://"+host,
			backend.Request{Method: sent.Method, URL: origin.Of(r.url)})
	}
	return slices.Contains(config.Origins, origin.Of(r.url)) && surface.RequestMatches(pattern, address, sent)
}

func classify(config *cases.Guard, r request) class {
	method := r.meantMethod()
	ours := slices.Contains(config.Origins, origin.Of(r.url))
	matches := func(pattern cases.Request) bool { return r.matches(config, pattern) }
	writes := !isSafe(method)
	if ours && method != http.MethodOptions && slices.ContainsFunc(config.GraphQL, func(path string) bool { return matches(cases.Request{URL: cases.Literal(path)}) }) {
		writes = writes && method != http.MethodPost || !onlyQueries(r)
	}
	switch {
	case !writes:
		return read
	case slices.ContainsFunc(config.NotSaves, matches):
		return notSave
	case ours:
		return save
	}
	return foreignWrite
}

// onlyQueries reports whether all that a GraphQL request could run can be read, and is no mutation.
func onlyQueries(r request) bool {
	inURL, err := url.ParseQuery(r.url.RawQuery)
	persisted := strings.Contains(inURL.Get("extensions"), "persisted") || inURL.Has("documentId") || inURL.Has("doc_id") || inURL.Has("id")
	if err != nil || persisted && !inURL.Has("query") || slices.ContainsFunc(inURL["query"], func(text string) bool { return !isQuery(text, inURL.Get("operationName")) }) {
		return false
	}
	if isSafe(r.method) {
		return true
	}
	if strings.HasPrefix(r.header.Get("Content-Type"), "application/graphql") && isQuery(string(r.body), inURL.Get("operationName")) {
		return true
	}
	body := bytes.TrimSpace(r.body)
	if !bytes.HasPrefix(body, []byte("[")) {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	var batch []map[string]json.RawMessage
	return json.Unmarshal(body, &batch) == nil && len(batch) > 0 && !slices.ContainsFunc(batch, func(one map[string]json.RawMessage) bool {
		var text, name string
		if !inURL.Has("operationName") { // where both name one, it is not known which the server heeds
			_ = json.Unmarshal(one["operationName"], &name) // without a name, every operation counts
		}
		return json.Unmarshal(one["query"], &text) != nil || !isQuery(text, name)
	})
}

const mostTokens = 100_000

func isQuery(text, operation string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, mostTokens)
	if err != nil {
		return false
	}
	chosen := slices.DeleteFunc(document.Operations, func(o *ast.OperationDefinition) bool { return operation != "" && o.Name != operation })
	return len(chosen) > 0 && !slices.ContainsFunc(chosen, func(o *ast.OperationDefinition) bool { return o.Operation == ast.Mutation })
}
