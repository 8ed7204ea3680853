package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/pilot"
)

// session is a case of one act step, with the agent as its pilot.
type session struct {
	id    string
	bench draft.Bench
	draft draft.Draft

	// calling lets one call through at a time.
	calling sync.Mutex
	turns   chan pilot.Turn
	calls   chan pilot.Call
	cancel  context.CancelFunc
	// checked says that an expect of the agent's has held.
	checked atomic.Bool
	// result and err are set once ended is closed.
	ended  chan struct{}
	result event.Result
	err    error
}

func (s *server) addSessionTools() error {
	add(s, "open_session", "Start a program or open a page, in a fresh folder, and show it. Drive it with the tools that take a session; "+
		"each counts against a budget of actions, calls and time. A session proves nothing until it is saved as a draft.", false, s.open)
	add(s, "save_draft", "End a session and write what was done in it as a draft case, which is replayed to prove it. "+
		"It needs a check: an expect call in the session, or expect, exit or oracles here. "+
		"It counts only once a person admits it.", false, s.save)
	for _, verb := range runner.Verbs() {
		var schema jsonschema.Schema
		if err := json.Unmarshal(verb.Schema, &schema); err != nil {
			return err
		}
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		schema.Properties["session"], schema.Required = &jsonschema.Schema{Type: "string", Description: "From open_session"}, append(schema.Required, "session")
		s.addRaw(&sdk.Tool{Name: verb.Name, Description: "In a session: " + verb.About, InputSchema: &schema}, func(ctx context.Context, args map[string]json.RawMessage) (*sdk.CallToolResult, error) {
			open, err := s.session(strings.Trim(string(args["session"]), `"`))
			if err != nil {
				return nil, err
			}
			delete(args, "session")
			rest, _ := json.Marshal(args) // they have just been read
			return open.drive(ctx, &pilot.Call{Name: verb.Name, Args: rest})
		})
	}
	return nil
}

func (s *server) session(id string) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.sessions, func(open *session) bool { return open.id == id }); i >= 0 {
		return s.sessions[i], nil
	}
	return nil, fmt.Errorf("there is no session %q; open_session gives one", id)
}

// start runs a session's step in the background.
func (s *server) start(bench draft.Bench, d draft.Draft, step string) (*session, error) {
	const mostOpen = 4
	s.mu.Lock()
	defer s.mu.Unlock()
	if running := slices.DeleteFunc(slices.Clone(s.sessions), (*session).over); len(running) >= mostOpen {
		return nil, fmt.Errorf("%d sessions are open; conclude one, such as %s", mostOpen, running[0].id)
	}
	ctx, cancel := context.WithCancel(s.life)
	open := &session{
		id: "s" + strconv.Itoa(len(s.sessions)+1), bench: bench, draft: d, cancel: cancel,
		turns: make(chan pilot.Turn), calls: make(chan pilot.Call), ended: make(chan struct{}),
	}
	s.sessions = append(s.sessions, open)
	go func() {
		defer close(open.ended)
		defer cancel()
		open.result, open.err = bench.Run(ctx, d, []string{step}, runner.Options{Pilot: open})
	}()
	return open, nil
}

func (s *session) over() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// Next implements pilot.Pilot. A turn that nobody waits for, as its call was cancelled, is dropped.
func (s *session) Next(ctx context.Context, turn pilot.Turn) (pilot.Call, error) {
	for turns := s.turns; ; turns = nil {
		select {
		case turns <- turn:
		case call := <-s.calls:
			return call, nil
		case <-ctx.Done():
			return pilot.Call{}, context.Cause(ctx)
		}
	}
}

// drive makes a call, if there is one, and waits for what comes of it.
func (s *session) drive(ctx context.Context, call *pilot.Call) (*sdk.CallToolResult, error) {
	s.calling.Lock()
	defer s.calling.Unlock()
	if call != nil {
		select {
		case s.calls <- *call:
		case <-s.ended:
			return nil, errors.New(s.ending())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	select {
	case turn := <-s.turns:
		if call != nil && call.Name == deedkind.Expect && !turn.Setback {
			s.checked.Store(true)
		}
		return s.show(turn, call == nil), nil
	case <-s.ended:
		result := say(s.ending())
		result.IsError = !s.concluded()
		return result, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) show(turn pilot.Turn, first bool) *sdk.CallToolResult {
	var head string
	if first {
		var names []string
		for _, v := range turn.Verbs {
			names = append(names, v.Name)
		}
		head = fmt.Sprintf("session: %s\ncalls: %s\n\n%s\n", s.id, strings.Join(names, ", "), turn.Task)
	} else {
		head = "done: " + turn.Ledger[len(turn.Ledger)-1]
	}
	result := say(head, "left: "+turn.Left, turn.Observation)
	if result.IsError = turn.Setback; turn.Picture != nil {
		result.Content = append(result.Content, &sdk.ImageContent{Data: turn.Picture, MIMEType: "image/png"})
	}
	return result
}

func (s *session) concluded() bool {
	return s.result.Reason == event.ModelUnchecked || s.result.Reason == event.ModelGaveUp
}

func (s *session) ending() string {
	const next = "What was done can be kept with save_draft."
	switch f := s.result.Failure; {
	case s.err != nil:
		return s.err.Error()
	case s.concluded() || f == nil:
		return "The session has ended, with no verdict. " + next
	case len(s.result.Goals) == 0:
		return strings.Join(append([]string{"The session could not start: " + string(s.result.Reason)}, teller.Failure(&s.result.Outcome)...), "\n")
	default:
		return fmt.Sprintf("The session has ended: %s (%s). %s", f.Observed, s.result.Reason, next)
	}
}
