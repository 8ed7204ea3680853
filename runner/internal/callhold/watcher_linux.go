//go:build linux && (amd64 || arm64)

package callhold

import (
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/internal/intercept"
	"github.com/assay/assay/runner/internal/redact"
)

// wrapperName is the first argument of a watched command as it starts. The others are the server's address, the
// command's path, and its own arguments.
const wrapperName = "assay-watched"

func init() { intercept.Wrapper(os.Args, wrapperName, becomeWatched) }

// becomeWatched execs a command under the filter. Without a command it only tries the filter.
func becomeWatched(args []string) error {
	var filter intercept.Filter
	for _, call := range watchedCalls {
		filter.Rules = append(filter.Rules, intercept.Rule{Number: call.number, Only: call.only})
	}
	if err := filter.Install(args[0]); err != nil || len(args) == 1 {
		return err
	}
	return syscall.Exec(args[1], args[2:], os.Environ())
}

// Watcher watches the commands of one attempt. Close it once their processes have ended.
type Watcher struct {
	*ledger
	*intercept.Server
}

var available = sync.OnceValue(func() error {
	w, err := Start(Plan{Redact: redact.Plain})
	if err != nil {
		return err
	}
	defer w.Close()
	return intercept.Try(wrapperName, w.Address())
})

// Available says why calls cannot be held on this system, or returns nil.
func Available() error { return available() }

// Start begins to wait for watched commands.
func Start(plan Plan) (_ *Watcher, err error) {
	w := &Watcher{ledger: newLedger(plan)}
	if w.Server, err = intercept.Listen(w.decide); err != nil {
		return nil, err
	}
	return w, nil
}

// Wrap returns a command that becomes cmd, watched.
func (w *Watcher) Wrap(cmd ptydriver.Command) ptydriver.Command {
	cmd.Args = append([]string{wrapperName, w.Address(), cmd.Path}, cmd.Args...)
	cmd.Path = intercept.Self
	return cmd
}

// decide notes a call, and holds it if it is the one.
func (w *Watcher) decide(call intercept.Call) intercept.Answer {
	i := slices.IndexFunc(watchedCalls, func(c watchedCall) bool { return c.number == call.Number })
	s := sighting{verb: watchedCalls[i].verb}
	if !watchedCalls[i].describe(call.Thread, call.Args, &s) {
		return intercept.Answer{}
	}
	identify(call.Thread, &s)
	if s.args[0] == wrapperName || !w.note(s) {
		return intercept.Answer{}
	}
	return intercept.Answer{Delay: w.plan.Delay}
}
