package cases_test

import (
	"os"
	"testing"
	"time"

	"github.com/assay/assay/cases"
)

func TestAQuarantineComesAndGoesWithoutATrace(t *testing.T) {
	lastDay := time.Date(2031, 1, 31, 0, 0, 0, 0, time.UTC)
	q := cases.Quarantine{Reason: `it's "slow": ${{ sometimes }} # often`, Owner: "search team", Expires: lastDay}
	for name, content := range map[string]string{
		"block":         "# why\nid: a # its name\nsteps:\n  - run: 'true'\n",
		"no id":         "steps: [run: 'true']",
		"id last":       "steps: [run: 'true']\nid: a\n",
		"flow":          "{id: a, steps: [run: 'true']}\n",
		"CRLF":          "id: a\r\nsteps: [run: 'true']\r\n",
		"indented":      "  id: a\n  steps: [run: 'true']\n",
		"before others": "id: a\nsteps: [run: 'true']\n---\nid: b\nsteps: [run: 'true']\n",
	} {
		t.Run(name, func(t *testing.T) {
			set := func(content string, q *cases.Quarantine) string {
				p := files{"c.assay.yaml": content}.load(t)
				if err := cases.SetQuarantine(p.Cases[0], q); err != nil {
					t.Fatal(err)
				}
				data, err := os.ReadFile(p.Files[0])
				if err != nil {
					t.Fatal(err)
				}
				return string(data)
			}
			changed := set(content, &q)
			c := files{"c.assay.yaml": changed}.load(t).Cases[0]
			if c.Quarantine == nil || *c.Quarantine != q || !c.Quarantined(lastDay.Add(23*time.Hour)) || c.Quarantined(lastDay.Add(24*time.Hour)) {
				t.Errorf("read back as %v from:\n%s", c.Quarantine, changed)
			}
			if lifted := set(changed, nil); lifted != content {
				t.Errorf("lifted, it is %q", lifted)
			}
		})
	}
}
