package runner_test

import (
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func TestAModelThatRefusesPartOfARequestIsAskedWithout(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"anthropic", "openai"} {
		server := serveModel(t, scripted(typeMilk, achieved))
		server.picky.Store(true)
		r, _ := one(t, server.config(provider)+notesCase, runner.Options{Env: modelEnv()})
		wantVerdict(t, r, event.Pass, "")
	}
}

func TestEachStopReasonIsHeeded(t *testing.T) {
	t.Parallel()
	message := func(reason string) string {
		return `raw {"content": [{"type": "tool_use", "name": "type", "input": {"text": "mi"}}], ` +
			`"stop_reason": "` + reason + `"}`
	}
	chat := func(reason, more string) string {
		return `raw {"choices": [{"finish_reason": "` + reason + `", "message": {` + more +
			`"tool_calls": [{"function": {"name": "type", "arguments": "{\"text\": \"mi\"}"}}]}}]}`
	}
	for _, test := range []struct {
		provider, answer string
		reason           event.Reason
		requests         int
	}{
		{"anthropic", message("max_tokens"), event.CallsFailing, 4},
		{"anthropic", message("pause_turn"), event.CallsFailing, 4},
		{"anthropic", message("refusal"), event.ModelFailed, 1},
		{"anthropic", message("model_context_window_exceeded"), event.ModelFailed, 1},
		{"openai", chat("length", ""), event.CallsFailing, 4},
		{"openai", chat("content_filter", ""), event.ModelFailed, 1},
		{"openai", chat("stop", `"refusal": "No.", `), event.ModelFailed, 1},
		{"openai", "429 insufficient_quota", event.ModelFailed, 1},
	} {
		server := serveModel(t, scripted(test.answer))
		r, _ := one(t, server.config(test.provider)+notesCase, runner.Options{Env: modelEnv()})
		if r.Reason != test.reason || len(server.heard()) != test.requests || r.Goals[0].Actions > 0 {
			t.Errorf("%s gave %s after %d requests: %+v", test.answer, r.Reason, len(server.heard()), r.Goals)
		}
	}
}

func TestAModelWaitsForAConditionWithinItsBudget(t *testing.T) {
	t.Parallel()
	const slow = `
timeout: 2s
trigger:
  run: 'read note; [ -n "$BROKEN" ] || { sleep 0.3; echo "$note" > notes; echo Saved; }; read note'
`
	r, heard, _ := withModel(t, slow+notesAct+notesOracle+notesControl,
		scripted(typeMilk, `expect {"text": "Saved"}`, `expect {"absent": "Saved"}`,
			`observe {"picture": true}`, achieved))
	wantVerdict(t, r, event.Pass, "")
	wantIn(t, heard[4].prompt, `expect {text: "Saved"}`+"\n", `expect {absent: "Saved"}`, "went wrong", "no picture")
	if r.Goals[0].Actions != 1 {
		t.Errorf("the waits counted as actions: %+v", r.Goals[0])
	}

	r, _, _ = withModel(t, "trigger: {run: [sleep, '600']}\nsteps: [act: {goal: Wait, budget: {time: 1s}}]",
		scripted(`expect {"text": "Never", "seconds": 600}`))
	wantVerdict(t, r, event.Unobserved, event.TimeSpent)
}

func TestAPictureIsSentOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	onAdapters(t, "cdp")
	_, heard, _ := withModel(t, "trigger: {url: 'data:text/html,Hello'}\nsteps: [act: {goal: Look, pixels: ask}]",
		scripted(`observe {"picture": true}`, `press {"key": "a"}`, achieved))
	if len(heard) != 3 || heard[0].picture != nil || heard[1].picture == nil || heard[2].picture != nil {
		t.Errorf("%d requests, and not just the second had a picture", len(heard))
	}
}
