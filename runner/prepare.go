package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/service"
)

// defaultTaskTimeout bounds setup, cleanup and a service's start. They prove
// nothing by being quick, so it is far above a step's.
const defaultTaskTimeout = time.Minute

// prepare does all that comes before the trigger. Any trouble in it is blocked.
func (a *attempt) prepare(ctx context.Context) *halt {
	secrets, h := a.readSecrets()
	if h != nil {
		return h
	}
	var err error
	if a.box, err = a.run.scratch.New(a.Case, a.run.project.Root); err != nil {
		return asHalt(err, event.SystemRefused)
	}
	maps.Copy(a.box.Values, secrets)
	for _, spec := range a.Services {
		s, err := service.New(ctx, spec)
		if err != nil {
			return asHalt(err, event.SystemRefused)
		}
		a.services = append(a.services, s)
		a.box.Values["services."+s.Name+".port"] = strconv.Itoa(s.Port)
	}
	if a.Proxied || a.observes("proxy") {
		if err := a.openProxy(); err != nil {
			return asHalt(err, event.SystemRefused)
		}
	}
	if err := a.box.Furnish(a.Case, a.run.caller, len(a.run.project.Build) > 0); err != nil {
		return asHalt(err, event.SetupFailed)
	}
	if a.furnished = true; a.run.options.Cover != "" {
		dir := a.run.options.Cover
		if a.isControl { // what a broken target reaches is not covered
			dir = a.box.Values["home"]
		}
		_ = a.box.Set([]cases.Variable{{Name: "GOCOVERDIR", Value: cases.Literal(dir)}}) // it has no holes
	}

	for _, task := range a.Setup {
		if h := a.task(ctx, task, "setup"); h != nil {
			return h
		}
	}
	for _, s := range a.services {
		if err := s.Start(ctx, a.box, a.keeper, a.taskTimeout(s.Timeout)); err != nil {
			h := a.at(s.Command.Pos, asHalt(err, event.ServiceFailed))
			log, _ := s.Log.Bytes()
			h.failure.Expected, h.failure.Logs = "the service "+s.Name+" to be ready", tail("service "+s.Name, log)
			return h
		}
	}
	if a.proxy != nil { // only now, so that it hears the target and not what was set up for it
		_ = a.box.Set(proxyVariables(a.proxyAddress)) // they have no holes
	}
	return nil
}

func (a *attempt) taskTimeout(own time.Duration) time.Duration {
	return cmp.Or(own, max(defaultTaskTimeout, a.Timeout))
}

// readSecrets also covers another case's secret that this one lets through.
func (a *attempt) readSecrets() (cases.Values, *halt) {
	byName := a.run.secrets(func(name string) bool { return slices.Contains(a.Secrets, name) || a.Sandbox.Passes(name) })
	byReference := cases.Values{}
	var missing []string
	for _, name := range a.Secrets {
		if byReference["secrets."+name] = byName[name]; byName[name] == "" {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return nil, &halt{reason: event.MissingSecret, failure: event.Failure{
			Observed: "not set in the environment: " + strings.Join(missing, ", "),
		}}
	}
	a.secrets = redact.New(byName)
	return byReference, nil
}

// task runs a setup or cleanup command, which must exit 0.
func (a *attempt) task(ctx context.Context, task cases.Task, what string) *halt {
	var log pipes.Capture
	timeout := a.taskTimeout(task.Timeout)
	exit, err := a.execute(ctx, cases.Run{Command: task.Command}, timeout, false, log.Add)
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		err = fmt.Errorf("it was still running after %s", timeout)
	case err == nil && exit.Code == 0:
		return nil
	case err == nil:
		err = errors.New("it " + exit.Describe())
	}
	h := a.at(task.Command.Pos, asHalt(err, event.SetupFailed))
	output, _ := log.Bytes()
	h.failure.Expected, h.failure.Logs = what+" to succeed: "+task.Command.String(), tail(what, output)
	return h
}

// execute runs a command through pipes, to its end. judged says that its output is evidence.
func (a *attempt) execute(ctx context.Context, run cases.Run, timeout time.Duration, judged bool, sinks ...func([]byte)) (ptydriver.Exit, error) {
	cmd, err := a.box.Command(run.Command, run.Env)
	if err != nil {
		return ptydriver.Exit{}, err
	}
	stdin, err := run.Stdin.Fill(a.box.Values)
	if err != nil {
		return ptydriver.Exit{}, err
	}
	command, err := pipes.Start(a.keeper, cmd, sinks...)
	if err != nil {
		return ptydriver.Exit{}, asHalt(err, event.SystemRefused)
	}
	command.Feed(stdin)
	exit, err := command.Wait(ctx, timeout)
	if judged && err == nil && !command.AwaitEnd(ctx, max(a.Trigger.Grace, cases.DefaultGrace)) {
		a.constrain(string(ptydriver.StreamOpen))
	}
	if a.keeper.Idle() { // nothing is left to write to the pipes
		return exit, errors.Join(err, command.Close())
	}
	a.commands = append(a.commands, command)
	return exit, err
}
