package asciicast_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/asciicast"
)

func TestEveryVersionGivesTheSameEvents(t *testing.T) {
	want := []asciicast.Event{
		{At: 500 * time.Millisecond, Code: asciicast.Output, Data: "a"},
		{At: 750 * time.Millisecond, Code: asciicast.Output, Data: "b\r\n"},
	}
	for _, source := range []string{
		`{"version":1,"width":9,"height":3,"command":"top","stdout":[[0.5,"a"],[0.25,"b\r\n"]]}`,
		`{
  "stdout": [
    [0.5, "a"],
    [0.25, "b\r\n"]
  ],
  "version": 1, "width": 9, "height": 3, "command": "top", "title": null, "env": {"TERM": null, "SHELL": null}
}`,
		`{"version":2,"width":9,"height":3,"command":"top"}
[0.5,"o","a"]
[0.75,"o","b\r\n"]`,
		`{"version":3,"term":{"cols":9,"rows":3},"command":"top"}
[0.5,"o","a"]
[0.25,"o","b\r\n"]`,
	} {
		for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n") + "\r\n"} {
			cast, err := asciicast.Parse([]byte(saved))
			if err != nil || !slices.Equal(cast.Events, want) || cast.Size.String() != "9x3" || cast.Command != "top" {
				t.Errorf("%q gave %+v, %v", saved, cast, err)
			}
		}
	}
}

func TestADamagedRecordingNamesItsFault(t *testing.T) {
	for source, want := range map[string]string{
		`{"version": 1, "width": 9, "height": 3, "stdout": [[0.5, "a"], [0.2`: "its JSON is broken",
		`{"version":1,"width":9,"height":3,"stdout":[[0.5,"a"],["b"]]}`:       "frame 2 of stdout",
		"{\"version\":2,\"width\":9,\"height\":3}\n\n[1]\n":                   "line 3",
		`{"version":4,"width":9,"height":3}`:                                  "version 4",
		`{"name":"a package","version":"1.0"}`:                                "not an asciicast",
	} {
		if _, err := asciicast.Parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", source, err, want)
		}
	}
}
