package cases

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// SchemaName is the file, in a project's root, that case files name for their editors.
const SchemaName = "assay.schema.json"

// schema is as much of JSON Schema, draft 7, as the format needs. Its "properties" bear only on a map and
// its "items" only on a list, so one schema serves a value that may be text, a map or a list of those.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Description string             `json:"description,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterns    map[string]*schema `json:"patternProperties,omitempty"`
	Others      *bool              `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// holds says which map a key's value is, or is a list of. A key is given alone, or after its own map's
// title where it means something else elsewhere. A "*" stands for names that the author chooses.
func holds() map[string]string {
	step, target := stepTable.what, targetTable.what
	nested := map[string]string{
		"quarantine": quarantineTable.what, "admitted": admissionTable.what, "requires": requiresTable.what,
		"trigger": triggerTable.what, "files": "*" + fileTable.what, "services": "*" + serviceTable.what,
		"tools": "*" + toolTable.what, "flows": "*" + flowTable.what, "setup": taskTable.what,
		"cleanup": taskTable.what, "build": taskTable.what, "ready": readyTable.what, "model": modelTable.what,
		"budget": budgetTable.what, "steps": step, "stop": step, "reset": step, "mask": maskTable.what,
		"region": regionTable.what, expectTable.what + ".cursor": cellTable.what,
		"area": areaTable.what, "oracles": oracleTable.what,
		"controls": controlsTable.what, "known_bad": controlTable.what, "defaults": caseTable.what,
		"regions": "*" + regionTable.what, "not": expectTable.what, "if": expectTable.what, "until": expectTable.what,
		"within": containerTable.what, "from": target, "of": target, "snapshot": snapshotTable.what,
		"use":     useTable.what,
		"request": requestTable.what, "tolerance": toleranceTable.what, "stdout": matchTable.what,
		"stderr": matchTable.what, "changed": editTable.what, dragTable.what + ".to": target,
		oracleTable.what + ".http": httpTable.what, oracleTable.what + ".sql": sqlTable.what,
	}
	for _, k := range stepKinds {
		if len(k.maps) > 0 {
			nested[step+"."+k.Name] = k.maps[0].Title
		}
	}
	return nested
}

var choices = map[string][]string{
	"status":   {"live", "draft", "flaky", "blocked", "known-bug"},
	"priority": {"P0", "P1", "P2", "P3"}, "emulator": {"cvt", "vt10x"}, "provider": {"anthropic", "openai", "command"},
	"adapter": {"exec", "pty", "tmux", "dom", "cdp", "bidi", "attach", "desktop", "vnc", "adb"}, "role": roles, "mode": modeNames, "needs": needNames,
	"observe": observerNames, "button": {"left", "middle", "right"}, "direction": {"up", "down", "left", "right"}, "kind": {"tree", "image"},
	"theme": {"dark", "light"}, "widths": {"codepoints", "clusters"}, "cursor_shape": cursorShapes,
	"press": {"enter", "esc", "tab", "up", "down", "left", "right", "backspace", "ctrl+c"},
}

func definition(title string) string { return strings.ReplaceAll(title, " ", "-") }

// Schema returns the JSON Schema of case files and of assay.yaml. It is for editors: it knows every key
// and what it means, and leaves the values to assay check.
func Schema() []byte {
	root, nested := &schema{Dialect: "http://json-schema.org/draft-07/schema#", Definitions: map[string]*schema{}}, holds()
	var define func(title string) *schema
	define = func(title string) *schema {
		ref := &schema{Ref: "#/definitions/" + definition(title)}
		if root.Definitions[definition(title)] != nil {
			return ref
		}
		s := &schema{Items: ref, Properties: map[string]*schema{"<<": {}}, Others: new(false)}
		root.Definitions[definition(title)] = s
		sections := Reference()
		for _, k := range sections[slices.IndexFunc(sections, func(s Section) bool { return s.Title == title })].Keys {
			property := &schema{Description: k.Doc + " (" + k.Form + ")", Examples: choices[k.Name]}
			inner, listed := nested[title+"."+k.Name]
			if !listed {
				inner = nested[k.Name]
			}
			if named, ok := strings.CutPrefix(inner, "*"); ok {
				property.Patterns = map[string]*schema{"": define(named)}
			} else if inner != "" {
				property.AllOf = []*schema{define(inner)}
			}
			s.Properties[k.Name] = property
		}
		return ref
	}
	define(configTable.what)
	root.Definitions[definition(flowTable.what)].Items = define(stepTable.what)
	root.Properties, root.Patterns, root.Others = maps.Clone(root.Definitions[definition(caseTable.what)].Properties), map[string]*schema{"^x-": {}}, new(false)
	maps.Copy(root.Properties, root.Definitions[definition(configTable.what)].Properties)
	data, _ := json.Marshal(root) // it is plain data
	return append(data, '\n')
}
