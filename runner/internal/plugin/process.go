// Package plugin runs backends that are programs of their own, which speak JSON-RPC 2.0 on their
// standard input and output, one message on each line. docs/plugins.md is the protocol.
package plugin

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/calls"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/phases"
)

const (
	protocolVersion = 1
	maxMessage      = 64 << 20
	// patience is how long a plug-in has for any answer, if the step's deadline is sooner.
	patience = 10 * time.Second
)

// errorCodes are the errors that mean something to the runner. Any other is the plug-in's own fault.
var errorCodes = map[int]error{1: backend.ErrStale, 2: backend.ErrRefused, 3: backend.ErrUnreachable, 4: backend.ErrUnsupported}

// process is one running plug-in. It serves one attempt at a time.
type process struct {
	*helper.Process
	name  string
	calls *calls.Table[response]
}

type request[P any] struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int64  `json:"id"`
	Method  string `json:"method"`
	Params  P      `json:"params"`
}

type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      *int64          `json:"id"`
	Method  string          `json:"method"`
	Result  json.RawMessage `json:"result"`
	Error   *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

type none struct{}

// Fault is a plug-in's crash, hang or nonsense. It wraps backend.ErrLost or backend.ErrProtocol.
type Fault struct {
	kind    error
	message string
}

func (f *Fault) Error() string { return f.message }
func (f *Fault) Unwrap() error { return f.kind }

func (p *process) fail(kind error, format string, args ...any) error {
	p.calls.Fail(&Fault{kind, "the plug-in " + p.name + " " + fmt.Sprintf(format, args...) + p.LastWords()})
	return p.calls.Err()
}

func (p *process) read() {
	const quoted = 120
	lines := bufio.NewScanner(p.Out)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		var r response
		err := json.Unmarshal(lines.Bytes(), &r)
		switch {
		case err == nil && r.JSONRPC == "2.0" && r.ID == nil && r.Method != "": // a notification, of which this version has none
		case err != nil || r.JSONRPC != "2.0" || r.ID == nil || (r.Result == nil) == (r.Error == nil) || !p.calls.Answer(*r.ID, r):
			_ = p.fail(backend.ErrProtocol, "wrote what answers no request: %.*q", quoted, lines.Bytes())
			return
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		_ = p.fail(backend.ErrProtocol, "wrote a message over the limit of %d MB", maxMessage>>20)
		return
	}
	select {
	case <-p.Done():
	case <-time.After(time.Second):
		_ = p.fail(backend.ErrLost, "closed its output")
	}
}

// watch notices the plug-in's end, also when a child still holds its output.
func (p *process) watch() {
	select {
	case <-p.Done():
		p.AwaitLastWords()
		_ = p.fail(backend.ErrLost, "%s", p.Exit().Describe())
	case <-p.calls.Failed():
	}
}

// call asks once. A plug-in that is late, or that is interrupted, is never asked again.
func call[R, P any](ctx context.Context, p *process, method string, params P) (result R, err error) {
	id, wait := p.calls.Begin("")
	data, err := json.Marshal(request[P]{"2.0", id, method, params})
	if err != nil {
		return result, err
	}
	limit := patience
	if deadline, ok := ctx.Deadline(); ok {
		limit = max(limit, time.Until(deadline))
	}
	defer time.AfterFunc(limit, func() { _ = p.fail(backend.ErrLost, "did not answer %s within %s", method, limit.Round(time.Second)) }).Stop()
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			p.calls.Fail(context.Cause(ctx))
		}
	})()
	go func() { _, _ = p.In.Write(append(data, '\n')) }() // it may never read; read and watch say why

	r, err := wait(context.WithoutCancel(ctx))
	switch {
	case err != nil:
		return result, err
	case r.Error != nil && errorCodes[r.Error.Code] != nil:
		return result, fmt.Errorf("%w: %s", errorCodes[r.Error.Code], r.Error.Message)
	case r.Error != nil:
		return result, p.fail(backend.ErrProtocol, "failed at %s: %s", method, r.Error.Message)
	}
	if err := json.Unmarshal(r.Result, &result); err != nil {
		return result, p.fail(backend.ErrProtocol, "answered %s with the wrong shape: %v", method, err)
	}
	adoptDiagnostics(ctx, r.Result)
	return result, nil
}

// adoptDiagnostics takes a result's summary only if all of it is valid, with no field of its own.
func adoptDiagnostics(ctx context.Context, result json.RawMessage) {
	var envelope struct {
		Diagnostics json.RawMessage `json:"diagnostics"`
	}
	if json.Unmarshal(result, &envelope) != nil || envelope.Diagnostics == nil {
		return
	}
	var summary event.Diagnostics
	decoder := json.NewDecoder(bytes.NewReader(envelope.Diagnostics))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&summary) == nil {
		phases.Adopt(ctx, summary)
	}
}
