package cases

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
)

// labels are the keys that say nothing about what a case does. The matrix and
// the flows count only through the parts that the case uses.
var labels = []string{"id", "scenario", "priority", "status", "quarantine", "admitted", "tags", "covers", "constraints", "fidelity", "gave_up", "matrix", "flows"}

// hash sums up the case that has just been read. The keys for models count only if it uses one.
func (d *decoder) hash(doc *node, usesModel bool) string {
	data := make([]byte, 0, 1024)
	for _, p := range doc.pairs {
		unused := !usesModel && slices.ContainsFunc(modelFields, func(f field[Case]) bool { return f.Name == p.key.value })
		if !unused && !slices.Contains(labels, p.key.value) {
			data = p.value.appendTo(p.key.appendTo(data))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.known)) {
		data = d.known[name].node.appendTo(append(data, name...))
	}
	for _, flow := range d.usedFlows {
		data = flow.appendTo(data)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func (n *node) appendTo(data []byte) []byte {
	data = binary.AppendUvarint(append(data, byte(n.kind)), uint64(len(n.value)+len(n.items)+len(n.pairs)))
	data = append(data, n.value...)
	for _, item := range n.items {
		data = item.appendTo(data)
	}
	for _, p := range n.pairs {
		data = p.value.appendTo(p.key.appendTo(data))
	}
	return data
}
