// Package workspace is all that an attempt has around its targets: its folders, services and proxy, and
// the commands that it runs through pipes.
package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/callhold"
	"github.com/assay/assay/runner/internal/confine"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/proxy"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/service"
	"github.com/assay/assay/runner/internal/verdict"
)

// defaultTaskTimeout bounds setup, cleanup and a service's start. They prove nothing by being quick, so
// it is far above a step's.
const defaultTaskTimeout = time.Minute

// Workspace belongs to one attempt. It must be closed, also if Prepare failed.
type Workspace struct {
	// Keeper starts every process, and ends them at teardown.
	Keeper *keeper.Keeper
	// Box is nil until Prepare has made it.
	Box *sandbox.Sandbox
	// ProxyAddress is empty unless the case has the proxy observer.
	ProxyAddress string

	c        *cases.Case
	record   *evidence.Record
	shaker   *shake.Shaker
	services []*service.Service
	commands []*pipes.Command
	proxy    *proxy.Proxy
	// proxyPorts are those in front of the services.
	proxyPorts []int
	// watcher is nil unless there is a hold.
	watcher *callhold.Watcher
	// supervisor is nil until a program has been confined.
	supervisor *confine.Supervisor
	// cover is the folder for coverage, if any.
	cover string
	// prepared says that commands can run, and so that cleanup must.
	prepared bool
}

// New returns an empty workspace for an attempt.
func New(record *evidence.Record, shaker *shake.Shaker) *Workspace {
	return &Workspace{c: record.Case, record: record, shaker: shaker}
}

// Plan is what a workspace takes from its run.
type Plan struct {
	Scratch *sandbox.Scratch
	// Caller is the environment that assay was started in.
	Caller sandbox.Env
	// Secrets are the values of the case's secrets, by reference.
	Secrets cases.Values
	Proxy   bool
	// Cover is the folder for Go programs to write their coverage to, if any. With DropCover it is thrown away.
	Cover     string
	DropCover bool
}

// Prepare does all that comes before the trigger. Any trouble in it is blocked.
func (w *Workspace) Prepare(ctx context.Context, plan Plan) *verdict.Halt {
	if err := w.reserve(ctx, plan); err != nil {
		return verdict.Of(err, event.SystemRefused)
	}
	if err := w.Box.Prepare(w.c, plan.Caller, len(w.record.Run.Project.Build) > 0); err != nil {
		return verdict.Of(err, event.SetupFailed)
	}
	w.prepared = true
	if dir := plan.Cover; dir != "" {
		if plan.DropCover {
			dir = w.Box.Values["home"]
		}
		w.cover = dir
		_ = w.Box.Set([]cases.Variable{{Name: "GOCOVERDIR", Value: cases.Literal(dir)}}) // it has no holes
	}
	for _, task := range w.c.Setup {
		if h := w.runTask(ctx, task, "setup"); h != nil {
			return h
		}
	}
	if w.shaker.Way.Form == shake.AtCall {
		if err := w.watchCalls(); err != nil {
			return verdict.Of(err, event.SystemRefused)
		}
	}
	for _, s := range w.services {
		if err := s.Start(ctx, w.Box, w.Keeper, w.taskTimeout(s.Timeout)); err != nil {
			h := verdict.Of(err, event.ServiceFailed).Expecting("the service " + s.Name + " to be ready")
			h.Failure.Logs = serviceLog(s)
			return h.At(s.Command.Pos)
		}
	}
	if w.proxy != nil { // only now, so that it hears the target and not what was set up for it
		_ = w.Box.Set(proxyVariables(w.ProxyAddress)) // they have no holes
	}
	return nil
}

// reserve gets the folders and the ports, which the case's texts may mention.
func (w *Workspace) reserve(ctx context.Context, plan Plan) (err error) {
	w.Box, err = plan.Scratch.New(w.c, w.record.Run.Project.Root)
	if err != nil {
		return err
	}
	maps.Copy(w.Box.Values, plan.Secrets)
	for _, spec := range w.c.Services {
		s, err := service.New(ctx, spec)
		if err != nil {
			return err
		}
		w.services = append(w.services, s)
		w.Box.Values["services."+s.Name+".port"] = strconv.Itoa(s.Port)
	}
	if plan.Proxy {
		return w.openProxy()
	}
	return nil
}

func (w *Workspace) taskTimeout(own time.Duration) time.Duration {
	return cmp.Or(own, max(defaultTaskTimeout, w.c.Timeout))
}

// Filler returns a new filler with the attempt's values.
func (w *Workspace) Filler() *fill.Filler { return &fill.Filler{Values: w.Box.Values} }

// Capture keeps what a pattern's named groups matched, for later steps.
func (w *Workspace) Capture(groups map[string]string) {
	for name, value := range groups {
		w.Box.Values["vars."+name] = value
	}
}

// SnapshotMasks returns all that hides text in a snapshot: the case's masks, the snapshot's own, and the
// texts that differ between attempts.
func (w *Workspace) SnapshotMasks(s cases.Snapshot) ([]golden.Mask, error) {
	f := w.Filler()
	masks := f.Masks(slices.Concat(w.c.Masks, s.Masks))
	for _, p := range w.Box.NamedParticulars() {
		masks = append(masks, golden.Mask{Word: p.Text, Name: p.Name})
	}
	return masks, f.Err
}

func serviceLog(s *service.Service) []event.Log {
	log, _ := s.Log.Bytes()
	return verdict.Tail("service "+s.Name, log)
}

// Report adds what the services and the proxy saw to the result, and to its halt if it has one.
func (w *Workspace) Report(h *verdict.Halt) {
	w.reportCalls()
	w.reportRefusals()
	var logs []event.Log
	for _, s := range w.services {
		if trouble := s.Trouble(); trouble != "" && !h.Because(event.ServiceFailed) {
			w.record.Notef("the service %s %s during the case", s.Name, trouble)
			logs = append(logs, serviceLog(s)...)
		}
	}
	if w.proxy != nil {
		exchanges := w.proxyLog()
		w.record.KeepObserved(exchanges)
		logs = append(logs, exchanges...)
	}
	if h != nil {
		h.Failure.Logs = append(h.Failure.Logs, logs...)
	}
}

// World returns what the case's oracles can read.
func (w *Workspace) World() oracle.World {
	world := oracle.World{Values: w.Box.Values, Dir: w.Box.Dir(), Run: w.readCommand, Printed: w.printedBy}
	if w.proxy != nil {
		world.Exchanges = w.proxy.Exchanges
	}
	return world
}

func (w *Workspace) printedBy(name string) ([]byte, error) {
	i := slices.IndexFunc(w.services, func(s *service.Service) bool { return s.Name == name })
	return oracle.Whole(&w.services[i].Log)
}
