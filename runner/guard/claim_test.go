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

func TestARequestIsComparedWithTheTask(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guard.yaml")
	text := "{origin: 'http://app.test', screen: {customer: {url: '/clients/(\\d+)'}, name: {css: b}}}"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	// The task is for customer 7, Acme, with a text and the priority High.
	config, err := cases.LoadGuard(path, "../../testdata/records/task.json")
	if err != nil {
		t.Fatal(err)
	}
	seen := []action{
		{shown: &shown{values: [][]string{{"8"}, {"Globex"}}, href: "http://app.test/#/clients/8"}},
		{shown: &shown{values: [][]string{{"7"}, {"Acme"}}, href: "http://app.test/#/clients/7"}},
	}
	const confirms, silent = "confirms", ""
	for line, want := range map[string]string{
		`/api/customers/7/notes text=Call+back+on+Monday&priority=high`:           confirms,
		`/api/clients/7/notes {"id": 55, "name": "A note"}`:                       confirms,
		`/clients/7 {"id": 7, "parent": {"customer": 8}}`:                         confirms,
		`/notes {"name": "Follow-up", "text": "<p>Call back on Monday</p>"}`:      silent,
		`/notes note[customer_id]=8`:                                              "customer",
		`/notes {"customer": {"id": 8}}`:                                          "customer",
		`/notes {"customer_ids": [7, 8]}`:                                         "customer",
		`/notes {"data": {"relationships": {"customer": {"data": {"id": "8"}}}}}`: "customer",
		`/graphql {"query": "mutation { add(input: {customerId: 8}) { id } }"}`:   "customer",
		`/notes {"customerId": 7}`:                                                confirms,
		`/api/clients/7 {"priority": 3}`:                                          confirms,
		`/api/v2/notes/55 {}`:                                                     silent,
		`/api/customers/search {}`:                                                silent,
		`/api/clients/8 {}`:                                                       "customer",
		`/api/customers/8.json {}`:                                                "customer",
		`/api/customers/77/notes {}`:                                              "customer",
		`/api/customers {"id": 8}`:                                                "customer",
		`/api/customers/7 {"id": 8}`:                                              "customer",
		`/notes?customer_id=8 text=Call+back+on+Monday`:                           "customer",
		`/graphql {"variables": {"input": {"clientId": "8"}}}`:                    "customer",
		`/save {"name": "Globex"}`:                                                "name",
		`/notes note[text]=Call+back`:                                             "text",
		`/api/customers/7 {"data": {"attributes": {"priority": "Low"}}}`:          "priority",
	} {
		target, body, _ := strings.Cut(line, " ")
		address, _ := (&url.URL{Scheme: "http", Host: "app.test"}).Parse(target)
		c := claimOf(config, request{method: "POST", url: address, header: http.Header{}, body: []byte(body)}, seen)
		got := strings.Join(append(c.otherRecord, c.otherValues...), " ")
		if got == "" && c.confirms {
			got = confirms
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}
