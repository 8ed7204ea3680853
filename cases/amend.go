package cases

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Amendment is one change to a case that mends a flake. It has a Step, a Snapshot, a Service or a Size.
type Amendment struct {
	// Step counts from 1. It is to get Timeout as its deadline, or with SettleFirst a step before it that
	// waits for the screen to settle.
	Step        int           `json:"step,omitempty"`
	Timeout     time.Duration `json:"timeout_ns,omitempty"`
	SettleFirst bool          `json:"settle_first,omitempty"`
	// Snapshot is to get the pattern Mask as a mask.
	Snapshot string `json:"snapshot,omitempty"`
	Mask     string `json:"mask,omitempty"`
	// Service is to get a free port, wherever the case now has the number Port.
	Service string `json:"service,omitempty"`
	Port    int    `json:"port,omitempty"`
	// Size is a new trigger.size.
	Size Size `json:"size,omitzero"`
}

// Amended returns the text of a case's file as it is, and as it would be with an amendment.
func (c *Case) Amended(a Amendment) (before, after string, err error) {
	s, doc, err := openCase(c)
	if err != nil {
		return "", "", err
	}
	before = s.text
	err = s.amend(s.docs[doc], c, a)
	return before, s.text, err
}

// Amend writes an amendment into a case's file, and changes nothing else there.
func Amend(c *Case, a Amendment) error {
	s, doc, err := openCase(c)
	if err != nil {
		return err
	}
	if err := s.amend(s.docs[doc], c, a); err != nil {
		return fmt.Errorf("cannot change %s: %w", c.Pos, err)
	}
	return s.save()
}

func (s *source) amend(doc *node, c *Case, a Amendment) error {
	if a.Service != "" {
		return s.freePort(doc, a)
	}
	if a.Mask != "" {
		snapshots := c.Snapshots()
		i := slices.IndexFunc(snapshots, func(snapshot Snapshot) bool { return snapshot.Name == a.Snapshot })
		if i < 0 {
			return errMoved
		}
		return s.addMasks(snapshots[i], RegexMask(a.Mask))
	}
	if a.Step == 0 {
		trigger := doc.get("trigger")
		if trigger == nil || len(c.Snapshots()) > 0 {
			return errors.New("it has no trigger of its own, or has snapshots of the size that it has now")
		}
		return s.put(trigger, "size", fmt.Sprintf("%dx%d", a.Size.Cols, a.Size.Rows))
	}
	list := doc.get("steps")
	if list == nil || a.Step > len(c.Steps) {
		return errMoved
	}
	at := slices.IndexFunc(list.items, func(item *node) bool { return item.pos == c.Steps[a.Step-1].Pos })
	if at < 0 {
		return fmt.Errorf("step %d is not written in the case itself", a.Step)
	}
	if a.SettleFirst {
		if len(c.Controls) > 0 || slices.ContainsFunc(c.AllOracles(), func(o Oracle) bool { return o.Since > 0 }) {
			return errors.New("a control or an oracle may go by the numbers of its steps")
		}
		return s.insertItem(place{list, at}, "expect: {settled: true}")
	}
	step := list.items[at]
	if value := step.without("name", "timeout").pairs[0].value; value.has("timeout") {
		step = value
	}
	return s.put(step, "timeout", a.Timeout.String())
}

// put gives a key of a map a plain value, in the map's own style.
func (s *source) put(n *node, key, value string) error {
	given := &node{value: value}
	old := n.get(key)
	if old == nil {
		want := &node{kind: mapNode, pairs: append(slices.Clone(n.pairs), pair{&node{value: key}, given})}
		s.extend(n, key+": "+value)
		return s.expect(n, want)
	}
	if strings.Contains(old.value, "${{") {
		return fmt.Errorf("its %s is filled in", key)
	}
	start, end := s.extent(old)
	s.replace(start, end, value)
	return s.expect(old, given)
}

// freePort replaces a port's number in each text of a case.
func (s *source) freePort(doc *node, a Amendment) error {
	index := slices.Index(s.docs, doc)
	number := regexp.MustCompile(`\b` + strconv.Itoa(a.Port) + `\b`)
	if doc.get("services") == nil || doc.get("services").get(a.Service) == nil {
		return fmt.Errorf("the service %s is not written in the case itself", a.Service)
	}
	for {
		old := s.docs[index].firstText(number)
		if old == nil {
			return nil
		}
		value := number.ReplaceAllLiteralString(old.value, "${{ services."+a.Service+".port }}")
		start, end := s.extent(old)
		s.replace(start, end, quote(value))
		if err := s.expect(old, &node{value: value}); err != nil {
			return err
		}
	}
}

// firstText returns the first value in a tree that has a match, or nil.
func (n *node) firstText(pattern *regexp.Regexp) *node {
	if n.kind == scalarNode && pattern.MatchString(n.value) {
		return n
	}
	children := slices.Clone(n.items)
	for _, p := range n.pairs {
		children = append(children, p.value)
	}
	for _, child := range children {
		if found := child.firstText(pattern); found != nil {
			return found
		}
	}
	return nil
}
