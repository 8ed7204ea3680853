package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay/assay/runner/event"
)

const reportedCases = `
id: full/screen
trigger:
  run: |
    trap 'printf "\033[?1049l"; exit' HUP TERM INT
    stty raw -echo; printf '\033[?1049hInbox \033[8mhunter2\033[28m ready'; head -c 3 >/dev/null
    printf '\r\nSave failed'; head -c 1 >/dev/null
timeout: 2s
steps: [expect: ready, press: down, expect: Inbox full]
---
id: looks
trigger: {cwd: ., run: 'printf "Total \033[$(cat colour)mdue\033[m today\nsame\n$(cat word) row"; cat'}
steps: [expect: row, snapshot: s]
---
id: pair
trigger: {run: 'echo server up; cat'}
timeout: 2s
steps:
  - start: {as: client, run: 'echo client up; cat'}
  - expect: client up
  - switch: main
  - expect: server up
  - switch: client
  - expect: never
---
id: works
steps: [run: "true"]
`

// reportFrame has the browser's own buttons, which a case cannot press, and measures the report.
const reportFrame = `<!doctype html><body style="margin:0">
<button onclick="history.back()">Go back</button>
<button onclick="frames[0].document.body.remove(); frames[0].location.reload()">Reload</button>
<button onclick="const e = frames[0].document.documentElement;
  result.textContent = e.scrollWidth > e.clientWidth ? 'too wide' : 'it fits'">Measure</button>
<button onclick="const e = frames[0].document.querySelector('.sides figure:last-child mark span');
  result.textContent = 'ink ' + frames[0].getComputedStyle(e).color">Colour</button>
<output id="result"></output><br>
<iframe src="report.html" style="border:0; width:100vw; height:90vh; display:block"></iframe>`

const readingTheReport = `
id: reading
trigger: {url: "URL/report.html"}
timeout: 15s
steps:
  - expect: {role: heading, name: full/screen}
  - expect: {css: .screen, text: Save failed}
  - expect: {css: figcaption, text: the frame that was judged}
  - expect: {absent: hunter2}
  - expect: {role: region, name: Commands, regex: "(?s)assay run --id full/screen.*assay import run.zip"}
  - click: '✓ press down'
  - click: Failure
  - expect: {css: .screen, text: Save failed}
  - click: {role: link, name: "pair: fail"}
  - expect: {css: figcaption, text: terminal client}
  - expect: {css: .screen, text: client up}
  - fill: {label: Filter, with: o}
  - check: {label: pass}
  - expect: {role: status, text: 1 of 4 cases}
  - fill: {label: Filter, with: looks}
  - expect: {role: status, text: 0 of 4 cases}
  - check: {label: pass, checked: false}
  - fill: {label: Filter, with: ""}
  - press: [tab, tab, tab]
  - expect: {role: link, name: "pair: fail", focused: true}
  - press: [up, enter]
  - expect: {role: heading, name: looks}
  - expect: {css: mark, count: 4}
  - expect: {css: ".sides figure:last-child div:first-child mark", regex: "^due$"}
  - expect: {css: ".sides figure:last-child div:nth-child(3) mark", regex: "^new$"}
  - expect: {role: region, name: Commands, text: "assay baseline approve looks:s --run"}
---
id: narrow
trigger: {url: "URL/frame.html", viewport: 400x800}
timeout: 15s
steps:
  - click: Measure
  - expect: it fits
  - click: {role: link, name: "looks: fail"}
  - expect: {role: heading, name: looks}
  - click: Colour
  - expect: "ink rgb(229, 72, 77)"
  - click: Measure
  - expect: it fits
  - click: {role: link, name: "pair: fail"}
  - expect: {role: heading, name: pair}
  - click: Go back
  - expect: {role: heading, name: looks}
  - click: Reload
  - expect: {role: heading, name: looks}
`

func TestTheHTMLReportShowsWhatWasJudged(t *testing.T) {
	t.Parallel()
	needProgram(t, "chromium-headless-shell")
	needProgram(t, "firefox-esr")
	f := newFolder(t, map[string]string{
		"p/assay.yaml": "", "p/c.assay.yaml": reportedCases, "p/colour": "32", "p/word": "old",
		"frame.html": reportFrame,
	})
	f.sh(0, "cd p; assay run --id looks || assay baseline approve --all --by tester --reason first")
	f.sh(1, "cd p; echo 31 > colour; echo new > word; assay run --html ../report.html --bundle ../run.zip")
	if page := f.read("report.html"); strings.Contains(page, "hunter2") || !strings.Contains(page, "sent down") {
		t.Error("the page holds concealed text, or does not name the key")
	}
	server := httptest.NewServer(http.FileServer(http.Dir(f.dir)))
	defer server.Close()
	f.write("page/c.assay.yaml", strings.ReplaceAll(readingTheReport, "URL", server.URL))
	f.sh(0, "assay -C page run -j 1")
	f.sh(0, "assay -C page run -j 1 --adapter bidi")

	// The commands work in another copy of the project, in the order in which the page gives them.
	f.sh(0, `cp -r p q; rm -r q/.assay; cp run.zip q; assay -C p show --html ../stored.html --bundle ../run.zip; cd q
		grep -o '"line":"[^"]*"' ../stored.html | cut -d'"' -f4 | grep -e import -e looks > lines
		sh -e -c "$(grep -m1 import lines); $(grep approve lines) --by tester --reason red; $(grep 'run --id' lines)"`)
}

func TestAStressReportReplaysTheAttemptsThatItCites(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": `
trigger: {cwd: ., run: 'echo >> count; echo "turn $(($(wc -l < count) % 3))"'}
steps:
  - expect: {regex: "turn [01]"}`})
	f.sh(0, "! assay stress -n 12 --html r.html --json > r.json")
	var report event.Report
	if err := json.Unmarshal([]byte(f.read("r.json")), &report); err != nil {
		t.Fatal(err)
	}
	d := report.Cases[0].Diagnosis
	for _, want := range []string{fmt.Sprintf("Attempt %d: fail", d.Fail), fmt.Sprintf("Attempt %d: pass", d.Pass)} {
		if !strings.Contains(f.read("r.html"), want) {
			t.Errorf("the page has no replay of %q", want)
		}
	}
}
