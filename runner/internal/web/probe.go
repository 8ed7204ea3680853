package web

import (
	"context"
	_ "embed" // the probe's source
	"encoding/json"
	"fmt"

	"github.com/assay/assay/runner/backend"
)

var (
	//go:embed probe/aria.js
	ariaSource string
	//go:embed probe/activity.js
	activitySource string
	//go:embed probe/tree.js
	treeSource string
	//go:embed probe/probe.js
	probeSource string
	//go:embed probe/chooser.js
	chooserSource string
	//go:embed probe/seed.js
	seedSource string
)

// Probe returns a JavaScript function that puts assay's probe in a window, and returns it. Its
// arguments are the window, whether that has layout, and whether to leave its functions alone.
func Probe() string {
	return "((window, layout, passive) => {'use strict';\n" +
		ariaSource + activitySource + treeSource + chooserSource + probeSource +
		"return installProbe(window, layout, passive);})"
}

// Preload returns the script that a driver runs in each new document, before the page's own.
func Preload() string { return "void " + Probe() + "(window, true)" }

// Seed returns a script that fills a site's storage as its first page opens. A reload does not fill it again.
func Seed(page backend.Page) string {
	settings, _ := json.Marshal(page.Stored) // strings always can be
	address, _ := json.Marshal(page.URL)
	return fmt.Sprintf("void (%s)(%s, %s)", seedSource, address, settings)
}

const installed = "window[Symbol.for('assay.probe')]"

// answer is what any of the probe's calls but observe may say.
type answer struct {
	backend.Reach
	Stale   bool   `json:"stale"`
	Refused string `json:"refused"`
	Done    bool   `json:"done"`
}

// call calls the probe in a frame, installing it if the document was there before we were.
// Arguments reach it as JSON, and never as code.
func call[R any](ctx context.Context, d Driver, frame, name string, args ...any) (result R, err error) {
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return result, err
	}
	invocation := fmt.Sprintf("call(%q, %s)", name, list)
	text, err := d.Eval(ctx, frame, installed+"?."+invocation+" ?? ''")
	if err == nil && text == "" {
		text, err = d.Eval(ctx, frame, Probe()+"(window, true)."+invocation)
	}
	if err != nil {
		return result, err
	}
	err = json.Unmarshal([]byte(text), &result)
	return result, err
}

// Remove takes the probe out of a frame that is not ours to keep.
func Remove(ctx context.Context, d Driver, frame string) error {
	_, err := d.Eval(ctx, frame, installed+"?.call('remove', []) ?? ''")
	return err
}

// Dragging reports whether an HTML drag and drop has begun in a frame, and has not ended.
func Dragging(ctx context.Context, d Driver, frame string) bool {
	dragging, _ := call[bool](ctx, d, frame, "dragging")
	return dragging
}

func elementOf(ref string) string {
	quoted, _ := json.Marshal(ref) // a string always can be
	return fmt.Sprintf("%s.find(%s)", installed, quoted)
}
