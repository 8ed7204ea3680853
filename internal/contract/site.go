package contract

import (
	"context"
	"fmt"
	"html"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"time"
)

// serve starts the site that the suite's pages come from.
func serve(ctx context.Context) (address string, stop func(), err error) {
	pages, err := fs.Sub(suite, "suite/site")
	if err != nil {
		return "", nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(pages))
	mux.HandleFunc("POST /notes", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusCreated) })
	mux.HandleFunc("POST /greet", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/greeting?name="+url.QueryEscape(r.PostFormValue("name")), http.StatusSeeOther)
	})
	mux.HandleFunc("GET /greeting", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "<!doctype html><title>Greeting</title><h1>Hello, %s</h1>", html.EscapeString(r.FormValue("name")))
	})
	// A server that is slow, and one that never answers, are what some clauses are about.
	mux.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(500 * time.Millisecond) })
	mux.HandleFunc("/slow-body", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1")
		_ = http.NewResponseController(w).Flush() // the client may have gone
		time.Sleep(500 * time.Millisecond)
		_, _ = w.Write([]byte("."))
	})
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}
