package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui"
)

func (a *app) recordCommand() *cobra.Command {
	var options record.Options
	var size, from string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "record [--from FILE] [-- COMMAND [ARG…]]",
		Short: "Use a program by hand, and get a draft case",
		Long: "Starts a program as a case would, in a fresh folder, and lets you use it. Press ctrl+] to mark a check or a snapshot, or to finish.\n" +
			"The draft is replayed to prove it, which runs the program again.\n" +
			"With --from, the keys come from a VHS tape or an asciicast.",
		Example: "  assay record -- less README.md\n  assay record --id notes/add -- ./notes\n" +
			"  assay record --from demo.tape",
		RunE: func(_ *cobra.Command, args []string) error {
			if options.Dir, options.Command = a.dir, args; len(args) == 0 && from == "" {
				return usagef("name the program, as in: assay record -- less README.md")
			}
			if _, err := fmt.Sscanf(size+"\n", "%dx%d\n", &options.Size.Cols, &options.Size.Rows); size != "" && (err != nil || options.Size.Validate() != nil) {
				return usagef("%q is not a size, such as 80x24", size)
			}
			return a.record(options, from, asJSON)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&options.ID, "id", "", "the draft's `ID` (default: the program's name)")
	cmd.Flags().StringVar(&size, "size", "", "the screen, as `COLSxROWS` (default: 80x24, or what fits)")
	cmd.Flags().BoolVar(&options.Here, "here", false, "run the program in this folder, where replays will repeat what it does")
	cmd.Flags().StringArrayVar(&options.Setup, "setup", nil, "run the shell `COMMAND` first; it may be given again")
	cmd.Flags().StringVar(&from, "from", "", "play the keys of `FILE`: a VHS tape, or an asciicast with input")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) record(options record.Options, from string, asJSON bool) (err error) {
	ctx, stop := interruptible()
	defer stop()
	var saved draft.Saved
	if from == "" {
		saved, err = tui.Record(ctx, options)
	} else {
		saved, err = record.From(ctx, a.path(from), options, func() {
			a.stderr.lines(ink.Plain("Playing " + from + ", and then replaying the draft to prove it…"))
		})
	}
	switch {
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, tui.ErrDiscarded):
		a.stderr.lines("Nothing was saved.")
		return exitInterrupted
	case err != nil && saved.Source != "":
		a.stdout.lines(ink.Wrap(saved.Source, 0)...) // so that it is not lost
		return err
	case err != nil:
		return err
	}
	return a.reportSaved(ctx, saved, asJSON)
}

func (a *app) reportSaved(ctx context.Context, saved draft.Saved, asJSON bool) (err error) {
	if asJSON {
		err = a.stdout.json(struct {
			Verdict event.Verdict `json:"verdict"`
			Version int           `json:"version"`
			draft.Saved
		}{saved.Replay.Verdict, event.Version, saved})
	} else {
		a.stdout.lines(a.tellSaved(saved)...)
	}
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return exitInterrupted
	}
	return exitFor(saved.Replay.Verdict)
}

func (a *app) tellSaved(saved draft.Saved) []string {
	t, lines, file := a.teller(a.dir), append(sourceLines(saved.Source), ""), story.Quote(a.shown(saved.Path))
	if saved.Replay.Verdict != event.Pass {
		lines = append(lines, ink.Word(saved.Replay.Verdict)+" "+ink.Plain("Wrote "+file+", but it does not replay."))
		return append(lines, t.Failure(&saved.Replay)...)
	}
	lines = append(lines, ink.Word(event.Pass)+" "+ink.Plain(fmt.Sprintf("Wrote %s, which replayed %d times.", file, draft.Replays)))
	for _, control := range saved.Controls {
		name := cmp.Or(control.Name, "known_bad")
		lines = append(lines, t.Field("control", "with "+name+", "+control.Observed)...)
	}
	lines = append(lines, t.Field("weak", strings.Join(saved.Weaknesses(), "\n"))...)
	lines = append(lines, t.Field("left out", strings.Join(saved.LeftOut, "\n"))...)
	if len(saved.Secrets) > 0 {
		lines = append(lines, t.Field("set", strings.Join(saved.Secrets, ", ")+", in the environment")...)
	}
	if len(saved.Snapshots) > 0 {
		lines = append(lines, t.Field("baselines", "assay run "+file+"; assay review")...)
	}
	return append(lines, t.Field("admit", "assay admit "+file)...)
}

func sourceLines(source string) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(source, "\n"), "\n") {
		if strings.HasPrefix(line, "#") {
			lines = append(lines, ink.Faint(line))
		} else {
			lines = append(lines, ink.Plain(line))
		}
	}
	return lines
}
