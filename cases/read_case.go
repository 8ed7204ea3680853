package cases

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/internal/base/shake"
)

// Defaults for what a case leaves out.
const (
	DefaultTimeout = 5 * time.Second
	DefaultGrace   = time.Second
)

var words = listOf((*decoder).word)

var caseTable = table[Case]{
	what: "a case",
	fields: slices.Concat([]field[Case]{
		bind("id", "text", "Names the case. The default is the file's path from the root, without its suffix.", (*decoder).id, func(c *Case) *string { return &c.Name }),
		bind("scenario", "text", "What the case shows, in a sentence.", (*decoder).word, func(c *Case) *string { return &c.Scenario }),
		bind("priority", "P0 to P3", "How much it matters.", oneOf("priority", "P0", "P1", "P2", "P3"), func(c *Case) *string { return &c.Priority }),
		bind("status", "live, draft, flaky, blocked or known-bug", "Whether it runs and counts. The default is live.", oneOf("status", Live, Draft, Flaky, Blocked, KnownBug), func(c *Case) *Status { return &c.Status }),
		bind("quarantine", "map", "Says why a case has `status: flaky`, and until when.", (*decoder).quarantine, func(c *Case) **Quarantine { return &c.Quarantine }),
		bind("admitted", "map", "Who made it live. `assay admit` writes it.", (*decoder).admission, func(c *Case) **Admission { return &c.Admitted }),
		bind("tags", "list", "Labels to select by.", words, func(c *Case) *[]string { return &c.Tags }),
		bind("covers", "list of globs", "The source that it verifies.", words, func(c *Case) *[]string { return &c.Covers }),
		bind("constraints", "list", "What it does not cover. They are repeated in its result.", words, func(c *Case) *[]string { return &c.Constraints }),
		bind("fidelity", "L0 to L5", "How much of the real system it runs against: preflight, hermetic, simulated boundary, real dependency, sandbox system, real boundary.", oneOf("fidelity", fidelities...), func(c *Case) *Fidelity { return &c.Fidelity }),
		bind("gave_up", "list", "Evidence that it goes without. It is repeated in its result.", words, func(c *Case) *[]string { return &c.GaveUp }),
		custom(Key{"requires", "map", "What the machine must have for the case to count."}, func(d *decoder, n *node, c *Case) { requiresTable.read(d, n, &c.Requires) }),
		bind("needs", "list", "Evidence that the adapter must give, besides what the steps call for: `"+strings.Join(needNames, "`, `")+"`.", listOf(oneOf("need", needNames...)), func(c *Case) *[]string { return &c.Needs }),
		bind("observe", "list", "Observers to add to those that its checks need: `"+strings.Join(observerNames, "`, `")+"`.", listOf(oneOf("observer", observerNames...)), func(c *Case) *[]string { return &c.Observe }),
		bind("escalate", "true or false", "After a fail or an unobserved, also try the next plane.", (*decoder).boolean, func(c *Case) *bool { return &c.Escalate }),
		bind("writes_for_real", "true or false", "It changes an app that outlives it. To admit it then takes `setup` that puts the app back, or your consent.",
			(*decoder).boolean, func(c *Case) *bool { return &c.WritesForReal }),
		bind("replay", "disturbance", "Disturbs every attempt in this way, as a [diagnosis](flakes.md) spells it, so that a mended race stays tested.", (*decoder).disturbance, func(c *Case) *string { return &c.Replay }),
		bind("timeout", "duration", "Each step's deadline. The default is 5s.", (*decoder).duration, func(c *Case) *time.Duration { return &c.Timeout }),
		elsewhere[Case]("matrix", "map of lists", "Makes one case of each combination, with `${{ matrix.NAME }}` filled in."),
		elsewhere[Case]("params", "map", "Values for `${{ params.NAME }}`."),
		elsewhere[Case]("flows", "map of step lists", "Named lists of steps, for `use`."),
		custom(Key{"secrets", "list", "Environment variables whose values can be used as `${{ secrets.NAME }}` and are never stored."}, (*decoder).secrets),
		custom(Key{"services", "map", "Programs that run in the background, by name, started in order after `setup`."}, (*decoder).services),
	}, within(sandboxFields, func(c *Case) *Sandbox { return &c.Sandbox }), modelFields, []field[Case]{
		custom(Key{"regions", "map of regions", "Names blocks of cells for `within`, where a program draws no borders."}, (*decoder).namedRegions),
		bind("mask", "list of masks", "Hidden in every snapshot, and not counted as change while the screen settles.", listOf((*decoder).mask), func(c *Case) *[]Mask { return &c.Masks }),
		bind("setup", "list of commands", "Run before the services and the trigger.", listOf((*decoder).task), func(c *Case) *[]Task { return &c.Setup }),
		custom(Key{"trigger", "map", "Starts the target."}, (*decoder).trigger),
		bind("steps", "list of steps", "What to do and to check, in order.", (*decoder).steps, func(c *Case) *[]Step { return &c.Steps }),
		bind("oracles", "list of oracles", "Checks, after the steps, on evidence that does not come from the driver.", listOf((*decoder).ownOracle), func(c *Case) *[]Oracle { return &c.Oracles }),
		elsewhere[Case]("controls", "map", "Shows that the case can tell good from bad."),
		bind("cleanup", "list of commands", "Run last, whatever happened.", listOf((*decoder).task), func(c *Case) *[]Task { return &c.Cleanup }),
	}),
	instead: map[string]string{
		"owner": inQuarantine, "reason": inQuarantine, "expires": inQuarantine,
		"name": "write id", "description": "write scenario", "teardown": "write cleanup", "skip": "write status: blocked or status: draft",
		"run": "put it under trigger, or in a step", "command": "write trigger: {run: …}", "size": "put it under trigger", "url": "put it under trigger", "oracle": "write oracles", "known_bad": "put it under controls", "control": "write controls",
		"expect": "put it in a list under steps", "build": "put it in assay.yaml", "cases": "put a line of --- between cases",
	},
}

var requiresTable = table[Requires]{what: "requires", fields: []field[Requires]{
	bind("os", "list", "Any of linux, darwin (or macos), freebsd, openbsd, netbsd and windows.", listOf((*decoder).system), func(r *Requires) *[]string { return &r.OS }),
	bind("arch", "list", "Any of amd64, arm64, arm, 386, riscv64, ppc64le and s390x.", listOf(oneOf("architecture", "amd64", "arm64", "arm", "386", "riscv64", "ppc64le", "s390x")), func(r *Requires) *[]string { return &r.Arch }),
	bind("programs", "list", "Programs that must be on PATH.", words, func(r *Requires) *[]string { return &r.Programs }),
	bind("env", "list", "Variables that must be set.", listOf((*decoder).variableName), func(r *Requires) *[]string { return &r.Env }),
}}

// sandboxFields may stand in a case or in its trigger, and add up.
var sandboxFields = []field[Sandbox]{
	bind("fixtures", "folder", "Copied into the working folder. It is relative to the file.", (*decoder).folder, func(s *Sandbox) *string { return &s.Fixtures }),
	custom(Key{"files", "map of path to text", "Written into the working folder, or under `~/`, after the fixtures."}, func(d *decoder, n *node, s *Sandbox) {
		for _, p := range d.entries(n, "a map of paths to contents") {
			s.Files = append(s.Files, d.file(p))
		}
	}),
	custom(Key{"pass_env", "list", "Variables to let through from the caller. A name may end in `*`."}, func(d *decoder, n *node, s *Sandbox) {
		s.PassEnv = append(s.PassEnv, words(d, n)...)
	}),
	custom(Key{"env", "map", "Variables for everything that the case runs. `null` unsets one."}, func(d *decoder, n *node, s *Sandbox) {
		s.Env = append(s.Env, d.environment(n)...)
	}),
}

var fileTable = table[File]{what: "a file", fields: []field[File]{
	bind("content", "text", "What the file holds.", (*decoder).maybeText, func(f *File) *Text { return &f.Content }),
	bind("executable", "true or false", "Whether it can be run. The default is whether it starts with `#!`.", (*decoder).boolean, func(f *File) *bool { return &f.Executable }),
}, instead: map[string]string{"mode": "write executable: true", "text": "write content"}}

var triggerTable = table[Case]{
	what: "a trigger",
	fields: slices.Concat([]field[Case]{
		bind("run", "command", "The target. A list is its arguments; a string goes to `sh -c`.", pointerTo((*decoder).command), func(c *Case) **Command { return &c.Trigger.Run }),
		custom(Key{"adapter", "name", "What drives it. The default is the cheapest that is enough."}, func(d *decoder, n *node, c *Case) {
			c.Trigger.Adapter, c.Trigger.AdapterPos = d.name(n), n.pos
		}),
		bind("size", "COLSxROWS", "The terminal's size. The default is 80x24.", (*decoder).size, func(c *Case) *Size { return &c.Trigger.Size }),
		bind("emulator", "cvt or vt10x", "The default is cvt; vt10x stands for an older terminal.", oneOf("emulator", "cvt", "vt10x"), func(c *Case) *string { return &c.Trigger.Emulator }),
		custom(Key{"theme", "dark or light", "How the terminal answers when asked for its colours. The default is dark."},
			func(d *decoder, n *node, c *Case) { c.Trigger.Light = oneOf("theme", "dark", "light")(d, n) == "light" }),
		custom(Key{"widths", "codepoints or clusters", "With clusters, an emoji sequence takes two cells, as under mode 2027. The default is codepoints."},
			func(d *decoder, n *node, c *Case) {
				c.Trigger.Clusters = oneOf("way to measure", "codepoints", "clusters")(d, n) == "clusters"
			}),
		bind("rewrap", "true or false", "Whether a resize wraps the main screen anew, or cuts its lines. The default is true.",
			pointerTo((*decoder).boolean), func(c *Case) **bool { return &c.Trigger.Rewrap }),
		bind("confined", "true or false", "The programs on its terminals can write, signal and connect only within the attempt; see [confinement](explore.md#confinement).",
			(*decoder).boolean, func(c *Case) *bool { return &c.Trigger.Confined }),
		custom(Key{"cwd", "folder", "Runs the case there, and not in the fresh folder, which still gets the files. It is relative to the file."}, func(d *decoder, n *node, c *Case) {
			c.Trigger.Cwd, c.Trigger.CwdBase = d.text(n), filepath.Dir(n.pos.File)
		}),
		bind("horizon", "duration", "How far ahead a timer keeps a terminal's program from being at rest. The default is 1s.", (*decoder).duration, func(c *Case) *time.Duration { return &c.Trigger.Horizon }),
		bind("settle", "duration", "Counts a screen that is quiet for this long as idle, whatever the system says.", (*decoder).duration, func(c *Case) *time.Duration { return &c.Trigger.Settle }),
		custom(Key{"timezone", "name", "The time zone of the page or the program, such as Europe/Paris. The default is UTC."},
			func(d *decoder, n *node, c *Case) {
				c.Trigger.TimeZone = d.timeZone(n)
				c.Trigger.Page.TimeZone = c.Trigger.TimeZone
			}),
		elsewhere[Case]("stop", "key, step or list of steps", "A polite way to quit, tried before teardown. It cannot change the verdict."),
		bind("grace", "duration", "How long teardown waits between TERM and KILL. The default is 1s.", (*decoder).duration, func(c *Case) *time.Duration { return &c.Trigger.Grace }),
	}, within(pageFields, func(c *Case) *Page { return &c.Trigger.Page }), within(slices.Concat(sessionFields, deviceFields), func(c *Case) *Session { return &c.Trigger.Session }),
		within(sandboxFields, func(c *Case) *Sandbox { return &c.Sandbox })),
	instead: map[string]string{
		"command": "write run", "cmd": "write run", "args": "write run as a list", "dir": "write cwd", "time_zone": "write timezone", "browser": "write adapter: cdp or bidi",
		"cols": "write size: 80x24", "rows": "write size: 80x24", "width": "write size: 80x24", "height": "write size: 80x24",
		"timeout": "put it beside trigger", "setup": "put it beside trigger", "secrets": "put it beside trigger",
		"services": "put it beside trigger", "cleanup": "put it beside trigger", "steps": "put it beside trigger",
	},
}

// readCase decodes one document, for one combination of its matrix.
func (d *decoder) readCase(doc *node, defaultID string) *Case {
	c := &Case{
		Name: defaultID, Pos: doc.pos, Status: Live, Timeout: DefaultTimeout, Budget: defaultBudget,
		Trigger: Trigger{Size: Size{Cols: 80, Rows: 24}, Grace: DefaultGrace, Page: Page{Viewport: defaultViewport, Locale: defaultLocale, TimeZone: defaultTimeZone}},
	}
	d.flows, d.holes = doc.get("flows"), []string{"work", "dir", "root", "home", "handle", "bin"}
	began := d.known
	c.Params = d.params(doc.get("params"))
	d.known = d.bindAll(d.known, "params.", d.entries(doc.get("params"), "a map of parameters"))
	mistakes := len(*d.problems)
	known := caseTable.read(d, doc, c)

	trigger := doc.get("trigger")
	// The stop is read last, as it may use what the steps captured. A default needs something to stop.
	if stop := trigger.get("stop"); stop != nil && (len(d.terminals) > 0 || !stop.isDefault() || d.lenient) {
		d.onPage = d.hasPage
		c.Trigger.Stop = d.stop(stop)
		d.noModelIn(stop, "trigger.stop", c.Trigger.Stop)
	}
	if len(*d.problems) == mistakes && !d.lenient { // after a mistake, the kind of target is in doubt
		d.checkScopes(doc, c)
	}
	if c.Quarantine != nil && c.Status != Flaky && c.Status != "" && !d.lenient {
		d.fail(doc.get("quarantine"), "add that, or remove this", "a quarantine needs status: flaky")
	}
	if !c.UsesModel() {
		used := doc.without("params").mentioned("params.", nil)
		c.Params = slices.DeleteFunc(c.Params, func(p Setting) bool { return !slices.Contains(used, p.Name) })
	}
	d.placeOracles(c)
	c.Proxied = doc.mentions(".proxy_port") || slices.ContainsFunc(c.AllOracles(), func(o Oracle) bool { return o.Source.Kind == RequestSource })
	if c.Hash = d.hash(doc, c.UsesModel()); known {
		d.controls(doc, c, began)
	}
	if c.Checks = d.checks; known && !d.lenient && !doc.has("steps", "oracles") && len(d.terminals) == 0 {
		d.fail(doc, "give it a trigger and steps", "the case does nothing")
	}
	return c
}

func (d *decoder) ownOracle(n *node) Oracle {
	d.noteCheck("oracle", n)
	return d.oracle(n)
}

func (d *decoder) id(n *node) string {
	return parse(d, n, "an id", "leave out control characters, *, ?, [ and ]", func(s string) (string, bool) {
		return s, s != "" && !strings.ContainsAny(s, "*?[]") && !strings.ContainsFunc(s, unicode.IsControl)
	})
}

func (d *decoder) system(n *node) string {
	name := oneOf("system", "linux", "darwin", "macos", "freebsd", "openbsd", "netbsd", "windows")(d, n)
	return strings.Replace(name, "macos", "darwin", 1)
}

var variableRule = regexp.MustCompile(`^[^=\s\x00]+$`)

func (d *decoder) variableName(n *node) string {
	return parse(d, n, "a variable's name", "", func(s string) (string, bool) { return s, variableRule.MatchString(s) })
}

func (d *decoder) variables(n *node) []Variable {
	var vars []Variable
	for _, p := range d.entries(n, "a map of names to values") {
		vars = append(vars, Variable{Name: d.variableName(p.key), Value: d.maybeText(p.value)})
	}
	return vars
}

func (d *decoder) secrets(n *node, c *Case) {
	c.Secrets = listOf((*decoder).variableName)(d, n)
	for _, name := range c.Secrets {
		d.holes = append(d.holes, "secrets."+name)
	}
}

func (d *decoder) folder(n *node) string {
	path, ok := d.constant(n, "a folder")
	if !ok {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(n.pos.File), path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		d.fail(n, "the path starts from this file's folder", "there is no folder %q", n.value)
	}
	return path
}

func (d *decoder) file(p pair) File {
	var f File
	path, ok := d.constant(p.key, "a path")
	f.Path, f.InHome = strings.CutPrefix(path, "~/")
	if ok && (!filepath.IsLocal(f.Path) || filepath.Clean(f.Path) == ".") {
		d.fail(p.key, "use a relative path, or one under ~/", "%q is outside the attempt's folders", path)
	}
	value := d.resolve(p.value)
	if value.kind == mapNode {
		fileTable.read(d, value, &f)
	} else {
		f.Content = d.maybeText(value)
	}
	if value.get("executable") == nil {
		f.Executable = strings.HasPrefix(f.Content.String(), "#!")
	}
	return f
}

func (d *decoder) trigger(n *node, c *Case) {
	if n.kind != mapNode {
		d.fail(n, "write trigger: {run: COMMAND}", "expected a map for a trigger, found %s", n.describe())
	}
	known := n.kind == mapNode && triggerTable.read(d, n, c)
	d.checkTrigger(n)
	d.subject(n, c)
	d.hasPage, d.onPage, d.pixelsOnly = c.Trigger.HasSurface(), c.Trigger.HasSurface(), c.Trigger.Subject == AMachine
	// After a mistake here, the steps are not blamed for having no terminal.
	if !known || n.get("run") != nil || n.get("pane") != nil || d.hasPage {
		d.terminals = append(d.terminals, MainTerminal)
	}
	if reset := n.get("reset"); reset != nil && (len(d.terminals) > 0 || d.lenient) {
		c.Trigger.Session.Reset, c.Trigger.Session.HasReset = d.reset(reset), true
		d.noModelIn(reset, "trigger.reset", c.Trigger.Session.Reset)
	}
}

// disturbance reads one that involves no other case.
func (d *decoder) disturbance(n *node) string {
	const hint = "copy it from a diagnosis, in quotes; after:ID cannot be kept in a case"
	return parse(d, n, "a disturbance", hint, func(s string) (string, bool) {
		name, amount, _ := strings.Cut(s, ":")
		way, known := shake.Find(name)
		_, sound := way.Parse(amount)
		return s, known && sound && way.Form != shake.AfterCases
	})
}

// environment reads variables, of which null unsets one. A name with nothing after it is empty.
func (d *decoder) environment(n *node) []Variable {
	vars := d.variables(n)
	for i, v := range vars {
		if value := n.get(v.Name); value != nil && value.null() && !value.empty() {
			vars[i] = Variable{Name: v.Name, Unset: true}
		}
	}
	return vars
}
