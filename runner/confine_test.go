package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

const confinedCase = `
requires: {programs: [python3, curl]}
services:
  api: {run: 'echo $$ > service.pid; exec python3 -m http.server -b 127.0.0.1 $PORT', ready: {http: /}}
files: {hello: "from the service\n"}
observe: [%s]
trigger:
  confined: true
  run: |
    touch inside "$HOME/inside" "$(mktemp)" && echo wrote inside
    touch "$ASSAY_DIR/outside" || echo no write
    kill $(cat service.pid) || echo no signal
    curl -s http://127.0.0.1:${{ services.api.port }}/hello
    curl -s %s || echo no request
steps: [expect: {text: [wrote inside, no write, no signal, from the service, no request], exit: 0}]
`

func TestAConfinedProgramCannotActOutside(t *testing.T) {
	t.Parallel()
	if err := runner.CanConfine(); err != nil {
		lacking(t, err.Error())
	}
	var requests atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer other.Close()
	for _, observer := range []string{"", "proxy"} {
		options := runner.Options{Env: []string{"PATH=" + programPath()}}
		r, p := one(t, fmt.Sprintf(confinedCase, observer, other.URL), options)
		if r.Reason == event.RequiresUnmet {
			lacking(t, r.Failure.Observed)
		}
		wantVerdict(t, r, event.Pass, "")
		if _, err := os.Stat(filepath.Join(p.Root, "outside")); err == nil || requests.Load() > 0 {
			t.Errorf("with the observer %q, it wrote outside or made a request", observer)
		}
		told := strings.Contains(strings.Join(r.Notes, "\n"), "did not let the program write "+p.Root)
		if !told || !slices.Contains(r.Constraints, string(verdict.Confined)) {
			t.Errorf("the result has the notes %q and the constraints %q", r.Notes, r.Constraints)
		}
	}
}
