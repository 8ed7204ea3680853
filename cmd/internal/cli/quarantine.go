package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (a *app) quarantineCommand() *cobra.Command {
	var q cases.Quarantine
	var expires string
	var lift, asJSON bool
	cmd := &cobra.Command{
		Use:   "quarantine [ID]",
		Short: "Keep a flaky case from counting for a while, or list those that are",
		Long: "Marks a case as flaky in its file. It still runs and is listed, but does not count until its quarantine expires.\n" +
			"With no id, lists the quarantined cases.",
		Example: "  assay quarantine notes/save --reason 'races the indexer' --expires 14d\n  assay quarantine notes/save --lift",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			switch {
			case len(args) == 0 && (lift || q.Reason != "" || q.Owner != "" || expires != ""):
				return usagef("name the case")
			case len(args) == 0:
			case lift:
				err = setQuarantine(root, args[0], nil)
			case strings.TrimSpace(q.Reason) == "":
				return usagef("a quarantine needs --reason TEXT")
			default:
				if q.Owner = strings.TrimSpace(q.Owner); q.Owner == "" {
					q.Owner = review.Who(cmd.Context(), root)
				}
				if q.Expires, err = parseExpiry(expires); err == nil {
					err = setQuarantine(root, args[0], &q)
				}
			}
			if err != nil {
				return err
			}
			return a.listQuarantined(root, asJSON)
		},
	}
	cmd.Flags().StringVar(&q.Reason, "reason", "", "`TEXT` that says why")
	cmd.Flags().StringVar(&q.Owner, "owner", "", "the `NAME` of who will mend it (default: git's user.name)")
	cmd.Flags().StringVar(&expires, "expires", "", fmt.Sprintf("its last `DAY`, as a date or from now (default %dd)", cases.QuarantineDays))
	cmd.Flags().BoolVar(&lift, "lift", false, "end the quarantine")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func parseExpiry(text string) (time.Time, error) {
	now := time.Now().UTC()
	if d, err := parseAge(cmp.Or(text, fmt.Sprintf("%dd", cases.QuarantineDays))); err == nil {
		return now.Add(d), nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, usagef("%q is neither a date, such as 2031-01-31, nor a time from now, such as 14d", text)
	}
	if day.AddDate(0, 0, 1).Before(now) {
		return day, usagef("%s has passed", text)
	}
	return day, nil
}

func setQuarantine(root, id string, q *cases.Quarantine) error {
	project, err := runner.Load(root)
	if err != nil {
		return err
	}
	selected, err := project.Select(cases.Filter{IDs: []string{id}})
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(selected, func(c cases.Selected) bool { return c.Pos != selected[0].Pos }):
		return fmt.Errorf("%q names several cases; quarantine them one at a time", id)
	case q == nil && selected[0].Status != cases.Flaky:
		return errors.New(selected[0].Name + " is not quarantined")
	case selected[0].Status == cases.Draft || selected[0].Status == cases.Blocked:
		return fmt.Errorf("%s has status: %s; only a live case can be quarantined", selected[0].Name, selected[0].Status)
	}
	return cases.SetQuarantine(selected[0].Case, q)
}

func (a *app) listQuarantined(root string, asJSON bool) error {
	type listed struct {
		ID      string `json:"id"`
		Reason  string `json:"reason,omitempty"`
		Owner   string `json:"owner,omitempty"`
		Expires string `json:"expires,omitempty"`
		Expired bool   `json:"expired"`
	}
	project, err := runner.Load(root)
	if err != nil {
		return err
	}
	all, lines := []listed{}, []string(nil)
	for _, c := range project.Cases {
		if c.Status != cases.Flaky {
			continue
		}
		l, about := listed{ID: c.ID, Expired: !c.Quarantined(time.Now())}, "with no end"
		if q := c.Quarantine; q != nil {
			l.Reason, l.Owner, l.Expires, about = q.Reason, q.Owner, q.Expires.Format(time.DateOnly), q.String()
		}
		state := map[bool]string{false: ink.Doubt("quarantined "), true: ink.Bad("expired     ")}[l.Expired]
		all, lines = append(all, l), append(lines, state+ink.Strong(c.ID)+"  "+ink.Plain(about))
	}
	if asJSON {
		return a.stdout.json(struct {
			Version int      `json:"version"`
			Cases   []listed `json:"cases"`
		}{event.Version, all})
	}
	if len(lines) == 0 {
		lines = []string{"No case is quarantined."}
	}
	a.stdout.lines(lines...)
	return nil
}
