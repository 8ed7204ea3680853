package runner_test

import (
	"maps"
	"strings"
)

// sample shows one key at work, as two cases that differ by that key alone. Each is a step, or for a
// trigger some of its keys. Every case begins by expecting the text One.
type sample struct {
	without, with string
	// then is a further step for both.
	then string
	// testedBy names the test of an effect that the walk cannot see.
	testedBy string
	// onlyExisting says that it has an effect only where the target is run as an existing session.
	onlyExisting bool
}

// notAboutTargets are the sections of the reference whose keys mean the same whatever the target.
var notAboutTargets = []string{
	"a case", "a quarantine", "an admission", "requires", "a file", "a setup, cleanup or build command", "a service",
	"ready", "a run step", "stdout or stderr", "a tool step", "an oracle", "an http source", "an sql source",
	"a changed record", "a use step", "a model", "a budget", "a tool", "controls", "a known-bad control", "a flow",
	"assay.yaml", "guard.yaml", "a field on screen", "a field in a request", "task.json",
}

// A step that is to miss has this deadline, so that it misses soon.
const soon = "timeout: 50ms"

// samples has one for each key, by the title of its section in the reference. AT1 and AT2 stand for two
// places, as cells or as points, and CONTAINER for a pane or an element that is not there.
var samples = map[string]map[string]sample{
	"a trigger":      triggerSamples,
	"a step":         stepSamples,
	"a condition":    conditionSamples(),
	"a region":       regionSamples,
	"a cell":         {"row": misses("cursor: {row: 9}"), "col": misses("cursor: {col: 1}")},
	"a request":      requestSamples,
	"a snapshot":     snapshotSamples,
	"a mask":         maskSamples,
	"an area":        areaSamples,
	"a tolerance":    {"pixels": ofImage("", "tolerance: {pixels: 1%}"), "shade": ofImage("", "tolerance: {shade: 9}")},
	"a target":       targetSamples("hover", "One", "", nil),
	"a point":        pointSamples,
	"a click":        targetSamples("click", "One", "", clickSamples),
	"a scroll":       targetSamples("scroll", "One", "direction: up, ", scrollSamples),
	"a press":        pressSamples,
	"a drag":         dragSamples,
	"a fill step":    targetSamples("fill", "Field", "with: a, ", fillSamples),
	"a select step":  targetSamples("select", "List", "option: Small, ", selectSamples),
	"a check step":   targetSamples("check", "Box", "", checkSamples),
	"an upload step": targetSamples("upload", "One", "files: '${{ dir }}/noise.png', ", uploadSamples),
	"a container":    containerSamples(),
	"a start step":   startSamples,
	"an act step":    actSamples,
	"a judge step":   judgeSamples,
}

var triggerSamples = map[string]sample{
	"run":             {testedBy: "every sample"},
	"url":             {testedBy: "every sample"},
	"pane":            {testedBy: "every sample"},
	"adapter":         {testedBy: "every sample"},
	"horizon":         {with: "horizon: 2s", testedBy: "rest_test.go"},
	"rerun":           {with: "rerun: true", testedBy: "existing_test.go"},
	"settle":          {with: "settle: 20ms", then: "type: a}, {expect: {absent: Three, timeout: 2s}"},
	"grace":           {with: "grace: 21ms", testedBy: "teardown_test.go"},
	"size":            {with: "size: 50x9"},
	"emulator":        {with: "emulator: vt10x"},
	"theme":           {with: "theme: light"},
	"widths":          {with: "widths: clusters"},
	"rewrap":          {with: "rewrap: false"},
	"confined":        {with: "confined: true", testedBy: "TestAConfinedProgramCannotActOutside"},
	"stop":            {with: "stop: enter"},
	"viewport":        {with: "viewport: 99x99"},
	"locale":          {with: "locale: de"},
	"block":           {with: "block: POST /a"},
	"cookies":         {with: "cookies: {a: b}", testedBy: "the contract"},
	"local_storage":   {with: "local_storage: {a: b}", testedBy: "the contract"},
	"session_storage": {with: "session_storage: {a: b}", testedBy: "the contract"},
	"timezone":        {with: "timezone: Asia/Tokyo"},

	"cwd":      {with: "cwd: .", then: "run: test -f noise.png"},
	"fixtures": {with: "fixtures: fixtures", then: "run: test -f a"},
	"files":    {with: "files: {a: b}", then: "run: test -f a"},
	"env":      {with: "env: {WALK: a}", then: `run: test -n "$WALK"`},
	"pass_env": {with: "pass_env: [WALK]", then: `run: test -n "$WALK"`},

	"endpoint":     {with: "endpoint: '127.0.0.1:2'", onlyExisting: true},
	"tab":          {with: "tab: a", onlyExisting: true},
	"keep_storage": {with: "keep_storage: true", onlyExisting: true},
	"reset":        {with: "reset: [type: a]", onlyExisting: true},
	"socket":       {with: "socket: a"},
	"display":      {with: "display: ':2'"},
	"password":     {with: "password: a"},
	"device":       {with: "device: b"},
	"app":          {with: "app: a.b"},
}

var stepSamples = map[string]sample{
	"expect":   {with: "expect: {text: Three, " + soon + "}"},
	"snapshot": {with: "snapshot: a"},
	"type":     {with: "type: a"},
	"press":    {with: "press: a"},
	"paste":    {with: "paste: a"},
	"click":    {with: "click: One"},
	"scroll":   {with: "scroll: up"},
	"drag":     {with: "drag: {from: One, to: Two}"},
	"hover":    {with: "hover: One"},
	"goto":     {with: "goto: 'http://walk.test/a'"},
	"fill":     {with: "fill: {label: Field, with: a}"},
	"select":   {with: "select: {label: List, option: Large}"},
	"check":    {with: "check: {label: Box, checked: false}, " + soon},
	"upload":   {with: "upload: {text: One, files: '${{ dir }}/noise.png'}"},
	"reload":   {with: "reload: true"},
	"back":     {with: "back: true"},
	"forward":  {with: "forward: true"},
	"resize":   {with: "resize: 50x9"},
	"signal":   {with: "signal: USR1"},
	"send":     {with: "send: a"},
	"focus":    {with: "focus: false"},
	"hangup":   {with: "hangup: true"},
	"start":    {with: "start: {run: [cat], as: b}"},
	"switch":   {without: startB, with: startB + "}, {switch: main", then: "type: a"},
	"run":      {with: "run: 'false'"},
	"tool":     {with: "tool: fails"},
	"oracle":   {with: "oracle: {file: a, exists: true, " + soon + "}"},
	"act":      {with: "act: a"},
	"judge":    {with: "judge: a"},
	"use":      {with: "use: types"},
	"if":       {with: "if: One, steps: [type: a]"},
	"repeat":   {without: "type: a", with: "repeat: 2, steps: [type: a]"},
	"steps":    {without: "repeat: 1, steps: [type: a]", with: "repeat: 1, steps: [type: b]"},
	"name":     {without: "type: a", with: "type: a, name: b"},
	"timeout":  {without: "type: a", with: "type: a, timeout: 9s"},
}

const startB = "start: {run: [cat], as: b}"

// misses is for a key that makes a true condition false.
func misses(key string) sample { return narrows("text: One", key) }

func narrows(holds, key string) sample {
	return sample{without: "expect: {" + holds + "}", with: "expect: {" + holds + ", " + key + ", " + soon + "}"}
}

func conditionSamples() map[string]sample {
	all := map[string]sample{
		"text":        narrows("regex: One", "text: Three"),
		"idle":        narrows("text: One", "idle: true").testedIn("the traps"),
		"settled":     narrows("text: One", "settled: true").testedIn("the traps"),
		"hold":        narrows("text: One", "hold: 10ms").testedIn("the traps"),
		"timeout":     {without: "expect: One", with: "expect: {text: One, timeout: 9s}"},
		"scrollback":  narrows("text: One", "scrollback: true").testedIn("the emulation traps"),
		"stream":      narrows("text: One", "stream: true").testedIn("the emulation traps"),
		"ignore_case": narrows("absent: two", "ignore_case: true"),
		"nth":         narrows("role: button", "nth: 3"),
		"healthy":     misses("healthy: true").testedIn("testdata/traps/health.assay.yaml"),
		"value":       narrows("label: Field", "value: a"),
		"attributes":  narrows("label: Field", "attributes: {a: b}"),
		"checked":     narrows("label: Box", "checked: false"),
		"enabled":     narrows("label: Box", "enabled: false"),
		"focused":     narrows("label: Box", "focused: true"),
	}
	for _, key := range []string{
		"absent: Two", "output: Three", "title: a", "regex: Three", "row: 9", "region: {row: 9}", "count: 9",
		"fg: red", "bg: red", "bold: true", "faint: true", "italic: true", "underline: true", "inverse: true",
		"strike: true", "cursor: {row: 9}", "mode: alt_screen", "exit: 3", "restored: true", "role: slider",
		"name: Three", "label: Three", "css: .three", "image: noise.png", "url: /a", "request: /a", "console: a",
		"console_errors: 1", "underline_color: red", "link: a", "graphic: sixel", "clipboard: a", "bell: true",
		"cursor_shape: bar", "within: CONTAINER", "lines: []", "selected: Three", "not: Two",
		"placeholder: Three", "download: a",
	} {
		name, _, _ := strings.Cut(key, ":")
		all[name] = misses(key)
	}
	return all
}

func (s sample) testedIn(test string) sample {
	s.testedBy = test
	return s
}

var regionSamples = map[string]sample{
	"row":  misses("region: {row: 9}"),
	"col":  misses("region: {col: 9}"),
	"cols": misses("region: {cols: 1}"),
	"rows": {without: "snapshot: {name: a, region: {row: 1}}", with: "snapshot: {name: a, region: {row: 1, rows: 2}}"},
}

func requested(key string) sample {
	return sample{
		without: "expect: {request: {url: /, since: start}}",
		with:    "expect: {request: {url: /, since: start, " + key + "}, " + soon + "}",
	}
}

var requestSamples = map[string]sample{
	"url":    {without: requested("").without, with: "expect: {request: {url: /a, since: start}, " + soon + "}"},
	"method": requested("method: PUT"),
	"status": requested("status: 404"),
	"count":  requested("count: 2"),
	"since": {
		without: "type: a}, {expect: {request: {url: /, since: start}}",
		with:    "type: a}, {expect: {request: {url: /, since: action}, " + soon + "}",
	},
}

func ofSnapshot(without, with string) sample {
	return sample{without: "snapshot: {name: a, " + without + "}", with: "snapshot: {name: a, " + with + "}"}
}

func ofImage(without, with string) sample {
	return ofSnapshot("kind: image, "+without, "kind: image, "+with)
}

var snapshotSamples = map[string]sample{
	"name":       {without: "snapshot: {name: a}", with: "snapshot: {name: b}"},
	"region":     ofSnapshot("", "region: {cols: 3}"),
	"mask":       ofSnapshot("", "mask: ['42']"),
	"within":     ofSnapshot("", "within: Three, "+soon),
	"scrollback": ofSnapshot("", "scrollback: true").testedIn("baseline_terminal.txtar"),
	"styles":     ofSnapshot("", "styles: false").testedIn("baseline_terminal.txtar"),
	"cursor":     ofSnapshot("", "cursor: false"),
	"kind":       ofSnapshot("kind: image", "kind: tree"),
	"of":         ofSnapshot("", "of: {name: One}"),
	"area":       ofImage("", "area: {width: 9, height: 9}"),
	"tolerance":  ofImage("", "tolerance: 1%"),
	"timeout":    ofSnapshot("", "timeout: 9s"),
}

func masked(mask string) sample { return ofSnapshot("", "mask: [{"+mask+"}]") }

var maskSamples = map[string]sample{
	"regex": masked("regex: '42'"), "text": masked("text: Two"), "row": masked("row: 2"),
	"region": masked("region: {cols: 3}"), "area": masked("area: {width: 9, height: 9}"),
	"role": masked("role: button"), "name": masked("name: Two"), "label": masked("label: Field"),
	"css": masked("css: .one"), "nth": ofSnapshot("mask: [{role: button}]", "mask: [{role: button, nth: 2}]"),
}

func ofArea(area string) sample { return ofImage("area: {width: 9, height: 9}", "area: {"+area+"}") }

var areaSamples = map[string]sample{
	"x": ofArea("x: 1, width: 9, height: 9"), "y": ofArea("y: 1, width: 9, height: 9"),
	"width": ofArea("width: 8, height: 9"), "height": ofArea("width: 9, height: 8"),
}

// targetSamples has the keys of a target within a step, whose other keys are given, and that step's own.
func targetSamples(step, text, others string, own map[string]sample) map[string]sample {
	pair := func(without, with string) sample {
		return sample{without: step + ": {" + others + without + "}", with: step + ": {" + others + with + "}, " + soon}
	}
	found := "text: " + text
	all := map[string]sample{
		"text": pair(found, "text: Three"), "role": pair(found, found+", role: slider"),
		"name": pair(found, found+", name: Three"), "label": pair(found, found+", label: Three"),
		"css": pair(found, found+", css: .three"), "nth": pair(found, found+", nth: 9"),
		"regex": pair(found, "regex: Thre+"), "within": pair(found, found+", within: CONTAINER"),
		"placeholder": pair(found, found+", placeholder: Three"),
		"region":      pair(found, found+", region: {row: 9}"),
		"image":       pair(found, "image: noise.png"),
		"at":          {without: step + ": {" + others + "at: AT1}", with: step + ": {" + others + "at: AT2}"},
	}
	maps.Copy(all, own)
	return all
}

var uploadSamples = map[string]sample{
	"files": {
		without: "upload: {text: One, files: '${{ dir }}/noise.png'}",
		with:    "upload: {text: One, files: '${{ dir }}/fixtures/a'}",
	},
}

func containerSamples() map[string]sample {
	all := map[string]sample{}
	keys := []string{"text: Three", "role: row", "name: Three", "css: .three", "nth: 2", "within: CONTAINER"}
	for _, key := range keys {
		name, _, _ := strings.Cut(key, ":")
		all[name] = sample{
			without: "hover: {text: Small, within: {label: List}}",
			with:    "hover: {text: Small, within: {label: List, " + key + "}}, " + soon,
		}
	}
	all["label"] = sample{without: all["nth"].without, with: "hover: {text: Small, within: {label: Box}}, " + soon}
	return all
}

var pointSamples = map[string]sample{
	"x": {without: "click: {at: {x: 1, y: 1}}", with: "click: {at: {x: 2, y: 1}}"},
	"y": {without: "click: {at: {x: 1, y: 1}}", with: "click: {at: {x: 1, y: 2}}"},
}

var clickSamples = map[string]sample{
	"button":    {without: "click: One", with: "click: {text: One, button: right}"},
	"modifiers": {without: "click: One", with: "click: {text: One, modifiers: [alt]}"},
	"times":     {without: "click: One", with: "click: {text: One, times: 2}"},
}

var scrollSamples = map[string]sample{
	"direction": {without: "scroll: up", with: "scroll: down"},
	"times":     {without: "scroll: up", with: "scroll: {direction: up, times: 2}"},
}

var dragSamples = map[string]sample{
	"from": {without: "drag: {from: One, to: Two}", with: "drag: {from: {at: AT2}, to: Two}"},
	"to":   {without: "drag: {from: One, to: Two}", with: "drag: {from: One, to: {at: AT2}}"},
}

var fillSamples = map[string]sample{
	"with": {without: "fill: {label: Field, with: a}", with: "fill: {label: Field, with: b}"},
}

var selectSamples = map[string]sample{
	"option": {without: "select: {label: List, option: Small}", with: "select: {label: List, option: Large}"},
}

var checkSamples = map[string]sample{
	"checked": {without: "check: Box", with: "check: {text: Box, checked: false}, " + soon},
}

var startSamples = map[string]sample{
	"run":  {without: startB, with: "start: {run: [cat, -u], as: b}"},
	"as":   {without: startB, with: "start: {run: [cat], as: c}"},
	"size": {without: startB, with: "start: {run: [cat], as: b, size: 50x9}"},
	"env":  {without: startB, with: "start: {run: [cat], as: b, env: {WALK: a}}"},
}

func acts(key string) sample { return sample{without: "act: a", with: "act: {goal: a, " + key + "}"} }

var actSamples = map[string]sample{
	"goal": {without: "act: a", with: "act: b"},
	"with": acts("with: {a: b}"), "secrets": acts("secrets: [WALK_SECRET]"), "tools": acts("tools: [fails]"),
	"origins": acts("origins: ['http://other.test']"), "pixels": acts("pixels: true"),
	"budget": acts("budget: {calls: 3}"), "timeout": acts("timeout: 9s"),
}

var judgeSamples = map[string]sample{
	"rubric":  {without: "judge: a", with: "judge: b"},
	"mask":    {without: "judge: a", with: "judge: {rubric: a, mask: [Two]}"},
	"timeout": {without: "judge: a", with: "judge: {rubric: a, timeout: 9s}"},
}

var pressSamples = map[string]sample{
	"key":   {without: "press: {key: a}", with: "press: {key: b}"},
	"times": {without: "press: {key: a}", with: "press: {key: a, times: 2}"},
	"until": {without: "press: {key: a}", with: "press: {key: a, until: One}"},
}
