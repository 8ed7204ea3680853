package surface

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/runner/backend"
)

// unfinished matches the names that browsers give to files which are still arriving.
var unfinished = regexp.MustCompile(`\.(?:crdownload|part)$|^\.(?:org\.chromium|com\.google)\.`)

// listDownloads adds the files in a folder to a view.
func listDownloads(view *backend.View, dir string) {
	entries, _ := os.ReadDir(dir) // a folder that has gone has none
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return unfinished.MatchString(e.Name()) }) {
		view.Downloading = true
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !unfinished.MatchString(entry.Name()) {
			view.Downloads = append(view.Downloads, backend.Download{Name: entry.Name(), Modified: info.ModTime()})
		}
	}
}

// evaluateDownload takes no file while one is arriving, as Firefox then keeps an empty one under the final name.
func (s *Session) evaluateDownload(name string, r *Reading) finding {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
	pattern := regexp.MustCompile("(?s)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
	var others []string
	for _, d := range r.Downloads {
		switch {
		case r.Downloading || slices.Contains(s.before.Downloads, d):
		case pattern.MatchString(d.Name):
			return finding{}
		default:
			others = append(others, d.Name)
		}
	}
	observed := "has downloaded nothing since the last action"
	if len(others) > 0 {
		observed = fmt.Sprintf("has downloaded only %q", others)
	}
	return unmet(fmt.Sprintf("a download named %q", name), r.idleAnd()+observed)
}
