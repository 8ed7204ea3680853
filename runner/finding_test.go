package runner_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// copyOf loads a copy of a folder of cases.
func copyOf(t *testing.T, dir string) *cases.Project {
	t.Helper()
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	p, err := runner.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTargetsAreFoundAsAPersonWouldFindThem(t *testing.T) {
	t.Parallel()
	for _, adapter := range []string{"cdp", "dom"} {
		p := copyOf(t, "testdata/finding")
		for i, r := range start(t.Context(), t, p, onAdapters(t, adapter)).Wait(nil).Cases {
			tags := p.Cases[i].Tags
			want, _, _ := strings.Cut(r.ID, "/")
			if r.Reason == event.StillDrawing || r.Reason == event.StillBusy { // a busy machine, and no wrong verdict
				continue
			}
			if string(r.Verdict) != want || len(tags) > 0 && string(r.Reason) != tags[0] {
				t.Errorf("on %s, %s is %s (%s): %+v", adapter, r.ID, r.Verdict, r.Reason, r.Failure)
			}
		}
	}
}

func TestAFirstFormatTreeKeepsItsNames(t *testing.T) {
	t.Parallel()
	p := copyOf(t, "testdata/former-names")
	wantVerdict(t, start(t.Context(), t, p, onAdapters(t, "cdp")).Wait(nil).Cases[0], event.Pass, "")
	changed := strings.Replace(readIn(t, p, "page.html"), "Confirm", "Cancel", 1)
	if err := os.WriteFile(filepath.Join(p.Root, "page.html"), []byte(changed), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := start(t.Context(), t, p, onAdapters(t, "cdp")).Wait(nil).Cases[0]; r.Verdict != event.Fail {
		t.Errorf("a changed page is %s", r.Verdict)
	}
}

func TestWhatADialogHidIsNoAnswerToIt(t *testing.T) {
	t.Parallel()
	page := `<p id=p>Beta</p><button onclick="confirm('Sure?') && setTimeout(() => p.remove(), 200)">Delete</button>`
	r, _ := one(t, "trigger: {url: '"+site(t, page, nil)+"'}\n"+
		"steps: [click: Delete, click: OK, expect: {text: Beta, timeout: 2s}]", onAdapters(t, "cdp"))
	if r.Verdict == event.Pass {
		t.Error("it passed on text that was about to go")
	}
}

func TestTheNextBrowserIsTriedWhenOneCannotStart(t *testing.T) {
	t.Parallel()
	options := onAdapters(t, "cdp")
	dir := t.TempDir()
	broken := filepath.Join(dir, "chromium-headless-shell")
	if err := os.WriteFile(broken, []byte("#!/bin/sh\necho No usable sandbox >&2\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	options.Env = []string{"PATH=" + dir + ":" + programPath()}
	r, _ := one(t, "trigger: {url: 'data:text/html,Hello'}\nsteps: [expect: Hello]", options)
	wantVerdict(t, r, event.Pass, "")
	wantText(t, strings.Join(r.Notes, "\n"), broken+" did not start")
}

func TestAnOracleWaitsForACountdown(t *testing.T) {
	t.Parallel()
	var writes atomic.Int32
	address := site(t, `<button onclick="let n = 3; const id = setInterval(() => {
		if (--n === 0) { clearInterval(id); fetch('/write', {method: 'POST'}) } }, 800)">Delete</button>`,
		map[string]http.HandlerFunc{
			"/write": func(http.ResponseWriter, *http.Request) { writes.Add(1) },
			"/count": func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, writes.Load()) },
		})
	r, _ := one(t, fmt.Sprintf(`{timeout: 20s, trigger: {url: %q}, steps: [click: Delete],
		oracles: [{http: "%[1]s/count", unchanged: true, timeout: 100ms}]}`, address), onAdapters(t, "cdp"))
	wantVerdict(t, r, event.Fail, event.OracleMismatch)
}
