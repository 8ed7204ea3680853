package crash

import (
	"os"
	"testing"
)

// The samples are what real programs printed.
func TestReportsAreRead(t *testing.T) {
	for name, want := range map[string]Report{
		"python":    {Message: "IndexError: list index out of range", Place: "app.py:2"},
		"textual":   {Message: "IndexError: pop from empty list", Place: "tx.py:9", Caught: true},
		"go":        {Message: "panic: assignment to entry in nil map", Place: "app.go:4"},
		"bubbletea": {Message: "runtime error: index out of range", Place: "main.go:21", Caught: true},
		"rust":      {Message: "index out of bounds", Place: "app.rs:4"},
		"node":      {Message: "TypeError: Cannot read properties", Place: "app.js:2"},
		"ruby":      {Message: "undefined method 'size'", Place: "app.rb:2"},
		"lua":       {Message: "lua: app.lua:2: attempt to index", Place: "app.lua:2"},
		"perl":      {Message: "Illegal division by zero", Place: "app.pl:2"},
		"bash":      {Message: "nope: unbound variable", Place: "app.sh:2"},
		"c":         {Message: "Assertion `n > 1' failed", Place: "app.c:2"},

		"node-script":    {Message: "TypeError: Cannot read properties", Place: "app:3"},
		"node-string":    {Message: "no books", Place: "s.js:1"},
		"node-json":      {Message: "SyntaxError: Expected property", Place: "app:1"},
		"node-rejection": {Message: "UnhandledPromiseRejection"},
	} {
		output, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		got, found := Find(output)
		got.Message = got.Message[:min(len(got.Message), len(want.Message))]
		if !found || got != want {
			t.Errorf("%s gives %+v, want %+v", name, got, want)
		}
	}
}

func TestAnErrorMessageIsNoReport(t *testing.T) {
	for _, output := range []string{
		"usage: todo [-h] FILE\ntodo: error: unrecognized arguments: -x\n", "Error: the terminal is too small\n",
		"fatal error: cannot open todo.json\n", "error: invalid value\n --> config.toml:3:7\n", "Don't panic: bye\n",
		"Error: sync failed\n  - 2026-01-02 at 10:15:30\n",
	} {
		if got, found := Find([]byte(output)); found {
			t.Errorf("%q gives %+v", output, got)
		}
	}
}
