package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/story"
)

// Install adds the hook for the project at root to its agent's settings, at the top of the work
// tree. All that the file holds stays as it is written. added is false if the hook was there.
func (h Hook) Install(ctx context.Context, root string) (path string, added bool, err error) {
	repo, _ := change.Open(ctx, root) // outside git, the top is the root
	top, dir := cmp.Or(repo.Top, root), h.top
	if rel, err := filepath.Rel(top, root); err == nil && rel != "." {
		dir += "/" + story.Quote(rel)
	}
	path = filepath.Join(top, h.file)
	file, mode := path, fs.FileMode(0o644)
	old, err := os.ReadFile(path)
	if info, statErr := os.Stat(path); err == nil && statErr == nil {
		mode = info.Mode().Perm()
		file, err = filepath.EvalSymlinks(path)
	} else if _, linkErr := os.Lstat(path); errors.Is(linkErr, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return path, false, err
	}
	data, err := h.addTo(h.mended(old), "assay -C "+dir+" gate --hook "+h.Name)
	if err != nil {
		return path, false, fmt.Errorf("%s is left as it is: %w", h.file, err)
	}
	if added = !bytes.Equal(data, old); added && mode&0o200 == 0 {
		return path, false, errors.New(h.file + " is read-only, and is left as it is")
	} else if added {
		err = replaceFile(file, data, mode)
	}
	if kept := recall(root); err == nil && kept.Base == "" {
		kept.Base = head(ctx, root)
		_ = kept.store(root) // the first check then finds a base of its own
	}
	return path, added, err
}

// mended puts right the command that an earlier release wrote into some settings.
func (h Hook) mended(settings []byte) []byte {
	if h.formerTop == "" {
		return settings
	}
	former := "assay -C " + strings.ReplaceAll(h.formerTop, `"`, `\"`)
	return bytes.ReplaceAll(settings, []byte(former), []byte("assay -C "+h.top))
}

var hooksOff = regexp.MustCompile(`"disableAllHooks"\s*:\s*true`)

// TurnedOff reports whether the settings at a path turn all hooks off.
func TurnedOff(path string) bool {
	data, _ := os.ReadFile(path) // what cannot be read turns nothing off
	return hooksOff.Match(data)
}

func (h Hook) entry(command string) []byte {
	type handler struct {
		Type    string `json:"type,omitempty"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	if encoder.SetEscapeHTML(false); h.flat {
		_ = encoder.Encode(handler{"", command, h.timeout}) // a buffer takes anything
		return b.Bytes()
	}
	_ = encoder.Encode(map[string][]handler{"hooks": {{"command", command, h.timeout}}})
	return b.Bytes()
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

func (h Hook) addTo(old []byte, command string) ([]byte, error) {
	text := bytes.TrimPrefix(old, []byte("\ufeff"))
	mark := old[:len(old)-len(text)]
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	doc, err := hujson.Parse(bytes.Clone(text))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	l := layout{newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		l.newline = "\r\n"
	}
	if m := firstIndent.FindSubmatch(text); m != nil {
		l.indent = string(m[1])
	}
	if h.flat {
		l.member(&doc, 1, "version", "1")
	}
	list := l.member(l.member(&doc, 1, "hooks", "{}"), 2, h.event, "[]")
	entries, ok := list.Value.(*hujson.Array)
	if !ok {
		return nil, fmt.Errorf("hooks.%s is not a list, or what holds it is not an object", h.event)
	}
	for v := range list.All() {
		if literal, ok := v.Value.(hujson.Literal); ok && (literal.String() == command || strings.HasSuffix(literal.String(), "assay gate --hook "+h.Name)) {
			return old, nil
		}
	}
	entries.Elements = append(entries.Elements, l.value(h.entry(command), 3, &entries.AfterExtra))
	return append(bytes.Clone(mark), doc.Pack()...), nil
}

// layout is how a file is indented.
type layout struct{ newline, indent string }

// value lays JSON out as the last thing at a depth. after is what stands before the closing bracket:
// its comments stay where they were, and so now come before the value.
func (l layout) value(data []byte, depth int, after *hujson.Extra) hujson.Value {
	lead := strings.Repeat(l.indent, depth)
	var b bytes.Buffer
	_ = json.Indent(&b, bytes.TrimSpace(data), lead, l.indent) // it is ours
	v, _ := hujson.Parse(bytes.ReplaceAll(b.Bytes(), []byte("\n"), []byte(l.newline)))
	v.BeforeExtra = hujson.Extra(string(bytes.TrimRight(*after, " \t\r\n")) + l.newline + lead)
	*after = hujson.Extra(l.newline + strings.Repeat(l.indent, depth-1))
	return v
}

// member returns an object's value for a name, which it adds if need be. For what is not an object it
// returns the zero Value.
func (l layout) member(v *hujson.Value, depth int, name, empty string) *hujson.Value {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return &hujson.Value{}
	}
	for i, m := range slices.Backward(object.Members) { // of twins, the last counts
		if key, _ := m.Name.Value.(hujson.Literal); key.String() == name {
			return &object.Members[i].Value
		}
	}
	value, _ := hujson.Parse([]byte(" " + empty))
	object.Members = append(object.Members, hujson.ObjectMember{Name: l.value(hujson.String(name), depth, &object.AfterExtra), Value: value})
	return &object.Members[len(object.Members)-1].Value
}
