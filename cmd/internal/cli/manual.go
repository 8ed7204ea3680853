package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay/cases"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of case files, for editors",
		Example: "  assay schema > " + cases.SchemaName,
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := a.stdout.file.Write(cases.Schema())
			return err
		},
	}
}

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Example: "  assay man | man -l -",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(a.stdout.file, manPage(cmd.Root()))
			return err
		},
	}
}

// roff keeps text from being read as requests.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "…", "...", "\n\n", "\n.PP\n\\&", "\n", "\n\\&").Replace(text)
}

func manPage(root *cobra.Command) string {
	var b strings.Builder
	flags := func(set *pflag.FlagSet) {
		set.VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := "--" + f.Name
			if f.Shorthand != "" {
				name = "-" + f.Shorthand + ", " + name
			}
			if !f.Hidden && f.Name != "help" {
				fmt.Fprintf(&b, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(name), roff(value), roff(usage))
			}
		})
	}
	fmt.Fprintf(&b, ".TH ASSAY 1\n.nh\n.ad l\n.SH NAME\nassay \\- %s\n.SH SYNOPSIS\n\\fBassay\\fR [\\fICOMMAND\\fR] [\\fIFLAGS\\fR]\n.SH DESCRIPTION\n%s\n.SH OPTIONS\n", root.Short, roff(root.Long))
	flags(root.PersistentFlags())
	b.WriteString(".SH COMMANDS\n")
	var describe func(*cobra.Command)
	describe = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			fmt.Fprintf(&b, ".SS %s\n%s.\n", roff(strings.TrimSuffix(cmd.UseLine(), " [flags]")), roff(cmd.Short))
			if cmd.Name() == "completion" {
				continue
			}
			if cmd.Long != "" {
				b.WriteString(roff(cmd.Long) + "\n")
			}
			if flags(cmd.LocalNonPersistentFlags()); cmd.Example != "" {
				fmt.Fprintf(&b, ".PP\n.nf\n%s\n.fi\n", roff(cmd.Example))
			}
			describe(cmd)
		}
	}
	describe(root)
	return b.String() + ".SH FILES\n.TP\n*" + cases.Suffix + "\nCases.\n.TP\n" + cases.ConfigName + "\nMarks a project's root, and holds its defaults.\n" +
		".TP\nbaselines/\nApproved snapshots and their histories, beside the case files. Commit them.\n.TP\n\\&.assay/\nRuns, candidates and the history. It ignores itself in git.\n"
}
