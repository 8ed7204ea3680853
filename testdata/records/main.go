// Records is a sample app on SQLite, with faults that can be switched on. Its page says "Saved"
// under most of them.
//
//	records PORT DATABASE
//
// GET /reset?fault=NAME puts the data back and switches to a fault. FAULT names the first.
package main

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"sync/atomic"

	_ "modernc.org/sqlite"
)

//go:embed page.html
var page []byte

const seed = `
DROP TABLE IF EXISTS customers; DROP TABLE IF EXISTS notes; DROP TABLE IF EXISTS invoices;
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE notes (id INTEGER PRIMARY KEY, customer INTEGER, text TEXT, priority TEXT);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer INTEGER, amount INTEGER);
INSERT INTO customers VALUES (7, 'Acme'), (8, 'Globex');
INSERT INTO notes VALUES (1, 7, 'Prefers email', 'Low'), (2, 8, 'Pays late', 'High');`

type app struct {
	db    *sql.DB
	fault atomic.Value
}

type note struct {
	ID       int    `json:"id"`
	Text     string `json:"text"`
	Priority string `json:"priority"`
}

func (a *app) exec(query string, args ...any) {
	if _, err := a.db.ExecContext(context.Background(), query, args...); err != nil {
		log.Fatal(err)
	}
}

func (a *app) reset(fault string) {
	a.fault.Store(fault)
	a.exec(seed)
}

func (a *app) customer(w http.ResponseWriter, r *http.Request) {
	shown := struct {
		Name  string `json:"name"`
		Notes []note `json:"notes"`
	}{}
	if a.db.QueryRowContext(r.Context(), "SELECT name FROM customers WHERE id = ?", r.PathValue("id")).Scan(&shown.Name) != nil {
		http.NotFound(w, r)
		return
	}
	rows, err := a.db.QueryContext(r.Context(), "SELECT id, text, priority FROM notes WHERE customer = ?", r.PathValue("id"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = rows.Close() }()
	for n := (note{}); rows.Next() && rows.Scan(&n.ID, &n.Text, &n.Priority) == nil; {
		shown.Notes = append(shown.Notes, n)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(shown)
}

func (a *app) addNote(w http.ResponseWriter, r *http.Request) {
	id, text, priority := r.PathValue("id"), r.FormValue("text"), r.FormValue("priority")
	store := func() { a.exec("INSERT INTO notes (customer, text, priority) VALUES (?, ?, ?)", id, text, priority) }
	switch a.fault.Load() {
	case "nothing-stored":
	case "field-dropped":
		priority = ""
		store()
	case "stored-twice":
		store()
		store()
	case "wrong-record":
		id = "8"
		store()
	case "others-destroyed":
		a.exec("DELETE FROM notes WHERE customer != ?", id)
		store()
	case "stray-row":
		store()
		a.exec("INSERT INTO invoices (customer, amount) VALUES (?, 100)", id)
	case "refused":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case "expired-login":
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	case "reply-times-out":
		store()
		<-r.Context().Done()
	default:
		store()
	}
}

func main() {
	db, err := sql.Open("sqlite", "file:"+os.Args[2]+"?_pragma=busy_timeout(10000)&_pragma=synchronous(off)")
	if err != nil {
		log.Fatal(err)
	}
	a := &app{db: db}
	a.reset(os.Getenv("FAULT"))
	http.HandleFunc("GET /reset", func(_ http.ResponseWriter, r *http.Request) { a.reset(r.FormValue("fault")) })
	http.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "Sign in") })
	http.HandleFunc("GET /customers/{id}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	http.HandleFunc("GET /api/customers/{id}", a.customer)
	http.HandleFunc("POST /api/customers/{id}/notes", a.addNote)
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, nil))
}
