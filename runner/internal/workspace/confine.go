package workspace

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/confine"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/verdict"
)

// Confine returns a command that runs cmd confined to the attempt.
func (w *Workspace) Confine(cmd ptydriver.Command) (ptydriver.Command, error) {
	temporary := filepath.Join(w.Box.Values["home"], ".tmp")
	err := os.MkdirAll(temporary, 0o700)
	if err == nil && w.supervisor == nil {
		err = w.startSupervisor()
	}
	if err != nil {
		return cmd, verdict.Of(fmt.Errorf("cannot confine the program: %w", err), event.SystemRefused)
	}
	cmd.Env = sandbox.Env(cmd.Env).With("TMPDIR", temporary)
	return w.supervisor.Wrap(cmd), nil
}

func (w *Workspace) startSupervisor() (err error) {
	if err := confine.Available(); err != nil {
		return err
	}
	plan := confine.Plan{
		Folders: []string{w.Box.Values["work"], w.Box.Values["home"]}, Ports: w.servicePorts(), Keeper: w.Keeper.Pid(),
	}
	if w.cover != "" {
		plan.Folders = append(plan.Folders, w.cover)
	}
	if _, port, err := net.SplitHostPort(w.ProxyAddress); err == nil {
		plan.Ports = append(plan.Ports, number(port))
	}
	w.supervisor, err = confine.Start(plan)
	return err
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// servicePorts returns the ports of the services, and of the proxy in front of each.
func (w *Workspace) servicePorts() (ports []int) {
	for _, s := range w.services {
		ports = append(ports, s.Port)
	}
	return append(ports, w.proxyPorts...)
}

// isService keeps the proxy from taking a confined program anywhere else.
func (w *Workspace) isService(server *url.URL) bool {
	here := slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, server.Hostname())
	return here && slices.Contains(w.servicePorts(), number(server.Port()))
}

// Refused lists what the confinement has refused so far, in order and with repeats.
func (w *Workspace) Refused() []string {
	if w.supervisor == nil {
		return nil
	}
	return w.supervisor.Refused()
}

func (w *Workspace) reportRefusals() {
	const mostNamed = 5
	var named []string
	for _, what := range w.Refused() {
		if what = w.record.Secrets.Showable(what); len(named) < mostNamed && !slices.Contains(named, what) {
			named = append(named, what)
		}
	}
	if len(named) > 0 {
		w.record.Constrain(verdict.Confined)
		w.record.Notef("the confinement did not let the program %s", strings.Join(named, ", or "))
	}
}
