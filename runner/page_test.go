package runner_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func TestTheWebExampleOnEveryBrowserAdapter(t *testing.T) {
	t.Parallel()
	options, dir := onAdapters(t, "dom", "cdp", "bidi", "attach", "desktop"), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/examples/web")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []event.Verdict{event.Pass, event.Fail} {
		p, err := runner.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		result := start(t.Context(), t, p, options).Wait(nil).Cases[0]
		if result.Reason == event.RequiresUnmet {
			lacking(t, result.Failure.Observed)
		}
		if len(result.Legs) != 5 || result.Disagree || result.Verdict != want {
			t.Fatalf("%s on %d adapters, want %s\n%+v", result.Verdict, len(result.Legs), want, result.Failure)
		}
		for _, leg := range result.Legs {
			if leg.Verdict != want || (leg.Session == event.Existing) != (leg.Adapter == "attach") {
				t.Errorf("%s on %s, with a %s session\n%+v", leg.Verdict, leg.Adapter, leg.Session, leg.Failure)
			}
			if want == event.Fail && (leg.Failure.Step != 6 || (leg.Failure.Page.Picture == "") != (leg.Adapter == "dom")) {
				t.Errorf("on %s: %+v", leg.Adapter, leg.Failure)
			}
		}
		// The page will still say "Saved", and lose the note.
		broken := strings.Replace(readIn(t, p, "notes.js"), ".append(item)", "", 1)
		if err := os.WriteFile(filepath.Join(dir, "notes.js"), []byte(broken), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAMissingAdapterBlocksAndSaysWhatToInstall(t *testing.T) {
	for adapter, install := range map[string]string{"cdp": "apt install chromium", "bidi": "apt install firefox", "dom": "npm install"} {
		result, _ := one(t, "trigger: {url: about:blank}\nsteps: [expect: x]", runner.Options{Adapters: []string{adapter}, Env: []string{"PATH=" + t.TempDir()}})
		wantVerdict(t, result, event.Blocked, event.AdapterMissing)
		wantText(t, result.Failure.Observed, install)
	}
}

func TestDOMGivesNoPassOnAPageThatItCannotRun(t *testing.T) {
	options := onAdapters(t, "dom")
	for name, script := range map[string]string{
		"module":  `<script type="module">document.body.textContent = "Crashed"</script>`,
		"api":     `<script>new IntersectionObserver(() => {})</script>`,
		"promise": `<script>Promise.resolve().then(() => matchMedia("print"))</script>`,
		"dialog":  `<script>alert("Stop")</script>`,
		"media":   `<style>@media (min-width: 800px) { h1 { display: none } }</style>`,
		"layer":   `<style>@layer base { h1 { display: none } }</style>`,
		"nesting": `<style>body { & h1 { display: none } }</style>`,
		"missing": `<script src="missing.js"></script>`,
	} {
		p := project(t, files{"index.html": "<h1>Welcome</h1>" + script, name + ".assay.yaml": "trigger: {url: index.html}\nsteps: [expect: Welcome]"})
		wantVerdict(t, start(t.Context(), t, p, options).Wait(nil).Cases[0], event.Unobserved, event.ViewPartial)
	}
}

func TestEscalationReportsBothAndHidesNoFail(t *testing.T) {
	options := onAdapters(t, "dom", "cdp")
	options.Adapters = nil
	const head = "needs: [structure]\nescalate: true\nsteps: [expect: {text: Ready, timeout: 1s}]\n"
	p := project(t, files{
		"module.html": `<script type="module">document.body.append("Ready")</script><body>`, "a.assay.yaml": head + "trigger: {url: module.html}",
		"width.html": `<body><script>document.body.append(document.body.offsetWidth ? "Ready" : "Narrow")</script>`, "b.assay.yaml": head + "trigger: {url: width.html}",
		"plain.html": "Ready", "c.assay.yaml": head + "trigger: {url: plain.html}",
	})
	var got []string
	for _, r := range start(t.Context(), t, p, options).Wait(nil).Cases {
		line := fmt.Sprint(r.Verdict, " on ", r.Adapter)
		for _, leg := range r.Legs {
			line += fmt.Sprint(", ", leg.Plane, " ", leg.Verdict) //nolint:modernize // a few short pieces
		}
		got = append(got, line)
	}
	const want = "pass on cdp, D0 unobserved, D1 pass; unobserved on dom, D0 fail, D1 pass; pass on dom"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAClickWhoseBrowserDiesIsNeverRepeated(t *testing.T) {
	options, dir := onAdapters(t, "cdp"), t.TempDir()
	browser, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		lacking(t, err.Error())
	}
	wrapper := fmt.Sprintf("#!/bin/sh\necho $$ >%s/pid\nexec %s \"$@\"\n", dir, browser)
	if err := os.WriteFile(dir+"/browser", []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	var payments atomic.Int64
	address := site(t, `<button onclick="const r = new XMLHttpRequest(); r.open('POST', '/pay', false); r.send()">Pay</button>`, map[string]http.HandlerFunc{
		"/pay": func(_ http.ResponseWriter, r *http.Request) {
			payments.Add(1)
			text, _ := os.ReadFile(dir + "/pid")
			if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				_ = syscall.Kill(-pid, syscall.SIGKILL)
			}
			<-r.Context().Done()
		},
	})
	options.Env, options.Retries, options.Repeat, options.Workers = append(options.Env, "ASSAY_CHROMIUM="+dir+"/browser"), 3, 2, 1
	p := project(t, files{
		"a.assay.yaml": "trigger: {url: " + address + "}\nsteps: [click: Pay, expect: Paid]",
		"b.assay.yaml": "trigger: {url: " + address + "}\nsteps: [expect: Pay]",
	})
	results := start(t.Context(), t, p, options).Wait(nil).Cases
	if wantVerdict(t, results[0], event.Unobserved, event.OutcomeUnknown); payments.Load() != 1 || len(results[0].Attempts) != 1 {
		t.Errorf("%d payments in %d attempts", payments.Load(), len(results[0].Attempts))
	}
	wantVerdict(t, results[1], event.Pass, "") // on a new browser
}

func TestAPageThatNeverYieldsIsUnobserved(t *testing.T) {
	p := project(t, files{
		"index.html":   `<p>Ready</p><button onclick="setTimeout(() => { for (;;); }, 50)">Spin</button>`,
		"c.assay.yaml": "trigger: {url: index.html}\nsteps: [click: Spin, expect: {absent: Error, timeout: 1s}]",
	})
	wantVerdict(t, start(t.Context(), t, p, onAdapters(t, "cdp")).Wait(nil).Cases[0], event.Unobserved, event.StillBusy)
}

func TestASecretOnAPageIsInNoFileAndNoPicture(t *testing.T) {
	const page = `<input aria-label="Token" oninput="shown.textContent = 'now ' + this.value; console.log(this.value); pad.getContext('2d').clearRect(0, 0, 300, 150);
		pad.getContext('2d').fillText(this.value, 0, 20)"><p style="width: 9px; height: 9px">Yours is <b id="shown"></b></p><canvas id="pad"></canvas><h1>Account</h1><style>canvas { margin-top: 90px }</style>`
	var pictures [][]byte
	for _, secret := range []string{"zqxjkwvyzq", "wwwmmmqqqzzz"} {
		options := onAdapters(t, "cdp")
		options.Env = append(options.Env, "TOKEN="+secret)
		p := project(t, files{"index.html": page, "c.assay.yaml": `
secrets: TOKEN
trigger: {url: index.html}
steps:
  - fill: {label: Token, with: "${{ secrets.TOKEN }}"}
  - snapshot: tree
  - expect: {text: Never, timeout: 300ms}`})
		result := start(t.Context(), t, p, options).Wait(nil).Cases[0]
		wantVerdict(t, result, event.Fail, event.Mismatch)
		wantText(t, result.Failure.Page.Tree, "Yours is now [secret:TOKEN]")
		pictures = append(pictures, []byte(readIn(t, p, result.Failure.Page.Picture)))
		_ = filepath.WalkDir(filepath.Join(p.Root, event.StateDir), func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret[:6])) {
				t.Errorf("%s has the secret", path)
			}
			return nil
		})
	}
	if !bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the picture depends on the secret")
	}
}

func TestDiagnosticsHoldNothingOfTheTarget(t *testing.T) {
	options := onAdapters(t, "dom", "cdp", "pty", "tmux")
	p := project(t, files{
		"canary.html": `<title>canary</title><input id="canary" aria-label="canary" oninput="console.error('canary')">`,
		"page.assay.yaml": `
trigger: {url: canary.html?canary}
steps: [fill: {css: "#canary", with: canary}, expect: {title: canary}, {click: canary, timeout: 300ms}]`,
		"gone.assay.yaml":    "trigger: {url: no-canary.html}\nsteps: [expect: canary]",
		"program.assay.yaml": "trigger: {run: 'echo canary; read canary'}\nsteps: [type: \"canary\\n\", expect: {exit: 7}]",
	})
	verdicts := map[bool]string{}
	for _, off := range []bool{false, true} {
		var summaries []event.Diagnostics
		options.NoDiagnostics = off
		report := start(t.Context(), t, p, options).Wait(func(e event.Event) {
			if operation, ok := e.(event.Operation); ok {
				summaries = append(summaries, operation.Diagnostics)
			}
		})
		for _, result := range report.Cases {
			for _, leg := range result.Legs {
				summaries, verdicts[off] = append(summaries, leg.Diagnostics), verdicts[off]+string(leg.Reason)+" "
			}
		}
		for _, s := range summaries {
			if err := s.Validate(); err != nil {
				t.Error(err)
			}
		}
		data, _ := json.Marshal(summaries)
		if bytes.Contains(data, []byte("canary")) || bytes.Contains(data, []byte(`"phase"`)) == off {
			t.Errorf("with collection off=%v: %s", off, data)
		}
		if !off {
			wantText(t, string(data), `"launch"`, `"navigation"`, `"readiness"`, `"dispatch"`, `"observation"`, `"projection"`, `"cleanup"`, `"plugin"`, `"unreachable"`, `"mismatch"`)
		}
	}
	if verdicts[true] != verdicts[false] {
		t.Errorf("collection changed the verdicts: %v", verdicts)
	}
}
