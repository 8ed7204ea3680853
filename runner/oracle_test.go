package runner_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// oracleTest is a statement, an oracle's keys, and the reason that must come of them.
type oracleTest struct {
	does, oracle string
	reason       event.Reason
}

const hostile = `x'); DROP TABLE notes; --`

var sqlTests = []oracleTest{
	{"INSERT INTO notes VALUES (2, 'x''); DROP TABLE notes; --', true)", `query: "SELECT id, done FROM notes WHERE title = ${{ params.hostile }}"}, added: {id: 2, done: true}`, ""},
	{"UPDATE notes SET done = true", `query: "SELECT count(*) FROM notes WHERE id = ${{ params.id }} AND done"}, equals: 1`, ""},
	{"UPDATE notes SET done = true", `}, table: notes, count: 1, changed: {where: {id: 1}, to: {done: true}}`, ""},
	{"INSERT INTO notes VALUES (2, NULL, false); INSERT INTO audit VALUES ('x')", `}, table: notes, ignore: audit, added: {title: null}`, ""},
	{"INSERT INTO notes VALUES (2, 'b', false); INSERT INTO audit VALUES ('x')", `}, table: notes, added: {title: b}`, event.OracleMismatch},
	{"INSERT INTO audit VALUES ('x'), ('x')", `}, added: {_table: audit, what: x}`, event.OracleMismatch},
	{"CREATE TABLE fresh (n integer); INSERT INTO fresh VALUES (1)", `query: "SELECT n FROM fresh"}, added: {n: 1}`, ""},
	{"SELECT 1", `}, table: misspelt, count: 0`, event.OracleUnreadable},
	{"SELECT 1", `query: "DELETE FROM notes RETURNING id"}, count: 0`, event.OracleUnreadable},
	{"SELECT 1", `query: "COMMIT; DELETE FROM notes"}, count: 0`, event.OracleUnreadable},
}

const schema = `DROP TABLE IF EXISTS notes; DROP TABLE IF EXISTS audit; DROP TABLE IF EXISTS fresh;
CREATE TABLE notes (id integer PRIMARY KEY, title text, done boolean); CREATE TABLE audit (what text); INSERT INTO notes VALUES (1, 'a', false)`

// testSQL runs each statement as a case's step, by way of execute, which is a command that takes it.
func testSQL(t *testing.T, source, execute string) {
	t.Helper()
	for _, test := range sqlTests {
		result, _ := one(t, fmt.Sprintf(`
timeout: 300ms
params: {hostile: %q, id: 1}
setup: [[%s, %q]]
steps: [{run: [%[2]s, %[4]q], timeout: 30s}]
oracles:
  - {sql: {%s, %s}
  - {sql: {%[5]s}, table: notes, has: {id: 1}}`, hostile, execute, schema, test.does, source, test.oracle), runner.Options{})
		if result.Reason != test.reason || len(result.Oracles) != 2 || result.Oracles[1].Verdict != event.Pass {
			t.Errorf("%s\n%s is %s (%s), want %q\n%+v\n%+v", test.does, test.oracle, result.Verdict, result.Reason, test.reason, result.Failure, result.Oracles)
		}
	}
}

func TestSQLite(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		lacking(t, err.Error())
	}
	testSQL(t, "sqlite: app.db", `python3, -c, "import sqlite3, sys; sqlite3.connect('app.db').executescript(sys.argv[1])"`)
	for _, test := range []oracleTest{
		{"insert into t values ('2031-02-01T10:00:00Z')", `}, table: t, added: {at: "2031-02-01T10:00:00Z"}`, ""},
		{"update t set at = '2031-01-01 10:00:00+09:00'", "}, unchanged: true", event.OracleMismatch},
		{"drop table empty", "}, unchanged: true", event.OracleMismatch},
		{"", `, query: "select at from t group by at having count(*) >= ${{ params.n }};"}, count: 0`, event.OracleMismatch},
		{"", `, query: "select * from t; select * from empty"}, count: 0`, event.OracleUnreadable},
		{"", `, query: 'select * from t where "ta" is null'}, count: 0`, event.OracleUnreadable},
	} {
		result, _ := one(t, fmt.Sprintf(`{timeout: 2s, params: {n: 1}, oracles: [{timeout: 100ms, sql: {sqlite: db%s}],
  setup: [[%[3]s, "create table empty(a); create table t(at datetime); insert into t values ('2031-01-01 10:00:00+00:00')"]], steps: [run: [%[3]s, %[2]q]]}`,
			test.oracle, test.does+";", `python3, -c, "import sqlite3, sys; sqlite3.connect('db').executescript(sys.argv[1])"`), runner.Options{})
		if result.Reason != test.reason {
			t.Errorf("%s %s is %s (%s), want %q\n%+v", test.does, test.oracle, result.Verdict, result.Reason, test.reason, result.Failure)
		}
	}
}

func TestTheShadowsOfAVirtualTableAreNoOtherChange(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		lacking(t, err.Error())
	}
	const execute = `python3, -c, "import sqlite3, sys; sqlite3.connect('db').executescript(sys.argv[1])"`
	const tables = `create table notes(text); create table five_own(a); create virtual table five using fts5(text);
		create virtual table four using fts4(text); create virtual table idx using fts5(text, content = 'notes');
		create virtual table bare using fts5(text, content = ''); create virtual table old using fts4(a, content="");
		create table own_content(text); create virtual table own using fts5(text, content = own_content);
		create virtual table noted using fts5(text /* content = 'notes' */);
		create virtual table box using rtree(id, a, b)`
	for _, test := range []oracleTest{
		{"insert into five values ('a')", "table: five, added: {text: a}", ""},
		{"insert into four values ('a')", "table: four_content, added: {c0text: a}", ""},
		{"insert into notes values ('a'); insert into idx(rowid, text) values (1, 'a')",
			"table: notes, added: {text: a}", ""},
		{"insert into four values ('a')", "unchanged: true", event.OracleMismatch},
		{"insert into box values (1, 2, 3)", "table: box, added: {id: 1}", ""},
		{"insert into bare values ('a')", "unchanged: true", event.OracleMismatch},
		{"insert into old(docid, a) values (1, 'a')", "unchanged: true", event.OracleMismatch},
		{"insert into own_content values ('a')", "unchanged: true", event.OracleMismatch},
		{"insert into noted values ('a')", "unchanged: true", event.OracleMismatch},
		{"drop table idx", "unchanged: true", event.OracleMismatch},
		{"insert into bare values ('a')", "table: bare, count: 0", event.OracleUnreadable},
		{"insert into five_own values ('a')", "unchanged: true", event.OracleMismatch},
	} {
		const content = `{setup: [[%s, %q]], steps: [run: [%[1]s, %[3]q]],
			oracles: [{timeout: 100ms, sql: {sqlite: db}, %s}]}`
		result, _ := one(t, fmt.Sprintf(content, execute, tables, test.does, test.oracle), runner.Options{})
		if result.Reason != test.reason {
			t.Errorf("%s: %s is %s (%s): %+v", test.does, test.oracle, result.Verdict, result.Reason, result.Failure)
		}
	}
}

func TestPostgreSQL(t *testing.T) {
	bins, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if len(bins) == 0 {
		lacking(t, "PostgreSQL is not installed where Debian puts it")
	}
	dir, err := os.MkdirTemp("", "assay-test") //nolint:usetesting // another user may have to get in
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	server := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(bins[0], program), args...) //nolint:noctx // it also runs in cleanup
		if cmd.Dir = dir; os.Geteuid() == 0 {                         // which it refuses to run as
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			_ = os.Chown(dir, nobody, nobody) // the command says if that went wrong
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	server("initdb", "-D", "data", "-U", "test", "-A", "trust", "--no-sync")
	server("pg_ctl", "-D", "data", "-l", "log", "-o", "-c listen_addresses= -c fsync=off -k "+dir, "-w", "start")
	t.Cleanup(func() { server("pg_ctl", "-D", "data", "-m", "immediate", "stop") })
	address := fmt.Sprintf("%q", "postgres://test@/postgres?host="+dir)
	testSQL(t, "postgres: "+address, filepath.Join(bins[0], "psql")+", "+address+", -c")

	psql := filepath.Join(bins[0], "psql") + ", " + address + ", -c"
	server("psql", "-h", dir, "-U", "test", "postgres", "-c", `DROP TABLE notes, audit;
		CREATE TABLE events (id integer, owner text) PARTITION BY LIST (owner);
		CREATE TABLE mine PARTITION OF events FOR VALUES IN ('tenant'); CREATE TABLE others PARTITION OF events DEFAULT;
		CREATE ROLE tenant LOGIN; GRANT SELECT ON events TO tenant;
		ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON events USING (owner = current_user)`)
	tenant := strings.Replace(address, "test@", "tenant@", 1) + ", query: SELECT * FROM events"
	for _, test := range []oracleTest{
		{"INSERT INTO events VALUES (1, 'tenant')", address + "}, table: events, count: 1, added: {id: 1}", ""},
		{"INSERT INTO events VALUES (2, 'other')", tenant + "}, unchanged: true", event.OracleUnreadable},
		{"SELECT 1", tenant + "}, has: {id: 1}", ""},
	} {
		const content = "{timeout: 300ms, steps: [{run: [%s, %q], timeout: 30s}], oracles: [{sql: {postgres: %s}]}"
		result, _ := one(t, fmt.Sprintf(content, psql, test.does, test.oracle), runner.Options{})
		if result.Reason != test.reason {
			t.Errorf("%s is %s (%s): %+v", test.oracle, result.Verdict, result.Reason, result.Failure)
		}
	}
}

func TestHTTPOracle(t *testing.T) {
	address := site(t, "sign in", map[string]http.HandlerFunc{
		"/echo": func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `{"q": %q, "keys": %d, "token": %q}`, r.FormValue("q"), len(r.URL.Query()), r.Header.Get("Authorization"))
		},
		"/gone":    http.NotFound,
		"/private": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"/broken":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	})
	for _, test := range []oracleTest{
		{"/echo?q=${{ params.q }}", `, headers: {Authorization: x}}, has: {q: "${{ params.q }}", keys: 1, token: x}`, ""},
		{"/gone", "}, contains: milk", event.OracleMismatch},
		{"/gone", ", status: 404}", ""},
		{"/echo", ", status: 404}", event.OracleMismatch},
		{"/gone", "}, absent: milk", event.OracleUnreadable},
		{"/private", "}, absent: milk", event.OracleUnreadable},
		{"/broken", "}, contains: milk", event.OracleUnreadable},
	} {
		result, _ := one(t, fmt.Sprintf("timeout: 100ms\nparams: {q: 'a&b=#c /+'}\noracles: [{http: {url: %q%s}]", address+test.does, test.oracle), runner.Options{})
		if result.Reason != test.reason {
			t.Errorf("%s %s is %s (%s), want %q\n%+v", test.does, test.oracle, result.Verdict, result.Reason, test.reason, result.Failure)
		}
	}
}

func TestTheProxySeesAProgramsRequestsAndAPages(t *testing.T) {
	options := onAdapters(t, "pty", "cdp", "bidi")
	address := site(t, `<button onclick="fetch('/notes', {method: 'POST', body: 'milk'})">Save</button>`, nil)
	p := project(t, files{"c.assay.yaml": `
id: compressed
requires: {programs: [curl]}
trigger: {run: 'echo milk | gzip | curl -s -H "Content-Encoding: gzip" --data-binary @- ` + address + `/notes; read _'}
oracles: [{request: POST /notes, contains: milk, regex: "^milk"}]
---
id: by-variable
requires: {programs: [curl]}
trigger: {run: 'curl -s -d "{\"note\": \"milk\"}" ` + address + `/notes; read _'}
oracles:
  - {request: POST /notes, count: 1, json: $.note, equals: milk}
  - {request: DELETE /*, count: 0}
---
id: by-port
requires: {programs: [curl, python3]}
services: {api: 'python3 -u -m http.server --bind 127.0.0.1 $PORT'}
steps: [run: 'curl --noproxy "*" -s http://127.0.0.1:${{ services.api.proxy_port }}/nothing']
oracles: [{request: {url: /nothing, status: 404}}, {service: api, contains: GET /nothing}]
---
id: page
trigger: {url: "` + address + `"}
steps: [click: Save]
oracles: [{request: POST /notes, equals: milk}]`})
	for _, result := range start(t.Context(), t, p, options).Wait(nil).Cases {
		if result.Reason == event.RequiresUnmet {
			lacking(t, result.Failure.Observed)
		}
		if wantVerdict(t, result, event.Pass, ""); !slices.Contains(result.Observers, "proxy") || result.Strength != event.ByValue {
			t.Errorf("%s: %v, %s", result.ID, result.Observers, result.Strength)
		}
	}
}
