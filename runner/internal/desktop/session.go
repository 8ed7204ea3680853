package desktop

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/lock"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/x11"
)

// session is a display with buses of its own. Only what is started with its environment joins
// those, so even on an existing display the tree holds nobody else's windows.
type session struct {
	host     *helper.Host
	display  *x11.Display
	bus      *atspi.Bus
	existing bool
	// home is for the helpers' files, and base their environment.
	home string
	base sandbox.Env
	// variables are what a program needs to join.
	variables []string
	// undo is done last to first.
	undo []func()
}

func (s *session) close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	s.undo = nil
}

func (s *session) open(ctx context.Context, spec backend.Spec) (err error) {
	if s.home, s.base, err = s.host.Home("desktop"); err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = os.RemoveAll(s.home) }) // the run's end tries again
	s.existing = spec.Session.Display != ""
	if s.existing {
		err = s.join(ctx, spec.Session)
	} else {
		err = s.startDisplay(ctx, spec.Page.Viewport)
	}
	if err != nil {
		return err
	}
	s.undo = append(s.undo, s.display.Close)
	return s.startBuses(ctx)
}

func (s *session) connect(ctx context.Context, number, authority string) (err error) {
	s.variables = append(s.variables, "DISPLAY=:"+number, "XAUTHORITY="+authority)
	s.display, err = x11.Connect(ctx, number, authority)
	return err
}

func (s *session) join(ctx context.Context, wanted backend.Session) error {
	number, err := x11.Number(wanted.Display)
	if err != nil {
		return fmt.Errorf("the display %w: %w", backend.ErrUnreachable, err)
	}
	held, err := lock.Take(ctx, "display "+number, wanted.Waiting)
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = held.Close() })
	if err := s.connect(ctx, number, cmp.Or(s.host.Env.Get("XAUTHORITY"), filepath.Join(s.host.Env.Get("HOME"), ".Xauthority"))); err != nil {
		return fmt.Errorf("the display %s %w: %w", wanted.Display, backend.ErrUnreachable, err)
	}
	return nil
}

// start starts a helper that prints a line once it is ready, and returns that.
func (s *session) start(ctx context.Context, path string, env sandbox.Env, args ...string) (string, error) {
	const patience = 30 * time.Second
	p, err := s.host.Start(ptydriver.Command{Path: path, Args: append([]string{path}, args...), Env: env, Dir: s.home}, false)
	if err != nil {
		return "", err
	}
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stop := context.AfterFunc(bounded, p.Close)
	line, err := bufio.NewReader(p.Out).ReadString('\n')
	if !stop() || err != nil {
		p.Close()
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("%w: %s did not start%s", backend.ErrLost, filepath.Base(path), p.LastWords()))
	}
	go func() { _, _ = io.Copy(io.Discard, p.Out) }()
	s.undo = append(s.undo, p.Close)
	return strings.TrimSpace(line), nil
}

// startDisplay starts an Xvfb that has no lock file and only an abstract socket, so that it leaves
// nothing behind however it ends. It takes a number far from those that people use.
func (s *session) startDisplay(ctx context.Context, size cases.Extent) error {
	const tries, lowest, numbers, cookieSize = 3, 1000, 50_000, 16
	xvfb, err := findXvfb(s.host)
	if err != nil {
		return err
	}
	authority := filepath.Join(s.home, "Xauthority")
	for range tries {
		number := strconv.Itoa(lowest + mathrand.N(numbers))
		if _, missing := os.Lstat(x11.SocketPath(number)); missing == nil {
			err = errors.New("no display number is free")
			continue
		}
		if err = os.WriteFile(authority, x11.Authority(number, []byte(rand.Text()[:cookieSize])), 0o600); err != nil {
			return err
		}
		screen := fmt.Sprintf("%dx%dx24", size.Width, size.Height)
		if _, err = s.start(ctx, xvfb, s.base, ":"+number, "-displayfd", "1", "-screen", "0", screen, "-dpi", "96", "-auth", authority,
			"-nolisten", "tcp", "-nolisten", "unix", "-noreset", "-r", "-s", "0", "-extension", "GLX", "-extension", "MIT-SHM"); err == nil {
			return s.connect(ctx, number, authority)
		}
	}
	return err
}

func (s *session) startBuses(ctx context.Context) error {
	const patience = 20 * time.Second
	daemon, err := findBus(s.host)
	if err != nil {
		return err
	}
	// They get no display, as the accessibility bus would announce itself there to every program.
	quiet := []string{"XDG_RUNTIME_DIR=" + s.home, "GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local"}
	address, err := s.start(ctx, daemon, slices.Concat(s.base, quiet), "--session", "--nofork", "--nopidfile", "--print-address", "--address=unix:abstract=assay-"+rand.Text())
	if err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.bus, err = atspi.Connect(bounded, address); err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%w: there is no accessibility bus (apt install at-spi2-core): %v", backend.ErrLost, err)) //nolint:errorlint // its deadline is no interrupt
	}
	s.undo = append(s.undo, func() { _ = s.bus.Close() })
	s.variables = slices.Concat(s.variables, quiet, []string{
		"DBUS_SESSION_BUS_ADDRESS=" + address, "ACCESSIBILITY_ENABLED=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "GTK_USE_PORTAL=0",
	})
	// An existing display may announce a bus of its own. Elsewhere the variable is left out, as with it Qt 6.4 joins
	// the bus and then shows nothing.
	if s.existing {
		s.variables = append(s.variables, "AT_SPI_BUS_ADDRESS="+s.bus.Address)
	}
	return nil
}

// joined returns an environment with the session's variables. Of those, a case may set the ones
// that do not say where the session is.
func (s *session) joined(env sandbox.Env) sandbox.Env {
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		return strings.HasPrefix(v, "AT_SPI_BUS_ADDRESS=")
	})
	for _, variable := range s.variables {
		if name, value, _ := strings.Cut(variable, "="); env.Get(name) == "" || name == "DISPLAY" || name == "XAUTHORITY" || strings.HasSuffix(name, "_BUS_ADDRESS") {
			env = env.With(name, value)
		}
	}
	return env
}
