package cases

import (
	"fmt"
	"slices"
	"strings"
)

// RegexMask returns a mask for a pattern, as it is written in a file.
func RegexMask(pattern string) string { return literal(pattern) }

// RegionMask returns a mask for a region, as it is written in a file.
func RegionMask(r Region) string {
	return fmt.Sprintf("{region: {row: %d, col: %d, rows: %d, cols: %d}}", r.Row, r.Col, r.Rows, r.Cols)
}

// AddMasks adds the masks that a snapshot lacks to its file, and changes nothing else there.
func AddMasks(snapshot Snapshot, masks ...string) error {
	masks = slices.DeleteFunc(slices.Clone(masks), func(mask string) bool {
		return slices.ContainsFunc(snapshot.Masks, func(m Mask) bool { return mask == RegexMask(m.Regex.String()) || mask == RegionMask(m.Region) })
	})
	if len(masks) == 0 {
		return nil
	}
	s, err := openSource(snapshot.Pos.File)
	if err != nil {
		return err
	}
	if err := s.addMasks(snapshot, masks...); err != nil {
		return err
	}
	return s.save()
}

func (s *source) addMasks(snapshot Snapshot, masks ...string) error {
	listed := "[" + strings.Join(masks, ", ") + "]"
	added, err := parseValue(listed)
	if err != nil {
		return err
	}
	n := s.find(snapshot.Pos)
	name := n
	if n != nil && n.kind == mapNode {
		name = n.get("name")
	}
	if name == nil || name.value != snapshot.Name && !strings.Contains(name.value, "${{") {
		return errMoved
	}

	old, key := n, func(text string) *node { return &node{value: text} }
	var want *node
	switch have := n.get("mask"); {
	case n.kind == scalarNode:
		want = &node{kind: mapNode, pairs: []pair{{key("name"), n}, {key("mask"), added}}}
		start, end := s.extent(n)
		s.replace(start, end, "{name: "+s.inFlow(n)+", mask: "+listed+"}")
	case have == nil:
		want = &node{kind: mapNode, pairs: append(slices.Clone(n.pairs), pair{key("mask"), added})}
		s.extend(n, "mask: "+listed)
	case have.kind == listNode:
		old, want = have, &node{kind: listNode, items: slices.Concat(have.items, added.items)}
		s.extend(have, masks...)
	default:
		old, want = have, &node{kind: listNode, items: append([]*node{have}, added.items...)}
		start, end := s.extent(have)
		s.replace(start, end, "["+s.inFlow(have)+", "+listed[1:])
	}
	if err := s.expect(old, want); err != nil {
		return fmt.Errorf("cannot change %s: %w; add this to the snapshot by hand: mask: %s", snapshot.Pos, err, listed)
	}
	return nil
}
