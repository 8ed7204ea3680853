// Package crash recognizes what the runtimes of common languages print as a program dies.
package crash

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
)

// Report is the gist of what a runtime printed.
type Report struct {
	// Message says what went wrong, as in "IndexError: list index out of range".
	Message string
	// Place is the innermost line of source that it names, as in "todo.py:41", if it names any.
	Place string
	// Caught says that a framework printed it, and that the program may then exit with 0.
	Caught bool
}

// format is how one runtime reports. The first group of message is the message. The first two of place are a file
// and a line.
type format struct {
	// mark is found only in such a report. Without one, message is.
	mark, message, place func() *regexp.Regexp
	// innermostLast says that the calls are listed from the outside in, before the message.
	innermostLast bool
	caught        bool
}

var (
	re            = pattern.Lazy
	pythonMessage = re(`(?m)^((?:\w+\.)*\w+(?:: .*|Error|Exception|Interrupt|Exit|Iteration|Empty|Full))\s*$`)
	goPlace       = re(`(?m)^\s*(\S+\.go):(\d+)`)
	anyPlace      = re(`([\w./@+-]+\.[A-Za-z]\w*):(?:line )?(\d+)`)
)

var formats = []format{
	{ // Textual, and others that use Rich
		mark: re(`─ Traceback \(most recent call last\) ─`), message: pythonMessage, place: re(`(\S+\.py):(\d+) in `),
		innermostLast: true, caught: true,
	},
	{
		mark: re(`Traceback \(most recent call last\):`), message: pythonMessage,
		place: re(`File "([^"]+)", line (\d+)`), innermostLast: true,
	},
	{ // Bubble Tea
		mark: re(`Caught panic:\s+[^\n]+\s+Restoring terminal`), message: re(`Caught panic:\s+(.+)`), place: goPlace,
		caught: true,
	},
	{ // Go
		mark: re(`(?s)(?:panic|fatal error): .*goroutine \d+ `), message: re(`((?:panic|fatal error): .+)`),
		place: goPlace,
	},
	{mark: re(`panicked at `), message: re(`panicked at (?:\S+:\n)?(.+)`), place: anyPlace},
	{mark: re(`The application panicked \(crashed\)`), message: re(`Message: +(.+)`), place: anyPlace},
	{mark: re(`Exception in thread "`), message: re(`Exception in thread "[^"]*" (.+)`), place: anyPlace},
	{mark: re(`Unhandled exception[.:] `), message: re(`Unhandled exception[.:] (.+)`), place: anyPlace},
	{ // Node quotes the line that threw, whatever was thrown, and signs the report
		mark:    re(`\S+:\d+\n.*\n\s*\^+ *\n(?s:.*)\nNode\.js v\d`),
		message: re(`(?m)^\s*\^+ *\n+(.+)`), place: re(`(?m)([^\s(]+):(\d+)(?::\d+\)?)?$`),
	},
	{ // other JavaScript
		mark: re(`(?s)(?:Error|Exception|ERROR|error)\b.*\n\s+` +
			`(?:(?:at|-) .*\.[cm]?[jt]sx?|at [^\n]*/[^\s:]+):\d+:\d+`),
		message: re(`(?m)((?:\b\w*(?:Error|Exception)|^error)(?: \[\w+\])?: .*|ERROR +.+)`),
		place:   re(`(?:at|-) (?:.*\()?(\S+):(\d+):\d+`),
	},
	{mark: re(`\S+:\d+:in [\x60'].*': .+\([\w:]+\)`), message: re(`': (.+\([\w:]+\))`), place: re(`(\S+):(\d+):in `)},
	{mark: re(`.+\n\s*stack traceback:`), message: re(`(.+)\n\s*stack traceback:`), place: re(`(\S+):(\d+): `)},
	{mark: re(`(?:PHP )?Fatal error: +Uncaught`), message: re(`Uncaught (.+)`), place: anyPlace},
	{mark: re(`ERROR: \w+Sanitizer: `), message: re(`ERROR: (\w+Sanitizer: \S+)`), place: anyPlace},
	{mark: re(`.*Assertion .+ failed`), message: re(`(Assertion .+ failed)`), place: anyPlace},
	{ // Perl. A program that dies on purpose ends its message with a newline, and then no line is named.
		mark: re(`(?m).+ at \S+ line \d+(?:, <\w*> \w+ \d+)?\.\s*\z`), message: re(`(.+) at \S+ line \d+`),
		place: re(` at (\S+) line (\d+)`),
	},
	{ // shells
		mark:    re(`\S+: line \d+: .*(?:unbound variable|bad array subscript|division by 0|syntax error).*\s*\z`),
		message: re(`line \d+: (.+)`), place: re(`(\S+): line (\d+): `),
	},
}

// plumbing matches the files of a runtime, and those through which a framework catches a panic.
var plumbing = re(`(?:^|/)(?:runtime|internal/runtime)/|^node:|^<anonymous|/rustc/|/bubbletea\b`)

// Find looks for a report in the last output of a program, from which the escapes have been removed.
func Find(output []byte) (Report, bool) {
	const head, tail = 32 << 10, 32 << 10
	text := string(output)
	if len(text) > head+tail { // Go prints the message first, and then every goroutine
		text = text[:head] + "\n" + text[len(text)-tail:]
	}
	for _, f := range formats {
		if at := f.mark().FindStringIndex(text); at != nil {
			return f.read(text[strings.LastIndexByte(text[:at[0]], '\n')+1:]), true
		}
	}
	return Report{}, false
}

func (f format) read(text string) Report {
	const longest = 200
	r := Report{Caught: f.caught}
	if at := f.message().FindStringSubmatchIndex(text); at != nil {
		r.Message = strings.TrimSpace(text[at[2]:at[3]])
		if f.innermostLast {
			text = text[:at[2]]
		}
	}
	r.Message = strings.ToValidUTF8(r.Message[:min(len(r.Message), longest)], "")
	r.Message = cmp.Or(r.Message, "an error that nothing caught")
	for _, match := range f.place().FindAllStringSubmatch(text, -1) {
		if !plumbing().MatchString(match[1]) && (r.Place == "" || f.innermostLast) {
			r.Place = path.Base(match[1]) + ":" + match[2]
		}
	}
	return r
}

// Interrupted reports whether it is only how Python ends on ctrl+c.
func (r Report) Interrupted() bool { return strings.HasPrefix(r.Message, "KeyboardInterrupt") }
