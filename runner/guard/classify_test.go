package guard

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
)

func TestClassify(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guard.yaml")
	text := "origin: http://App.test:80/\nnot_saves: [POST /login, 'https://*.stats.test/*']\nscreen: {customer: {css: a}, name: {css: b}}"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := cases.LoadGuard(path, "../../testdata/records/task.json")
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]class{
		"GET /notes": read, "OPTIONS /notes": read, "GET http://other.test/": read,
		"POST /login?next=1": notSave, "POST https://eu.stats.test/hit": notSave,
		"POST /notes": save, "PUT /login": save, "PATCH /a": save, "DELETE /a": save, "PURGE /a": save, "POST /login/more": save,
		"POST http://other.test/login": foreignWrite, "POST http://app.test:81/notes": foreignWrite, "POST https://other.test/.stats.test/": foreignWrite,

		`POST /graphql {"query": "{ notes(text: \"mutation\") { id } }"}`:                 read,
		`POST /api/graphql [{"query": "query A { a }"}, {"query": "# mutation\n{ b }"}]`:  read,
		`POST /graphql {"query": "query A { a } mutation B { b }", "operationName": "A"}`: read,
		`GET /graphql?query=%7Ba%7D`: read,
		`POST /graphql {"query": "query A { a } mutation B { b }", "operationName": "B"}`:                 save,
		`POST /graphql?operationName=B {"query": "query A { a } mutation B { b }", "operationName": "A"}`: save,
		`POST /graphql {"query": "fragment F on N { id } mutation { add { ...F } }"}`:                     save,
		`POST /graphql [{"query": "{ a }"}, {"query": "mutation { b }"}]`:                                 save,
		`POST /graphql {"extensions": {"persistedQuery": {"sha256Hash": "ab"}}}`:                          save,
		`POST /graphql {"query": "{ a"}`:                                                                  save,
		`POST /graphql`:                                                                                   save,
		`GET /graphql?query=mutation%7Ba%7D`:                                                              save,
		`GET /graphql?extensions=%7B%22persistedQuery%22:1%7D`:                                            save,
		`POST /notes {"query": "{ a }", "title": "x"}`:                                                    save,
	} {
		words := append(strings.SplitN(line, " ", 3), "")
		address, _ := (&url.URL{Scheme: "http", Host: "app.test"}).Parse(words[1])
		if got := classify(config, request{method: words[0], url: address, header: http.Header{}, body: []byte(words[2])}); got != want {
			t.Errorf("%s is class %d, want %d", line, got, want)
		}
	}
}
