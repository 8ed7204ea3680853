// Package helper runs the programs that stand between assay and a target: browsers, tmux and
// plug-ins. Each has a keeper of its own, so that it outlives an attempt if need be, is not
// taken for part of the target, and ends when assay does.
package helper

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/sandbox"
)

// Host is what a run lends its backends.
type Host struct {
	// Root is the project's, and Env the caller's environment.
	Root string
	Env  sandbox.Env
	// Scratch is the run's temporary folder. It is empty until the run starts.
	Scratch string
}

// Find returns the path in a variable if that is set, or else of the first program on PATH.
func (h *Host) Find(variable string, programs ...string) (path string, err error) {
	if chosen := h.Env.Get(variable); chosen != "" {
		if path, err = sandbox.LookPath(chosen, h.Env, h.Root, h.Root); err != nil {
			err = errors.New(variable + ": " + err.Error())
		}
		return path, err
	}
	for _, program := range programs {
		if path, err = sandbox.LookPath(program, h.Env, h.Root, h.Root); err == nil {
			return path, nil
		}
	}
	return "", errors.New(programs[0] + " is not on PATH")
}

// StartFirst starts the first of the programs that will start, as Find would find them. A browser that is installed
// as a snap, say, may not. The note says which were passed over.
func (h *Host) StartFirst(
	ctx context.Context, variable string, programs []string, start func(ctx context.Context, path string) error,
) (note string, err error) {
	const patience = 30 * time.Second
	var paths []string
	for _, program := range programs {
		if path, err := h.Find(variable, program); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		_, err := h.Find(variable, programs...)
		return "", err
	}
	for i, path := range paths {
		limit := patience
		if i == len(paths)-1 {
			limit = time.Hour // ctx bounds the last
		}
		bounded, cancel := context.WithTimeout(ctx, limit)
		failed := start(bounded, path)
		cancel()
		if failed == nil && err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			note = "it ran on " + path + ", since " + strings.TrimSuffix(first, "; it last said:")
		}
		if failed == nil {
			return note, nil
		}
		err = errors.Join(err, failed)
		if ctx.Err() != nil {
			break
		}
	}
	return "", err
}

// Home makes a folder for a browser's profile, and an environment that keeps it there.
func (h *Host) Home(name string) (dir string, env sandbox.Env, err error) {
	dir, err = os.MkdirTemp(h.Scratch, name)
	return dir, sandbox.Env{"PATH=" + h.Env.Get("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "LANG=" + sandbox.Locale(), "TZ=UTC"}, err
}

// Process is a running helper.
type Process struct {
	ptydriver.Process
	In, Out *os.File

	keeper *keeper.Keeper
	stderr *os.File
	read   chan struct{}
	close  sync.Once

	mu   sync.Mutex
	said []byte
}

// Start starts a command. With merged, its standard error goes to Out too.
func (h *Host) Start(cmd ptydriver.Command, merged bool) (_ *Process, err error) {
	p := &Process{read: make(chan struct{})}
	var theirs [3]*os.File
	var errs [3]error
	theirs[0], p.In, errs[0] = os.Pipe()
	p.Out, theirs[1], errs[1] = os.Pipe()
	p.stderr, theirs[2], errs[2] = os.Pipe()
	defer func() {
		for _, f := range theirs {
			_ = f.Close() // the process has its own copies
		}
	}()
	go p.listen()
	if err = errors.Join(errs[:]...); err == nil {
		p.keeper, err = keeper.Start(h.Scratch)
	}
	if stderr := theirs[2]; err == nil {
		if merged {
			stderr = theirs[1]
		}
		p.Process, err = p.keeper.Spawn(cmd, theirs[0], theirs[1], stderr)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Process) listen() {
	const kept = 2 << 10
	defer close(p.read)
	for buffer := make([]byte, 4<<10); ; {
		n, err := p.stderr.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		p.said = append(p.said, buffer[:n]...)
		p.said = p.said[max(len(p.said)-kept, 0):]
		p.mu.Unlock()
	}
}

// LastWords returns the end of what it wrote to standard error, ready to end a message with.
func (p *Process) LastWords() string {
	const mostLines = 6
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(ansi.Strip(string(p.said))), "\n")
	if lines[0] == "" {
		return ""
	}
	return "; it last said:\n" + strings.Join(lines[max(len(lines)-mostLines, 0):], "\n")
}

// Close kills it, and all that it started.
func (p *Process) Close() {
	p.close.Do(func() {
		if p.keeper != nil {
			p.keeper.Close()
			if p.Process != nil {
				p.AwaitLastWords()
			}
		}
		for _, f := range []*os.File{p.In, p.Out, p.stderr} {
			_ = f.Close() // only pipes that we made
		}
	})
}

// AwaitLastWords waits for the end of standard error, but not long, as a child may hold it.
func (p *Process) AwaitLastWords() {
	select {
	case <-p.read:
	case <-time.After(100 * time.Millisecond):
	}
}
