// Package tui is the workbench. It shows events and sends requests, and decides
// no verdict.
package tui

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/ink"
)

// Options says what to open.
type Options struct {
	// Dir is the folder whose cases are shown.
	Dir string
	// Name replaces the name of the project's folder in the title.
	Name string
	// Review opens it on the Review screen.
	Review bool
	// Explore, if set, is begun at once, on the Explore screen.
	Explore *explore.Options
	// Greeting is shown until the first key.
	Greeting string
}

// Run shows the workbench on this process's terminal until the user quits or ctx
// ends. Either way a run in progress is cleaned up first, unless the user insists.
func Run(ctx context.Context, options Options) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	w := newWorkbench(work, options)
	defer w.project.close()
	defer w.stopWatching()
	program := tea.NewProgram(w, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithColorProfile(ink.Profile(os.Stdout, os.Environ())))
	_, err := program.Run()
	if w.debug.unsaved() { // the terminal has gone, or a signal has come
		keepAside(w.debug.edit().Case().Pos.File, w.debug.edit().Text())
	}
	if w.abandoned {
		return ErrAbandoned
	}
	cancel()
	w.run.stopAndWait()
	w.working.Wait()
	if ctx.Err() != nil && errors.Is(err, tea.ErrProgramKilled) {
		return nil
	}
	return err
}

// ErrAbandoned is what Run returns if the user would not wait for a run to clean up.
var ErrAbandoned = errors.New("a run was left before it had cleaned up")
