package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const canary = "Canary-7Hq2-zXv9"

// agent is the official SDK's client, on assay mcp in a project of its own.
type agent struct {
	*testing.T
	*sdk.ClientSession
	dir string
}

func newAgent(t *testing.T, files map[string]string) agent {
	t.Helper()
	a := agent{T: t, dir: t.TempDir()}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(a.dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if a.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: a.assay("mcp")}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Errorf("assay mcp did not end well: %v", err)
		}
	})
	return a
}

func (a agent) assay(args ...string) *exec.Cmd {
	cmd := exec.Command("assay", args...) //nolint:noctx // it ends by itself
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "PASSWORD="+canary, "OTHER=not for agents")
	return cmd
}

// call makes a call whose answer must have some texts. A tool's name starts with ! if it must be refused.
func (a agent) call(tool, args string, wanted ...string) {
	a.Helper()
	name, refused := strings.CutPrefix(tool, "!")
	result, err := a.CallTool(a.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		a.Fatalf("%s: %v", name, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != refused || len(result.Content) > 1 || strings.Contains(text, canary) || slices.ContainsFunc(wanted, func(w string) bool { return !strings.Contains(text, w) }) {
		a.Fatalf("%s %s must say %q, and said (as an error: %t):\n%s", tool, args, wanted, result.IsError, text)
	}
}

func (a agent) tools() (names []string) {
	for tool, err := range a.Tools(a.Context(), nil) {
		if err != nil {
			a.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func (a agent) admit(id string) {
	a.Helper()
	if out, err := a.assay("admit", id, "--by", "tester").CombinedOutput(); err != nil {
		a.Fatalf("%v\n%s", err, out)
	}
	a.call("run_cases", `{"ids": ["`+id+`*"]}`, "verdict: pass (1 pass)")
}

func TestAnAgentDrivesATerminalAndItsDraftBecomesATool(t *testing.T) {
	t.Parallel()
	a := newAgent(t, map[string]string{"assay.yaml": "secrets: [PASSWORD]\ntimeout: 2s", "notes": `#!/bin/sh
printf 'Password: '; read p; echo "Welcome, with $p"; printf 'Note? '; read -r note
[ -n "$BROKEN" ] || printf '%s\n' "$note" > saved; echo "Saved at $(date +%T)"`})
	a.call("list_cases", `{}`, "no cases yet")
	a.call("!open_session", `{"goal": "Peek", "run": ["cat"], "secrets": ["OTHER"]}`, "lists no secret")
	a.call("!open_session", `{"goal": "Start", "run": ["./nothing"]}`, "could not start", "missing-program")
	a.call("open_session", `{"goal": "A note is saved", "run": ["./notes"], "params": {"note": "milk", "spare": "unused"}, "secrets": ["PASSWORD"]}`, "session: s2", "1| Password:")
	a.call("type_secret", `{"session": "s2", "name": "PASSWORD"}`, "24 actions")
	a.call("!navigate", `{"session": "s2", "url": "/"}`, "no such call here")
	a.call("press", `{"session": "s2", "key": "enter"}`, "Welcome, with •")
	a.call("type", `{"session": "s2", "text": "milk\n"}`, "exited")
	a.call("!save_draft", `{"session": "s2", "id": "add", "exit": 1}`, "Nothing was saved")
	a.call("!save_draft", `{"session": "s2", "id": "add"}`, "needs a check")
	a.call("!save_draft", `{"session": "s2", "id": "add", "oracles": ["{file: saved}\nstatus: live"]}`, "one line")
	a.call("!save_draft", `{"session": "s2", "id": "add", "oracles": ["{flie: saved}"]}`, `did you mean "file"`)
	a.call("save_draft", `{"session": "s2", "id": "add", "exit": 0, "oracles": ["{file: saved, equals: '${{ params.note }}', timeout: 100ms}"], "known_bad": "{env: {BROKEN: 1}, fails_at: oracles}"}`,
		"replayed 3 times", "status: draft", `type: "${{ params.note }}\n"`, `type: "${{ secrets.PASSWORD }}"`, "press: enter\n  - expect: \"Welcome")
	a.call("run_cases", `{}`, "verdict: unobserved", "not counted")
	if tools := a.tools(); slices.ContainsFunc(tools, func(name string) bool {
		return strings.Contains(name, "admit") || strings.Contains(name, "approve") || name == "case_add"
	}) {
		t.Errorf("the tools are %v", tools)
	}

	a.admit("add")
	if tools := a.tools(); !slices.Contains(tools, "case_add") {
		t.Fatalf("the tools are %v", tools)
	}
	a.call("case_add", `{"note": "$(tea) ${{ secrets.PASSWORD }}"}`, "verdict: pass")
	a.call("!case_add", `{"spare": "tea"}`, "no parameter")
	a.call("plan_cases", `{}`, "pty")
	a.call("stress_case", `{"id": "add", "attempts": 2}`, "verdict: pass")
	if err := os.WriteFile(filepath.Join(a.dir, "notes"), []byte("#!/bin/sh\necho Out of order"), 0o755); err != nil {
		t.Fatal(err)
	}
	a.call("run_cases", `{}`, "verdict: fail")
	a.call("read_failure", `{"id": "add"}`, "FAIL add", "Out of order", "1. type")

	a.call("open_session", `{"goal": "Go nowhere", "like": "add"}`, "session: s3", "Out of order")
	a.call("observe", `{"session": "s3"}`)
	a.call("observe", `{"session": "s3"}`)
	a.call("!observe", `{"session": "s3"}`, "call-repeated")
	a.call("open_session", `{"goal": "Be left open", "run": ["cat"]}`)
}

func TestAnAgentsChecksStayInItsDraft(t *testing.T) {
	t.Parallel()
	a := newAgent(t, map[string]string{"assay.yaml": "timeout: 2s"})
	a.call("open_session", `{"goal": "Two", "run": ["sh", "-c", "read a; echo First; read a; echo Second; read a"]}`)
	a.call("press", `{"session": "s1", "key": "enter"}`)
	a.call("!expect", `{"session": "s1", "text": "Second"}`, "went wrong")
	a.call("!save_draft", `{"session": "s1", "id": "two"}`, "needs a check")
	a.call("expect", `{"session": "s1", "text": "First", "absent": "Second"}`)
	a.call("press", `{"session": "s1", "key": "enter"}`)
	a.call("save_draft", `{"session": "s1", "id": "two"}`,
		"steps:\n  - press: enter\n  - expect: {text: First, absent: Second}\n  - press: enter\n")
}

func TestAnAgentDrivesAPage(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("chromium-headless-shell"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	a := newAgent(t, map[string]string{"assay.yaml": "", "page.html": `<label>Name <input id=who></label>
<button onclick="setTimeout(() => said.textContent = 'Hello, ' + who.value, 100)">Greet</button><p id=said></p>`})
	a.call("open_session", `{"goal": "It greets", "url": "page.html"}`, `textbox "Name"`)
	a.call("!navigate", `{"session": "s1", "url": "%2e%2e/"}`, "outside the allowed origins")
	a.call("type", `{"session": "s1", "text": "Ada", "into": {"label": "Name"}}`, `value="Ada"`)
	a.call("!tap", `{"session": "s1", "target": {"role": "button", "name": "Great"}}`, `the nearest is button "Greet"`)
	a.call("tap", `{"session": "s1", "target": {"role": "button", "name": "Greet"}}`, "Hello, Ada")
	a.call("conclude", `{"session": "s1", "outcome": "achieved"}`, "no verdict")
	a.call("save_draft", `{"session": "s1", "id": "greet", "expect": ["Hello, Ada"]}`, "fill: {label: Name, with: Ada}\n  - click: {role: button, name: Greet}\n  - expect:")
	a.admit("greet")
}
