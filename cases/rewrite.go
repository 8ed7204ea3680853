package cases

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// source is a file's text, open for small changes that leave its comments, layout,
// encoding and line endings as they are.
type source struct {
	path string
	raw  []byte
	text string
	docs []*node
}

func openSource(path string) (*source, error) {
	raw, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := decodeText(raw)
	if err != nil {
		return nil, err
	}
	docs, problems := parseDocuments(path, text)
	return &source{path: path, raw: raw, text: string(text), docs: docs}, problems.Err()
}

var errMoved = errors.New("the file has changed since it was read")

// find returns the outermost node that starts at a place.
func (s *source) find(pos Pos) *node {
	for queue := slices.Clone(s.docs); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n.pos == pos {
			return n
		}
		queue = append(queue, n.items...)
		for _, p := range n.pairs {
			queue = append(queue, p.value)
		}
	}
	return nil
}

func (s *source) newline() string {
	if i := strings.IndexAny(s.text, "\r\n"); i >= 0 && s.text[i] == '\r' {
		return s.text[i : i+1+strings.Count(s.text[i+1:min(i+2, len(s.text))], "\n")]
	}
	return "\n"
}

// lineEnd returns where the line that an offset is on ends, and the next begins.
func (s *source) lineEnd(offset int) (end, next int) {
	i := strings.IndexAny(s.text[offset:], "\r\n")
	if i < 0 {
		return len(s.text), len(s.text)
	}
	if end = offset + i; strings.HasPrefix(s.text[end:], "\r\n") {
		return end, end + 2
	}
	return end, end + 1
}

func (s *source) offset(pos Pos) int {
	at := 0
	for range pos.Line - 1 {
		_, at = s.lineEnd(at)
	}
	at = len(s.text) - len(strings.TrimPrefix(s.text[at:], "\ufeff"))
	for range pos.Col - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

// extent returns where a scalar, or a list or map in brackets, starts and ends.
func (s *source) extent(n *node) (start, end int) {
	start = s.offset(n.pos)
	if n.kind == scalarNode && n.plain {
		return start, min(start+len(n.value), len(s.text))
	}
	if n.kind == scalarNode && strings.ContainsAny(s.text[start:min(start+1, len(s.text))], "|>") {
		return start, s.blockScalarEnd(start)
	}
	if n.kind == scalarNode {
		for end = start + 1; end < len(s.text); end++ {
			switch c := s.text[end]; {
			case c == '\\' && s.text[start] == '"', strings.HasPrefix(s.text[end:], "''") && s.text[start] == '\'':
				end++
			case c == s.text[start]:
				return start, end + 1
			}
		}
		return start, len(s.text)
	}
	for end = s.contentEnd(n); end < len(s.text) && s.text[end] != ']' && s.text[end] != '}'; end++ {
		if s.text[end] == '#' {
			end, _ = s.lineEnd(end)
		}
	}
	return start, min(end+1, len(s.text))
}

// contentEnd returns where the last thing in a list or a map ends.
func (s *source) contentEnd(n *node) int {
	var last *node
	switch {
	case len(n.items) > 0:
		last = n.items[len(n.items)-1]
	case len(n.pairs) > 0:
		last = n.pairs[len(n.pairs)-1].value
	default:
		return s.offset(n.pos) + 1
	}
	if last.kind != scalarNode && !last.flow {
		return s.contentEnd(last)
	}
	_, end := s.extent(last)
	return end
}

func (s *source) replace(start, end int, text string) { s.text = s.text[:start] + text + s.text[end:] }

// extend adds entries at the end of a list or a map, in its own style. An entry of a
// map is "key: value".
func (s *source) extend(n *node, entries ...string) {
	at := s.contentEnd(n)
	if n.flow {
		text := strings.Join(entries, ", ")
		if len(n.items)+len(n.pairs) > 0 {
			text = ", " + text
		}
		s.replace(at, at, text)
		return
	}
	lead := s.newline() + strings.Repeat(" ", n.pos.Col-1)
	if n.kind == listNode {
		lead += "- "
	}
	at, _ = s.lineEnd(at)
	s.replace(at, at, lead+strings.Join(entries, lead))
}

// inFlow returns a node's text as it may stand inside brackets.
func (s *source) inFlow(n *node) string {
	if n.kind == scalarNode && n.plain && strings.ContainsAny(n.value, ",[]{}?") {
		return quote(n.value)
	}
	start, end := s.extent(n)
	return s.text[start:end]
}

// literal writes text so that a case reads it back as it is, with nothing filled in.
func literal(text string) string { return quote(strings.ReplaceAll(text, "${{", "$${{")) }

// quote writes text as a YAML scalar on one line.
func quote(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return fmt.Sprintf("%q", text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// expect checks that the text now reads as it did, but with want in place of old. So a
// layout that the changes above misjudge is refused, and never damaged.
func (s *source) expect(old, want *node) error {
	docs, problems := parseDocuments(s.path, []byte(s.text))
	if len(problems) > 0 || !slices.EqualFunc(s.docs, docs, func(before, after *node) bool {
		return bytes.Equal(before.with(old, want).appendTo(nil), after.appendTo(nil))
	}) {
		return errors.New("its layout there is one that assay cannot safely change, as with an anchor")
	}
	s.docs = docs
	return nil
}

// encoded returns the text in the file's encoding.
func (s *source) encoded() ([]byte, error) {
	if utf16 := utf16Of(s.raw); utf16 != nil {
		return utf16.NewEncoder().Bytes([]byte(s.text))
	}
	return []byte(s.text), nil
}

func (s *source) save() error {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	data, err := s.encoded()
	if err != nil {
		return err
	}
	return replaceFile(path, s.raw, data)
}

// with returns the tree with one node replaced.
func (n *node) with(old, replacement *node) *node {
	if n == old {
		return replacement
	}
	out := *n
	out.items, out.pairs = slices.Clone(n.items), slices.Clone(n.pairs)
	for i, item := range out.items {
		out.items[i] = item.with(old, replacement)
	}
	for i, p := range out.pairs {
		out.pairs[i].value = p.value.with(old, replacement)
	}
	return &out
}

// replaceFile replaces a file in one step, unless it no longer holds was.
func replaceFile(path string, was, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".assay-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }() // it is gone if all went well
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, was) {
		return errors.Join(errMoved, err)
	}
	return os.Rename(temporary.Name(), path)
}

// parseValue reads a value as it would be written in a file.
func parseValue(text string) (*node, error) {
	docs, problems := parseDocuments("", []byte(text))
	if len(problems) > 0 || len(docs) != 1 {
		return nil, fmt.Errorf("%q is not a YAML value", text)
	}
	return docs[0], nil
}

// readsBack checks a value before it is written, so that no change leaves a file that does not load.
func readsBack[T any](text string, read func(*decoder, *node) T) error {
	n, err := parseValue(text)
	if err != nil {
		return err
	}
	var problems Problems
	if read(&decoder{problems: &problems}, n); len(problems) > 0 {
		return fmt.Errorf("cannot write %s: %s", text, problems[0].Message)
	}
	return nil
}
