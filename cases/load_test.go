package cases_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/assay/assay/cases"
)

type files map[string]string

func (f files) lay(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f files) load(t *testing.T) *cases.Project {
	t.Helper()
	p, err := cases.Load(f.lay(t))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ids(all []*cases.Case) []string {
	var out []string
	for _, c := range all {
		out = append(out, c.ID)
	}
	return out
}

func summaries(c *cases.Case) []string {
	var out []string
	for _, s := range c.Steps {
		out = append(out, s.Summary)
	}
	return out
}

const trivial = "steps: [run: date]\n"

func TestDiscovery(t *testing.T) {
	dir := files{
		"assay.yaml": "", "a.assay.yaml": trivial, "deep/er/b.assay.yaml": trivial, "notes.yaml": "x",
		".hidden/c.assay.yaml": "x", "node_modules/d.assay.yaml": "x", "deep/.#b.assay.yaml": "x",
		"other/assay.yaml": "", "other/e.assay.yaml": trivial,
	}.lay(t)
	for from, want := range map[string][]string{".": {"a", "deep/er/b"}, "deep": {"deep/er/b"}, "other": {"e"}} {
		p, err := cases.Load(filepath.Join(dir, from))
		if err != nil || !slices.Equal(ids(p.Cases), want) {
			t.Errorf("from %s: %v (%v), want %v", from, ids(p.Cases), err, want)
		}
	}
	if p, _ := cases.Load(dir); len(p.Nested) != 1 {
		t.Errorf("nested projects: %v", p.Nested)
	}
	if _, err := cases.Load(dir, "deep", "other"); err == nil || !strings.Contains(err.Error(), "different projects") {
		t.Errorf("two projects at once: %v", err)
	}
}

func TestDefaultMapsMergeAndOtherValuesYield(t *testing.T) {
	c := files{
		"assay.yaml":   "timeout: 9s\ntags: [a]\ntrigger: {run: [x], size: 100x30, env: {A: default, B: default}}\n",
		"c.assay.yaml": "tags: [b]\ntrigger: {env: {B: own}}\nsteps: [expect: x]\n",
	}.load(t).Cases[0]
	var env []string
	for _, v := range c.Sandbox.Env {
		env = append(env, v.Name+"="+v.Value.String())
	}
	got := []any{c.Timeout, c.Tags, c.Trigger.Size, env, filepath.Base(c.Trigger.Run.Pos.File)}
	want := []any{9 * time.Second, []string{"b"}, cases.Size{Cols: 100, Rows: 30}, []string{"A=default", "B=own"}, "assay.yaml"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMatrix(t *testing.T) {
	p := files{"m.assay.yaml": `
matrix:
  size: [80x24, 120x40]
  way: [{name: arrows, keys: [up, up]}, {name: vi, keys: [k]}]
trigger: {run: x, size: "${{ matrix.size }}"}
steps:
  - press: ${{ matrix.way.keys }}
`}.load(t)
	want := []string{"m[size=80x24,way=arrows]", "m[size=80x24,way=vi]", "m[size=120x40,way=arrows]", "m[size=120x40,way=vi]"}
	if !slices.Equal(ids(p.Cases), want) {
		t.Fatalf("ids %v", ids(p.Cases))
	}
	if c := p.Cases[2]; c.Trigger.Size.Cols != 120 || c.Steps[0].Summary != "press [up, up]" || c.Hash == p.Cases[0].Hash {
		t.Errorf("third case: %+v", c)
	}
}

func TestFlowsNestAndCiteWhereTheyWereUsed(t *testing.T) {
	c := files{
		"assay.yaml": `flows:
  enter: [type: "${{ params.text }}", press: enter]
  login:
    params: {user: guest, password: }
    steps:
      - use: {flow: enter, with: {text: "${{ params.user }}:${{ params.password }}"}}
`,
		"c.assay.yaml": `secrets: PW
trigger: {run: x}
steps:
  - use: {flow: login, with: {password: "${{ secrets.PW }}"}}
    name: sign in
`,
	}.load(t).Cases[0]
	if want := []string{`type "guest:${{ secrets.PW }}"`, "press enter"}; !slices.Equal(summaries(c), want) {
		t.Errorf("steps %q", summaries(c))
	}
	if s := c.Steps[1]; s.Name != "sign in" || s.Pos.Line != 2 || len(s.Via) != 2 || s.Via[0].Line != 6 || s.Via[1].Line != 4 {
		t.Errorf("step %+v", s)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id: c\ntrigger: {run: x}\nsteps:\n  - expect: |\n      é\n      b\n  - press: enter\n  - press: enter\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		s, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return s
	}
	want := files{"c.assay.yaml": clean}.load(t).Cases[0]
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without a BOM":         utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"comments and empty documents": "# a\n---\n---\n# b\n" + clean + "...\n---\n",
		"anchors":                      "x-t: &t {run: x}\nid: c\ntrigger: {<<: *t}\nsteps:\n  - expect: \"é\\nb\\n\"\n  - &e {press: enter} # why\n  - *e\n",
	} {
		p := files{"c.assay.yaml": content}.load(t)
		if len(p.Cases) != 1 || p.Cases[0].Hash != want.Hash || !slices.Equal(summaries(p.Cases[0]), summaries(want)) {
			t.Errorf("%s reads as %q", name, summaries(p.Cases[0]))
		}
	}
}

func TestSelect(t *testing.T) {
	p := files{"c.assay.yaml": "id: a/one\ntags: [x]\nmatrix: {n: [1, 2]}\n" + trivial + "---\nid: a/b/two\ntags: [y]\n" + trivial}.load(t)
	for _, c := range []struct {
		filter cases.Filter
		want   string
	}{
		{cases.Filter{IDs: []string{"a/*"}}, "a/one[n=1] a/one[n=2] a/b/two"},
		{cases.Filter{IDs: []string{"a/one"}}, "a/one[n=1] a/one[n=2]"},
		{cases.Filter{IDs: []string{"a/one[n=2]", "*tw?"}}, "a/one[n=2] a/b/two"},
		{cases.Filter{Tags: []string{"y"}}, "a/b/two"},
		{cases.Filter{IDs: []string{"a/one", "a/noe"}}, `no case has the id "a/noe"; did you mean "a/one"?`},
		{cases.Filter{Tags: []string{"zed"}}, `no case has the tag "zed"; the choices are x, y`},
		{cases.Filter{IDs: []string{"a/one"}, Tags: []string{"y"}}, "no case has both such an id and such a tag"},
	} {
		selected, err := p.Select(c.filter)
		var got []string
		for _, s := range selected {
			got = append(got, s.ID)
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v gives %q, want %q", c.filter, got, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	samples, _ := filepath.Glob("../testdata/examples/*.assay.yaml")
	for _, path := range samples {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, content string) {
		_, err := cases.Load(files{"c.assay.yaml": content}.lay(t))
		problems, ok := errors.AsType[cases.Problems](err)
		if err != nil && !ok {
			t.Fatal(err)
		}
		for _, p := range problems {
			if p.Pos.File == "" || p.Pos.Line < 1 || p.Pos.Col < 1 {
				t.Errorf("a problem has no place: %s", p)
			}
		}
	})
}

// However a case is laid out, an edit either is refused, or changes only what it should.
func FuzzRewrite(f *testing.F) {
	f.Add("# note\r\nid: a # here\r\nsteps:\r\n- run: |\r\n    true\r\n---\r\nid: b\r\nsteps: [run: x]", "a: ${{ b }}")
	f.Add("{status: live, trigger: {run: cat}, steps: [snapshot: s]}", "'\n")
	f.Fuzz(func(t *testing.T, content, reason string) {
		dir := files{"c.assay.yaml": content}.lay(t)
		before, err := cases.Load(dir)
		if err != nil || len(before.Cases) == 0 {
			return
		}
		if cases.SetQuarantine(before.Cases[0], &cases.Quarantine{Reason: reason, Owner: "owner", Expires: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}) != nil {
			if now, _ := os.ReadFile(filepath.Join(dir, "c.assay.yaml")); string(now) != content {
				t.Fatalf("refused, and yet changed to %q", now)
			}
			return
		}
		after, err := cases.Load(dir)
		if err != nil || len(after.Cases) != len(before.Cases) || after.Cases[0].Quarantine == nil || len(after.Cases[0].Steps) != len(before.Cases[0].Steps) {
			t.Fatalf("the file was damaged: %v", err)
		}
	})
}
