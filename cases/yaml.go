package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Limits on one file, far above real use.
const (
	maxFileBytes = 4 << 20
	maxNodes     = 1 << 20 // in one document, with aliases expanded
	maxDepth     = 64
)

// yamlFile turns one file's documents into nodes.
type yamlFile struct {
	path     string
	lines    [][]byte
	skipped  int // lines before the part being parsed
	anchored map[*yaml.Node]*node
	problems Problems
	// merged counts the keys that << has brought in.
	merged int
}

// readDocuments returns a file's documents, less the empty ones. After a syntax
// error it goes on with the next document.
func readDocuments(path string) ([]*node, Problems) {
	data, err := readFile(path)
	if err == nil {
		data, err = decodeText(data)
	}
	if err != nil {
		ofSystem := errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
		return nil, Problems{{Pos: Pos{File: path, Line: 1, Col: 1}, Message: err.Error(), ofSystem: ofSystem}}
	}
	return parseDocuments(path, data)
}

// readFound is readDocuments for a file that nobody named. It refuses a pipe, which might never be written to.
func readFound(path string) ([]*node, Problems) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, Problems{{Pos: Pos{File: path, Line: 1, Col: 1}, Message: "this is not a plain file"}}
	}
	return readDocuments(path)
}

// jsonEscape matches the one escape of JSON that YAML lacks, a surrogate pair, and an escaped
// backslash so that what follows it is left alone.
var jsonEscape = regexp.MustCompile(`\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)`)

var newerVersion = regexp.MustCompile(`(?m)^%YAML 1\.2`)

func joinSurrogates(escape []byte) []byte {
	var text string
	if json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &text) != nil || text == `\` {
		return escape
	}
	return []byte(text)
}

func parseDocuments(path string, data []byte) ([]*node, Problems) {
	f := yamlFile{path: path, anchored: map[*yaml.Node]*node{}}
	// Files that were joined together have a byte order mark in the middle.
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n\ufeff"), []byte("\n"))
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if !utf8.Valid(data) {
		valid := len(bytes.SplitN(bytes.ToValidUTF8(data, []byte{0}), []byte{0}, 2)[0])
		return nil, Problems{{Pos: f.posAt(data, valid), Message: "this is not UTF-8 or UTF-16 text", Hint: "save the file as UTF-8"}}
	}
	if bytes.Contains(data, []byte("%YAML")) { // the parser reads both versions, and admits to one
		data = newerVersion.ReplaceAll(data, []byte("%YAML 1.1"))
	}
	if json.Valid(data) {
		data = jsonEscape.ReplaceAllFunc(data, joinSurrogates)
	}
	var docs []*node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return docs, f.problems
		}
		if err != nil {
			if f.lines == nil {
				f.lines = bytes.SplitAfter(data, []byte("\n"))
			}
			const mostSyntaxErrors = 20 // each starts the parser anew
			if !f.syntaxError(err) || len(f.problems) >= mostSyntaxErrors {
				return docs, f.problems
			}
			decoder = yaml.NewDecoder(bytes.NewReader(bytes.Join(f.lines[f.skipped:], nil)))
			continue
		}
		if len(doc.Content) == 0 {
			continue
		}
		if n := f.convert(doc.Content[0], 0); n.size > maxNodes {
			f.report(n.pos, fmt.Sprintf("with its aliases expanded, this document has over %d values", maxNodes), "")
		} else if !n.null() {
			docs = append(docs, n)
		}
	}
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MB", maxFileBytes>>20)
	}
	return data, nil
}

// decodeText returns a file as UTF-8, with any byte order mark still in it.
func decodeText(data []byte) ([]byte, error) {
	if utf16 := utf16Of(data); utf16 != nil {
		return utf16.NewDecoder().Bytes(data)
	}
	return data, nil
}

func utf16Of(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

func (f *yamlFile) posAt(data []byte, offset int) Pos {
	before := data[:offset]
	start := bytes.LastIndexByte(before, '\n') + 1
	return Pos{File: f.path, Line: 1 + bytes.Count(before, []byte("\n")), Col: 1 + utf8.RuneCount(before[start:])}
}

func (f *yamlFile) report(pos Pos, message, hint string) {
	if len(f.problems) <= maxProblems {
		f.problems = append(f.problems, Problem{Pos: pos, Message: message, Hint: hint})
	}
}

// syntaxError reports an error, skips to the next document, and says whether
// there is one.
func (f *yamlFile) syntaxError(err error) bool {
	pos, message := Pos{File: f.path, Line: f.skipped + 1, Col: 1}, err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		mark := load.Mark
		// An unclosed quote or key is noticed late, far from where it began.
		if load.ContextMark.Line > 0 && (strings.Contains(load.ContextMsg, "quoted scalar") || strings.Contains(load.ContextMsg, "simple key")) {
			mark = load.ContextMark
		}
		if mark.Line == 0 && mark.Index > 0 {
			rest := bytes.Join(f.lines[f.skipped:], nil)
			at := f.posAt(rest, min(mark.Index, len(rest)))
			mark.Line, mark.Column = at.Line, at.Col
		}
		pos.Line, pos.Col, message = f.skipped+max(mark.Line, 1), max(mark.Column, 1), load.Message
		if load.ContextMsg != "" {
			message += " " + load.ContextMsg
		}
	}
	line := min(pos.Line, len(f.lines)) - 1
	f.report(pos, "invalid YAML: "+message, syntaxHint(string(bytes.Join(f.lines[max(line-3, 0):line+1], nil)), string(f.lines[line]), message))
	from := max(line, f.skipped+1)
	if from >= len(f.lines) {
		return false
	}
	next := slices.IndexFunc(f.lines[from:], func(l []byte) bool { return bytes.HasPrefix(l, []byte("---")) })
	f.skipped = from + next
	return next >= 0
}

var (
	unquotedHole = regexp.MustCompile(`[\[{][^"']*\$\{\{`)
	slashComment = regexp.MustCompile(`(?m)^\s*//`)
	loneSymbol   = regexp.MustCompile(`: [?:-](\s|$)`)
)

// syntaxHint is given the line of an error, and that with the few before it.
func syntaxHint(near, line, message string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t\u00a0"))]
	switch {
	case strings.ContainsAny(indent, "\t\u00a0") || strings.Contains(message, "tab character"):
		return "indent with plain spaces"
	case strings.Contains(near, ":\u00a0"):
		return "a colon here is followed by a no-break space; use a plain one"
	case strings.HasPrefix(line, "```"):
		return "remove the lines of ``` that came with it from Markdown"
	case slashComment.MatchString(near):
		return "a comment starts with #"
	case unquotedHole.MatchString(line):
		return `inside [ ] or { }, put quotes around text that holds ${{ … }}`
	case strings.Contains(message, "escape"):
		return "use single quotes to keep a backslash as it is"
	case strings.Contains(message, "mapping values") && strings.Count(line, ": ") > 1:
		return `put quotes around text that holds ": "`
	case strings.Contains(message, "unknown anchor"):
		return "an anchor lasts for one document, so share through defaults or flows; put quotes around text that starts with *"
	case strings.Contains(message, "anchor"), strings.Contains(message, "cannot start any token"), strings.Contains(message, "not allowed in this context") && loneSymbol.MatchString(line):
		return "put quotes around text that starts with a symbol"
	}
	return ""
}

func (f *yamlFile) convert(y *yaml.Node, depth int) *node {
	n := &node{pos: Pos{File: f.path, Line: f.skipped + y.Line, Col: y.Column}, size: 1, comment: y.LineComment, flow: y.Style&yaml.FlowStyle != 0}
	switch {
	case depth > maxDepth:
		f.report(n.pos, fmt.Sprintf("values are nested more than %d deep", maxDepth), "")
		return n
	case y.Kind == yaml.AliasNode:
		if target := f.anchored[y.Alias]; target != nil {
			return target
		}
		f.report(n.pos, fmt.Sprintf("the alias *%s is inside its own anchor", y.Value), "")
		return n
	case y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!"):
		f.report(n.pos, fmt.Sprintf("%s reads as a YAML tag", y.Tag), "put quotes around text that starts with !")
	}
	switch y.Kind {
	case yaml.SequenceNode:
		n.kind, n.items = listNode, make([]*node, len(y.Content))
		for i, item := range y.Content {
			n.items[i] = f.convert(item, depth+1)
			n.size = min(n.size+n.items[i].size, maxNodes+1)
		}
	case yaml.MappingNode:
		f.convertMap(n, y, depth)
	default:
		n.value, n.plain = y.Value, y.Style&^(yaml.TaggedStyle|yaml.FlowStyle) == 0
	}
	if y.Anchor != "" {
		f.anchored[y] = n
	}
	return n
}

func (f *yamlFile) convertMap(n *node, y *yaml.Node, depth int) {
	n.kind, n.pairs = mapNode, make([]pair, 0, len(y.Content)/2)
	seen := make(map[string]Pos)
	var merged []*node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := f.convert(y.Content[i], depth+1), f.convert(y.Content[i+1], depth+1)
		n.size = min(n.size+value.size, maxNodes+1)
		if value.empty() { // it has no place of its own
			value = &node{pos: key.pos, plain: true, comment: key.comment + value.comment, size: 1}
		}
		first, repeated := seen[key.value]
		switch {
		case key.kind != scalarNode:
			f.report(key.pos, "a key must be a word, not "+key.describe(), "put quotes around text that starts with { or [")
		case key.value == "<<" && key.plain && value.kind == listNode:
			merged = append(merged, value.items...)
		case key.value == "<<" && key.plain:
			merged = append(merged, value)
		case repeated:
			f.report(key.pos, fmt.Sprintf("%q is given twice, first on line %d", key.value, first.Line), duplicateHint(key.value, depth))
		default:
			seen[key.value], n.pairs = key.pos, append(n.pairs, pair{key, value})
		}
	}
	for _, m := range merged {
		if m.kind != mapNode {
			f.report(m.pos, "<< merges maps, not "+m.describe(), "")
		}
		f.merged += len(m.pairs)
		if f.merged > maxNodes {
			f.report(n.pos, fmt.Sprintf("<< brings in over %d keys in this file", maxNodes), "")
			return
		}
		for _, p := range m.pairs {
			if _, have := seen[p.key.value]; !have {
				seen[p.key.value], n.pairs = p.key.pos, append(n.pairs, p)
			}
		}
	}
}

func duplicateHint(key string, depth int) string {
	if depth == 0 && key == "id" {
		return "put a line of --- between two cases"
	}
	return "keep one of them"
}
