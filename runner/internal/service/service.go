// Package service runs a case's background programs and waits until they are
// ready.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/sandbox"
)

// reserved holds the ports of this process's services. The system offers a port
// again for as long as its service has not bound it.
var reserved sync.Map

// Service is one background program of one attempt.
type Service struct {
	cases.Service
	Port int
	Log  pipes.Capture

	command *pipes.Command
}

// New reserves a port for a service.
func New(ctx context.Context, spec cases.Service) (*Service, error) {
	for {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		address, _ := listener.Addr().(*net.TCPAddr)
		if err := listener.Close(); err != nil {
			return nil, err
		}
		if _, taken := reserved.LoadOrStore(address.Port, true); !taken {
			return &Service{Service: spec, Port: address.Port}, nil
		}
	}
}

// Close gives the port back. Teardown ends the program.
func (s *Service) Close() {
	if s.command != nil {
		_ = s.command.Close() // only pipes that we made
	}
	reserved.Delete(s.Port)
}

// Trouble says how the service ended, if it has and did so badly.
func (s *Service) Trouble() string {
	if s.command == nil {
		return ""
	}
	select {
	case <-s.command.Done():
		s.command.Drain()
		if s.command.Exit().Code != 0 {
			return s.command.Exit().Describe()
		}
	default:
	}
	return ""
}

// Start starts the service and waits until it is ready. A program that exits 0
// may have left a daemon to do the work, so only a bad exit ends the wait.
func (s *Service) Start(ctx context.Context, box *sandbox.Sandbox, processes backend.Processes, timeout time.Duration) error {
	cmd, err := box.Command(s.Command, s.Env)
	if err != nil {
		return err
	}
	cmd.Env = sandbox.Env(cmd.Env).With("PORT", strconv.Itoa(s.Port))
	if s.command, err = pipes.Start(processes, cmd, s.Log.Add); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var unready error
	for delay := time.Millisecond; ; delay = min(2*delay, 50*time.Millisecond) {
		err := s.check(bounded, box, processes)
		if trouble := s.Trouble(); trouble != "" {
			return errors.New("it " + trouble + " before it was ready")
		}
		if _, missing := errors.AsType[*sandbox.MissingProgramError](err); err == nil || missing {
			return err
		}
		if bounded.Err() == nil || unready == nil {
			unready = err
		}
		select {
		case <-time.After(delay):
		case <-bounded.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("it was not ready after %s: %w", timeout, unready)
		}
	}
}

// check returns nil if the service is ready, and otherwise what it lacks.
func (s *Service) check(ctx context.Context, box *sandbox.Sandbox, processes backend.Processes) error {
	if !s.Ready.Output.IsZero() {
		want, err := s.Ready.Output.Fill(box.Values)
		if err != nil {
			return err
		}
		if log, _ := s.Log.Bytes(); !bytes.Contains(log, []byte(want)) {
			return fmt.Errorf("it has not printed %q", want)
		}
	}
	if s.Ready.Port {
		conn, err := s.dial(ctx, "", "")
		if err != nil {
			return fmt.Errorf("nothing listens on its port; it should use $PORT (%d), or the case should say when it is ready", s.Port)
		}
		_ = conn.Close()
	}
	if !s.Ready.HTTP.IsZero() {
		if err := s.get(ctx, box.Values); err != nil {
			return err
		}
	}
	if s.Ready.Command != nil {
		return s.ask(ctx, box, processes)
	}
	return nil
}

// dial reaches the service's own port on loopback, whatever it is asked for.
func (s *Service) dial(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(s.Port))); err == nil {
			break
		}
	}
	return conn, err
}

func (s *Service) get(ctx context.Context, values cases.Values) error {
	path, err := s.Ready.HTTP.Fill(values)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(path, "http://") {
		path = "http://127.0.0.1:" + strconv.Itoa(s.Port) + "/" + strings.TrimPrefix(path, "/")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DialContext: s.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("GET %s got no answer", request.URL.Path)
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("GET %s gives %s", request.URL.Path, response.Status)
	}
	return nil
}

func (s *Service) ask(ctx context.Context, box *sandbox.Sandbox, processes backend.Processes) error {
	cmd, err := box.Command(*s.Ready.Command, s.Env)
	if err != nil {
		return err
	}
	cmd.Env = sandbox.Env(cmd.Env).With("PORT", strconv.Itoa(s.Port))
	command, err := pipes.Start(processes, cmd, func([]byte) {})
	if err != nil {
		return err
	}
	defer func() { _ = command.Close() }()
	command.Feed("")
	exit, err := command.Wait(ctx, time.Hour) // ctx has the deadline
	if err != nil {
		return errors.New("its readiness command is still running")
	}
	if exit.Code != 0 {
		return errors.New("its readiness command " + exit.Describe())
	}
	return nil
}
