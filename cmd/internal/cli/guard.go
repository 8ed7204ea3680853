package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/guard"
	"github.com/assay/assay/tui"
)

func (a *app) guardCommand() *cobra.Command {
	var options guard.Options
	var configPath, taskPath string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "guard --cdp URL",
		Short: "Hold a browser agent's saves, let the right one through, and verify it",
		Long: "Attaches to an agent's Chromium and holds each save. One goes through if the record on screen is the task's, and is read back\n" +
			"by the oracles. It runs until it is interrupted or the browser closes, and exits with the task's verdict.",
		Example: "  assay guard --cdp http://127.0.0.1:9222 --config guard.yaml --task task.json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if options.Endpoint == "" {
				return usagef("name the agent's browser with --cdp")
			}
			config, err := cases.LoadGuard(a.path(configPath), a.path(taskPath))
			if err != nil {
				return err
			}
			return a.guard(config, options, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Endpoint, "cdp", "", "the browser's debugging `URL`, on loopback")
	flags.StringVar(&configPath, "config", "guard.yaml", "the `FILE` that describes the app")
	flags.StringVar(&taskPath, "task", "task.json", "the `FILE` that names the record and the values")
	flags.StringVar(&options.Proxy, "proxy", "", "hold requests as the browser's proxy on `PORT`, which stays closed if the guard is killed")
	flags.BoolVar(&options.ObserveOnly, "observe-only", false, "never block; log what would have been, and still read back")
	flags.BoolVar(&options.Record, "record", false, "keep the agent's actions, and write a verified run as a draft case")
	flags.BoolVar(&asJSON, "json", false, "print the log as JSON lines, and the verdict last")
	return cmd
}

func (a *app) guard(config *cases.Guard, options guard.Options, asJSON bool) error {
	interrupted, release := interruptible()
	defer release()
	ctx, stop := context.WithCancel(interrupted)
	defer stop()
	if isTerminal(os.Stdin) && a.stderr.isTerminal() {
		options.Approve = func(ctx context.Context, save guard.Entry) bool { return tui.Approve(ctx, config.Task, save, stop) }
	}
	lines := json.NewEncoder(a.stdout.file)
	var tell func(guard.Entry)
	tell = func(e guard.Entry) {
		if asJSON {
			_ = lines.Encode(e) // the exit code still tells
		} else {
			a.stdout.lines(a.tellEntry(config, e)...)
		}
		if e.Report != nil && e.Report.Deeds != nil {
			tell(a.saveDraft(config, *e.Report))
		}
	}
	options.Tell = tell
	report, err := guard.Run(ctx, config, options)
	switch {
	case err != nil && interrupted.Err() != nil:
		return exitInterrupted
	case err != nil:
		a.stderr.lines(ink.Wrap("assay: "+err.Error(), 0)...)
		return exitBlocked
	case asJSON:
		_ = lines.Encode(report) // the exit code still tells
	default:
		a.stdout.lines(fmt.Sprintf("%s  task %s  %s", ink.Word(report.Verdict), ink.Plain(report.Task), ink.Faint(string(report.Reason))))
	}
	return exitFor(report.Verdict)
}

func (a *app) saveDraft(config *cases.Guard, report guard.Report) guard.Entry {
	e := guard.Entry{Kind: guard.Notice, Time: time.Now().UTC()}
	path, err := draft.OfGuard(config, report).Save(filepath.Dir(config.Pos.File))
	switch {
	case err != nil:
		e.Message = "the draft could not be written: " + err.Error()
	case report.Proposal != nil:
		e.Message = "wrote the draft " + a.shown(path) + ", with a proposed oracle for you to confirm"
	default:
		e.Message = "wrote the draft " + a.shown(path)
	}
	return e
}

func (a *app) tellEntry(config *cases.Guard, e guard.Entry) []string {
	const kindWidth = 12
	style := map[guard.Kind]ink.Style{guard.Allowed: ink.Good, guard.Blocked: ink.Bad, guard.WouldBlock: ink.Doubt}[e.Kind]
	if style == nil {
		style = ink.Accent
	}
	head := ink.Faint(e.Time.Local().Format("15:04:05 ")) + ink.Fit(style(string(e.Kind)), kindWidth)
	t := a.teller(filepath.Dir(config.Pos.File))
	switch e.Kind {
	case guard.Ready:
		if e.URL != "" {
			return []string{head + ink.Plain(fmt.Sprintf("task %s; only a browser started with --proxy-server=%s --proxy-bypass-list='<-loopback>' is guarded", config.Task.ID, e.URL))}
		}
		return []string{head + ink.Plain("task "+config.Task.ID+"; press ctrl+c when the agent is done")}
	case guard.Judged:
		result := event.Result{Outcome: event.Outcome{Reason: e.Report.Reason, Failure: e.Report.Failure, Oracles: e.Report.Oracles, Strength: e.Report.Strength}}
		return slices.Concat([]string{head + ink.Word(e.Report.Verdict)}, t.Failure(&result.Outcome), t.Evidence(&result, false))
	case guard.Notice:
		return []string{head + ink.Plain(e.Message)}
	}
	return []string{head + ink.Plain(e.Method+" "+e.URL+": "+cmp.Or(e.Message, fmt.Sprintf("held for %.1f ms", e.HeldMS)))}
}
