package callhold

import (
	"strings"
	"testing"
)

func TestNamesAreTheSameInTheNextAttempt(t *testing.T) {
	n := newNamer(Plan{
		Work: "/tmp/a/work1", Particulars: []string{"/tmp/a/home1", "/tmp/a"}, Redact: strings.TrimSpace,
	})
	for text, want := range map[string]string{
		"/tmp/a/work1/.git/index.lock":     ".git/index.lock",
		"/tmp/a/home1/.cache":              "*/.cache",
		".git/objects/tmp_obj_QxZwYa":      ".git/objects/tmp_obj_*",
		"/tmp/tmp.Zk3hQwLpXr":              "/tmp/tmp.*",
		"curl localhost:40123 --pid 81234": "curl localhost:* --pid *",
		"templates/page2.html":             "templates/page2.html",
	} {
		if got := n.steady(text); got != want {
			t.Errorf("%s is named %s, want %s", text, got, want)
		}
	}
}
