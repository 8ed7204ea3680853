package runs

import (
	"time"

	"github.com/assay/assay/runner/event"
)

// Past is a result, and the run that it came from.
type Past struct {
	event.Result
	Run     string
	Started time.Time
}

// Latest returns each case's last result in the recent runs of the project at
// root. It passes over runs that cannot be read, and cases that were interrupted.
func Latest(root string) (map[string]Past, error) {
	const mostRuns, mostResults = 200, 50000
	all, err := List(root)
	latest, read := map[string]Past{}, 0
	for _, run := range all[:min(len(all), mostRuns)] {
		report, _ := run.Report() // what was read before any damage still holds
		for _, result := range report.Cases {
			if _, known := latest[result.ID]; !known && result.Reason != event.Interrupted {
				latest[result.ID] = Past{Result: result, Run: run.ID, Started: report.Started}
			}
		}
		if read += len(report.Cases); read > mostResults {
			break
		}
	}
	return latest, err
}
