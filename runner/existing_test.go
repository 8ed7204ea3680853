package runner_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

const accountPage = `<title>Account</title><p id="who"></p>
<button onclick="localStorage.user = 'eve'; localStorage.extra = 1; document.cookie = 'user=eve'; document.cookie = 'extra=1'; show()">Change</button>
<button onclick="localStorage.user = 'ada'; document.cookie = 'user=ada'; show()">Sign in</button>
<button onclick="window.open('/popup')">More</button><button onclick="confirm('Sure?')">Ask</button>
<script>function show() { who.textContent = JSON.stringify(localStorage) + ' ' + document.cookie + '.' } show()</script>`

func TestAttachPutsTheBrowserBackAfterAFailure(t *testing.T) {
	var resets atomic.Int64
	address := site(t, accountPage, map[string]http.HandlerFunc{"/reset": func(w http.ResponseWriter, r *http.Request) {
		resets.Add(1)
		http.Redirect(w, r, "/", http.StatusFound)
	}})
	endpoint := runningBrowser(t, address+"/mine")
	run := func(trigger, steps string, verdict event.Verdict, reason event.Reason) event.Result {
		t.Helper()
		result, _ := one(t, fmt.Sprintf("trigger: {endpoint: %s, %s}\nsteps: [%s]", endpoint, trigger, steps), runner.Options{Retries: 2})
		wantVerdict(t, result, verdict, reason)
		if tabs := tabsOf(t, endpoint); !slices.Equal(tabs, []string{address + "/mine"}) {
			t.Fatalf("the browser is left with %q", tabs)
		}
		return result
	}
	const unchanged = `expect: '{"user":"ada"} user=ada.'`
	own := "url: " + address
	run(own, unchanged, event.Blocked, event.ResetFailed)
	run(own+", reset: none, keep_storage: true", "click: Sign in, "+unchanged, event.Pass, "")

	result := run(own+", reset: [goto: /reset]", "click: Change, click: More, expect: {url: /popup}, click: Ask, expect: {text: Never, timeout: 300ms}", event.Fail, event.Mismatch)
	if resets.Load() != 2 || result.Attempts != nil || result.Session != event.Existing || result.Plane != event.D2 || len(result.Notes) > 0 {
		t.Errorf("%d resets, and %+v", resets.Load(), result)
	}
	wantText(t, strings.Join(result.Constraints, "\n"), "existing session")
	run(own+", reset: none", unchanged, event.Pass, "")

	run("tab: /mine, reset: none", "click: Change, goto: /elsewhere, click: Ask, expect: {text: Never, timeout: 300ms}", event.Fail, event.Mismatch)
	run("reset: none", unchanged, event.Pass, "")
	run("tab: nothing, reset: none", unchanged, event.Blocked, event.Unreachable)
}

func TestTwoRunsTakeTurnsOnABrowser(t *testing.T) {
	var inside, overlaps atomic.Int64
	address := site(t, "<p>Here</p>", map[string]http.HandlerFunc{
		"/in": func(w http.ResponseWriter, _ *http.Request) {
			if inside.Add(1) > 1 {
				overlaps.Add(1)
			}
			_, _ = w.Write([]byte("In"))
		},
		"/out": func(w http.ResponseWriter, _ *http.Request) {
			inside.Add(-1)
			_, _ = w.Write([]byte("Out"))
		},
	})
	endpoint := runningBrowser(t, "about:blank")
	var runs []*runner.Run
	for _, spelling := range []string{endpoint, strings.Replace(endpoint, "http://127.0.0.1", "localhost", 1)} {
		p := project(t, files{"c.assay.yaml": fmt.Sprintf(`
matrix: {n: [1, 2]}
trigger: {endpoint: %q, url: %s/in, reset: none}
steps: [expect: {text: In, hold: 300ms}, goto: /out, expect: Out]`, spelling, address)})
		runs = append(runs, start(t.Context(), t, p, runner.Options{Workers: 2}))
	}
	for _, run := range runs {
		for _, result := range run.Wait(nil).Cases {
			wantVerdict(t, result, event.Pass, "")
		}
	}
	if overlaps.Load() > 0 {
		t.Errorf("%d cases began while another had the browser", overlaps.Load())
	}
}

// runningTmux starts a server as a user would have one, with a shell in the pane work:0.0.
func runningTmux(t *testing.T) (socket string, tmux func(args ...string) string) {
	t.Helper()
	onAdapters(t, "tmux")
	dir, err := os.MkdirTemp("", "assay-test") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	socket = filepath.Join(dir, "s")
	tmux = func(args ...string) string {
		out, _ := exec.Command("tmux", append([]string{"-S", socket, "-f", os.DevNull}, args...)...).CombinedOutput() //nolint:noctx // it also runs in cleanup
		return strings.TrimSpace(string(out))
	}
	t.Cleanup(func() {
		tmux("kill-server")
		_ = os.RemoveAll(dir)
	})
	tmux("new-session", "-d", "-s", "work", "-x", "70", "-y", "20", "env", "PS1=$ ", "sh", ";", "new-window", "cat")
	return socket, tmux
}

func TestAnExistingPaneIsUsedInTurnAndLeftRunning(t *testing.T) {
	socket, tmux := runningTmux(t)
	const state = "#{window_active} #{pane_pid} #{pane_width}x#{pane_height} #{pane_dead}"
	before := tmux("list-panes", "-a", "-F", state)
	var runs []*runner.Run
	for _, pane := range []string{"work:0.0", "%0"} {
		p := project(t, files{"c.assay.yaml": fmt.Sprintf(`
matrix: {n: [1, 2, 3]}
trigger: {pane: %q, socket: %s, reset: [type: "clear\n"]}
steps:
  - type: "mine=${{ handle }}\n"
  - type: "echo \"[$mine]\";\n"
  - expect: "[${{ handle }}]"
  - expect: {regex: '^\[', count: 1}`, pane, socket)})
		runs = append(runs, start(t.Context(), t, p, runner.Options{Workers: 3}))
	}
	for _, run := range runs {
		for _, result := range run.Wait(nil).Cases {
			if wantVerdict(t, result, event.Pass, ""); result.Session != event.Existing || result.Adapter != "tmux" {
				t.Errorf("a %s session on %s", result.Session, result.Adapter)
			}
		}
	}
	if after := tmux("list-panes", "-a", "-F", state); after != before {
		t.Errorf("the panes were\n%s\nand are\n%s", before, after)
	}

	inPane := func(pane, steps string, options runner.Options) event.Result {
		result, _ := one(t, fmt.Sprintf("trigger: {pane: %q, socket: %s}\nsteps: [%s]", pane, socket, steps), options)
		return result
	}
	wantVerdict(t, inPane("work:1", `type: "half", expect: {text: half, timeout: 300ms}`, runner.Options{}), event.Fail, event.Mismatch)
	wantVerdict(t, inPane("work:7", "expect: x", runner.Options{}), event.Blocked, event.Unreachable)
	wantVerdict(t, inPane("%0", "expect: x", runner.Options{Disturbs: true}), event.Blocked, event.SessionRefused)
	wantVerdict(t, inPane("%0", `type: "exit\n", expect: {absent: Error, timeout: 500ms}`, runner.Options{}), event.Blocked, event.AdapterFailed)
}

func TestAdaptersThatDisagreeAreReported(t *testing.T) {
	result, _ := one(t, "trigger: {run: 'echo $TERM'}\nsteps: [expect: xterm]", onAdapters(t, "pty", "tmux"))
	if wantVerdict(t, result, event.Fail, event.Exited); !result.Disagree || result.Flaky || result.Adapter != "tmux" || result.Legs[0].Verdict != event.Pass {
		t.Errorf("%+v", result)
	}
}
