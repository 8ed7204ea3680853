package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/assay/assay/internal/story"
)

// A site's name must stay the same from release to release, since cases keep it.
func TestReportedRacesFailUnderTheirHoldsUntilMended(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	needProgram(t, "git")
	needProgram(t, "node")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can hold a system call")
	}
	answers, _ := filepath.Glob(repository + "/testdata/flakes/*/answer.json")
	races := 0
	for _, path := range answers {
		f := newFolder(t, nil)
		if err := os.CopyFS(f.dir, os.DirFS(filepath.Dir(path))); err != nil {
			t.Fatal(err)
		}
		var answer struct{ Site string }
		if err := json.Unmarshal([]byte(f.read("answer.json")), &answer); err != nil {
			t.Fatal(err)
		}
		if answer.Site != "" {
			races++
			run := "PATH=/usr/bin:$PATH assay run --replay " + story.Quote("hold:1s:"+answer.Site)
			f.sh(1, run)
			f.sh(0, "FIXED=1 "+run)
		}
	}
	if races == 0 {
		t.Error("no race was tried")
	}
}
