package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	var pixels bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve this project to a coding agent, over MCP",
		Long: "Speaks the Model Context Protocol on standard input and output. An agent can list, plan, run and stress cases,\n" +
			"read a failure, drive a program or a page, and save a draft. It cannot approve or admit anything.",
		Example: "  claude mcp add assay -- assay mcp",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			if err = mcp.Serve(ctx, mcp.Options{Root: root, Version: version(), Pixels: pixels}); ctx.Err() != nil {
				return exitInterrupted
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&pixels, "pixels", false, "also show the agent masked pictures of a page")
	return cmd
}
