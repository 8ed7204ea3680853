package cases

import (
	"errors"
	"slices"
	"strings"
)

// This file changes the steps in a list of a source, in the list's own style.

// parseStep reads a step that is written on one line.
func parseStep(written string) (*node, error) {
	n, err := parseValue(written)
	if err != nil || n.kind != mapNode || strings.ContainsAny(written, "\r\n") {
		return nil, errors.New(`that is no whole step: close its brackets, and put text with ": " or " #" in quotes`)
	}
	return n, nil
}

func (s *source) lineStart(offset int) int { return strings.LastIndexAny(s.text[:offset], "\r\n") + 1 }

// indentAt returns the blanks that start the line of an offset.
func (s *source) indentAt(offset int) string {
	line := s.text[s.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

// itemExtent returns where a step starts and ends, whether or not it has braces.
func (s *source) itemExtent(item *node) (start, end int) {
	if start = s.offset(item.pos); s.text[start] == '{' {
		return s.extent(item)
	}
	return start, s.contentEnd(item)
}

// expectItems checks that a list now reads as it did, but for the items from one index up to another.
func (s *source) expectItems(p place, upTo int, items ...*node) error {
	want := slices.Replace(slices.Clone(p.list.items), p.at, upTo, items...)
	return s.expect(p.list, &node{kind: listNode, items: want})
}

func (s *source) insertItem(p place, written string) error {
	added, err := parseStep(written)
	if err != nil {
		return err
	}
	switch last := len(p.list.items) - 1; {
	case p.list.flow && p.at > last:
		_, end := s.itemExtent(p.list.items[last])
		s.replace(end, end, ", "+added.oneLine())
	case p.list.flow:
		start := s.offset(p.item().pos)
		s.replace(start, start, added.oneLine()+", ")
	case p.at > 0:
		_, end := s.itemExtent(p.list.items[p.at-1])
		end, _ = s.lineEnd(end)
		s.replace(end, end, s.newline()+s.indentAt(s.offset(p.list.pos))+"- "+written)
	default:
		start := s.aboveComments(s.lineStart(s.offset(p.list.pos)))
		s.replace(start, start, s.indentAt(s.offset(p.list.pos))+"- "+written+s.newline())
	}
	return s.expectItems(p, p.at, added)
}

// aboveComments returns the start of the comment lines that stand just above a line, and so belong to it.
func (s *source) aboveComments(line int) int {
	for line > 0 {
		above := s.lineStart(line - len(s.newline()))
		if !strings.HasPrefix(strings.TrimSpace(s.text[above:line]), "#") {
			break
		}
		line = above
	}
	return line
}

// replaceItem moves any comments from within the old step to above the new one.
func (s *source) replaceItem(p place, written string) error {
	added, err := parseStep(written)
	if err != nil {
		return err
	}
	if p.list.flow {
		written = added.oneLine()
	}
	start, end := s.itemExtent(p.item())
	comments := s.commentsIn(p.item(), start, end)
	s.replace(start, end, written)
	line, indent := s.lineStart(start), s.indentAt(start)
	for _, comment := range slices.Backward(comments) {
		s.replace(line, line, indent+comment+s.newline())
	}
	return s.expectItems(p, p.at+1, added)
}

func (s *source) commentsIn(n *node, start, end int) (comments []string) {
	scalarEnds := map[int]int{}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, queue[0].items...)
		for _, p := range queue[0].pairs {
			queue = append(queue, p.key, p.value)
		}
		if queue[0].kind == scalarNode {
			from, to := s.extent(queue[0])
			scalarEnds[from] = to
		}
	}
	for at := start; at < end; at = max(at+1, scalarEnds[at]) {
		if s.text[at] == '#' {
			lineEnd, _ := s.lineEnd(at)
			comments = append(comments, s.text[at:lineEnd])
			at = lineEnd - 1
		}
	}
	return comments
}

func (s *source) removeItem(p place) error {
	start, end := s.itemExtent(p.item())
	items := p.list.items
	switch {
	case p.list.flow && p.at+1 < len(items):
		end += len(s.text[end:]) - len(strings.TrimLeft(s.text[end:], ", "))
	case p.list.flow:
		start = len(strings.TrimRight(s.text[:start], ", "))
	case len(items) == 1:
		s.replace(s.lineStart(start), end, s.indentAt(start)+"  []")
		return s.expectItems(p, p.at+1)
	default:
		start = s.lineStart(start)
		_, end = s.lineEnd(end)
	}
	s.replace(start, end, "")
	return s.expectItems(p, p.at+1)
}

// startSteps gives its first step to a case that has none.
func (s *source) startSteps(doc *node, written string) error {
	added, err := parseStep(written)
	if err != nil {
		return err
	}
	list := &node{kind: listNode, items: []*node{added}}
	text := s.newline() + strings.Repeat(" ", doc.pos.Col-1) + "  - " + written
	if doc.flow {
		text = " " + list.oneLine()
	}
	empty := doc.get("steps")
	if empty == nil {
		s.extend(doc, "steps:"+text)
		want := append(slices.Clone(doc.pairs), pair{&node{value: "steps"}, list})
		return s.expect(doc, &node{kind: mapNode, pairs: want})
	}
	start, end := s.extent(empty)
	s.replace(len(strings.TrimRight(s.text[:start], " \r\n")), end, text)
	return s.expect(empty, list)
}

// blockScalarEnd returns where the text ends that a "|" or a ">" at an offset brings in.
func (s *source) blockScalarEnd(start int) int {
	end, next := s.lineEnd(start)
	depth := 0
	for next < len(s.text) {
		line := next
		var lineEnd int
		lineEnd, next = s.lineEnd(line)
		if strings.TrimSpace(s.text[line:lineEnd]) == "" {
			continue
		}
		if depth == 0 {
			depth = max(len(s.indentAt(line)), len(s.indentAt(start))+1)
		}
		if len(s.indentAt(line)) < depth {
			break
		}
		end = lineEnd
	}
	return end
}
