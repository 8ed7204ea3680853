package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Hook is how one coding agent asks whether it may stop.
type Hook struct {
	Name string
	// file has the agent's settings, and event is the hook's name there.
	file, event string
	// top is what a shell expands to the folder that the file's path starts from.
	top string
	// timeout is in the agent's own unit.
	timeout int
	// formerTop is what an earlier release wrote in the place of top, if that does not work.
	formerTop string
	// Trust says what the user must do before the agent runs a new hook, if anything.
	Trust string
	// flat says that it follows Cursor's format and not Claude Code's.
	flat bool
}

var hooks = []Hook{
	{Name: "claude", file: ".claude/settings.json", event: "Stop", top: `"$CLAUDE_PROJECT_DIR"`, timeout: 1800},
	{
		Name: "codex", file: ".codex/hooks.json", event: "Stop", timeout: 1800,
		top:   `"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"`,
		Trust: "Codex skips the hook until you trust the project, and then the hook: start Codex here and use /hooks",
	},
	{
		// Gemini runs a hook in the project's folder. It quotes $GEMINI_PROJECT_DIR itself, even within quotes.
		Name: "gemini", file: ".gemini/settings.json", event: "AfterAgent", timeout: 1800_000,
		top: ".", formerTop: `"$GEMINI_PROJECT_DIR"`,
		Trust: "Gemini runs a project's hooks only in a folder that you trust",
	},
	{Name: "cursor", file: ".cursor/hooks.json", event: "stop", top: ".", timeout: 1800, flat: true},
}

// HookNames lists the agents that have a hook.
func HookNames() (names []string) {
	for _, h := range hooks {
		names = append(names, h.Name)
	}
	return names
}

// FindHook returns an agent's hook.
func FindHook(name string) (Hook, error) {
	if i := slices.Index(HookNames(), name); i >= 0 {
		return hooks[i], nil
	}
	return Hook{}, fmt.Errorf("unknown hook %q; %s", name, spelling.Suggest(name, HookNames()))
}

// Answer is what a hook prints. The zero Answer lets the agent stop.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// ForUser is shown to the person, and FollowUp is Cursor's Reason.
	ForUser  string `json:"systemMessage,omitempty"`
	FollowUp string `json:"followup_message,omitempty"`
}

// call is what an agent says as it stops.
type call struct {
	Session      string `json:"session_id"`
	Conversation string `json:"conversation_id"`
	// Again and Loops say whether it is only going on because it was sent back.
	Again  *bool  `json:"stop_hook_active"`
	Loops  *int   `json:"loop_count"`
	Status string `json:"status"`
	// Dir is where the agent is working.
	Dir string `json:"cwd"`
}

func readCall(payload []byte) (c call) {
	_ = json.Unmarshal(bytes.TrimPrefix(payload, []byte("\ufeff")), &c) // all of it is optional
	return c
}

// RootFor returns the root of the project as the agent that sent a payload has it. An agent that has moved to
// another git work tree still starts its hooks for the first one.
func RootFor(ctx context.Context, root string, payload []byte) string {
	dir, err := filepath.EvalSymlinks(readCall(payload).Dir)
	repo, repoErr := change.Open(ctx, root)
	if err != nil || repoErr != nil || !filepath.IsAbs(dir) {
		return root
	}
	other, found := repo.Sibling(ctx, dir)
	within, err := filepath.Rel(repo.Top, root)
	if !found || err != nil {
		return root
	}
	return filepath.Join(other.Top, within)
}

// mostBlocks is how often in a row an agent is sent back.
const mostBlocks = 3

// Answer checks the gate for an agent that sent a payload. Whatever goes wrong sends the agent back,
// but never for ever. note is for the person, and is empty if all is well.
func (g Gate) Answer(ctx context.Context, h Hook, payload []byte) (answer Answer, note string) {
	c := readCall(payload)
	if c.Status == "aborted" || c.Status == "error" {
		return Answer{}, ""
	}
	kept := recall(g.Root)
	fresh, again := c.Again != nil && !*c.Again || c.Loops != nil && *c.Loops == 0, c.Again != nil && *c.Again || c.Loops != nil && *c.Loops > 0
	if session := cmp.Or(c.Session, c.Conversation); fresh || session != kept.Session {
		kept.Session, kept.Blocks = session, 0
	}
	f, err := g.check(ctx, kept)
	if err != nil {
		f.Verdict, f.Problems = event.Blocked, strings.Split(err.Error(), "\n")
	}
	untold := slices.ContainsFunc(f.Doubts, func(doubt string) bool { return !slices.Contains(kept.Told, doubt) })
	block := (f.Verdict != event.Pass || untold) && kept.Blocks < mostBlocks
	if kept.Blocks++; !block {
		kept.Blocks = 0
	}
	if g.Base == "" {
		kept.advance(ctx, g.Root, f, !block)
	}
	kept.Told = f.Doubts
	if kept.store(g.Root) != nil && again { // with no count, once is the bound
		block = false
	}
	doubts := listing("These need a person's eye:", f.Doubts)
	switch reason := strings.TrimSpace(listing("assay: the work is not verified. Fix the cause, and leave the checks as they are.", f.Problems) +
		listing("assay: undo each of these, or tell the user of it and why. Do not approve or admit anything yourself.", f.Doubts)); {
	case block && h.flat:
		return Answer{FollowUp: reason}, ""
	case block:
		return Answer{Decision: "block", Reason: reason}, ""
	case f.Verdict != event.Pass:
		note = listing("assay: the agent has stopped, and its work is NOT verified.", f.Problems) + doubts
	case doubts != "":
		note = "assay: the cases pass. " + doubts
	}
	if note = strings.TrimSpace(note); !h.flat {
		answer.ForUser = note
	}
	return answer, note
}

// listing writes the first few items under a heading, or nothing if there are none.
func listing(heading string, items []string) string {
	const most = 5
	if len(items) == 0 {
		return ""
	}
	for _, item := range items[:min(len(items), most)] {
		heading += "\n- " + ink.Safe(item)
	}
	if more := len(items) - most; more > 0 {
		heading += fmt.Sprintf("\n- and %d more, which `assay gate` lists", more)
	}
	return heading + "\n"
}
