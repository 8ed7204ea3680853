package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/pilot"
)

// wire is one provider's format.
type wire struct {
	endpoint, endpointEnv, keyEnv, path string

	sign   func(h http.Header, key string)
	encode func(model string, turn pilot.Turn, given concessions) ([]byte, error)
	decode func(answer []byte) (pilot.Call, error)
}

// endpoint is a model behind HTTP.
type endpoint struct {
	wire
	url        *url.URL
	model, key string
	given      concessions
}

// concessions are the parts of a request that a model has turned out not to take. Models of one provider differ in
// this, and a list of their names would soon be out of date.
type concessions struct {
	// freeChoice lets the model answer without a call.
	freeChoice bool
	// noReasoning turns off the reasoning that some models cannot join with tools.
	noReasoning bool
	// severalCalls leaves out the demand for one call at a time.
	severalCalls bool
	// shortAnswer asks for fewer tokens.
	shortAnswer bool
}

// after returns the concessions with the one that a refusal calls for, if it calls for any.
func (c concessions) after(r *refusal) concessions {
	names := func(parameter string) bool {
		return r.status == http.StatusBadRequest && bytes.Contains(r.body, []byte(parameter))
	}
	c.freeChoice = c.freeChoice || names("tool_choice")
	c.noReasoning = c.noReasoning || names("reasoning_effort")
	c.severalCalls = c.severalCalls || names("parallel_tool_calls")
	c.shortAnswer = c.shortAnswer || names("max_tokens")
	return c
}

// declined is an answer in which the model or its provider says that it will not, or cannot, do the task.
type declined string

func (d declined) Error() string { return string(d) }

// client follows no redirect, which would take the key with it.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Next tries again after a rate limit, an overload or a lost connection. Asking changes nothing,
// so that is safe.
func (e *endpoint) Next(ctx context.Context, turn pilot.Turn) (pilot.Call, error) {
	const tries, firstWait, longestWait = 4, 250 * time.Millisecond, time.Minute
	for try := 1; ; try++ {
		answer, err := e.ask(ctx, turn)
		if ctx.Err() != nil {
			return pilot.Call{}, context.Cause(ctx)
		}
		if err == nil {
			return e.read(answer)
		}
		wait := firstWait << (try - 1)
		again := true
		if refused, ok := errors.AsType[*refusal](err); ok {
			wait, again = refused.wait(wait)
		}
		if !again || try == tries || wait > longestWait {
			return pilot.Call{}, e.failed(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// ask makes a request, and again for as long as a refusal calls for a new concession.
func (e *endpoint) ask(ctx context.Context, turn pilot.Turn) ([]byte, error) {
	for {
		body, err := e.encode(e.model, turn, e.given)
		if err != nil {
			return nil, err
		}
		answer, err := e.post(ctx, body)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || e.given.after(refused) == e.given {
			return answer, err
		}
		e.given = e.given.after(refused)
	}
}

func (e *endpoint) read(answer []byte) (pilot.Call, error) {
	call, err := e.decode(answer)
	if _, said := errors.AsType[declined](err); said {
		return call, e.failed(err)
	} else if err != nil {
		return call, e.failed(fmt.Errorf("its answer is not in the provider's format: %.100q", answer))
	}
	return call, nil
}

func (e *endpoint) failed(err error) error {
	text := fmt.Sprintf("the model at %s cannot be used: %v", e.url.Host, err)
	if e.key != "" { // servers quote a key that they refuse
		text = redact.New(map[string]string{"key": e.key}).Text(text)
	}
	return Error(text)
}

func (e *endpoint) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	e.sign(request.Header, e.key)
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the address, whose query may hold a key
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	answer, err := io.ReadAll(io.LimitReader(response.Body, mostAnswer))
	if err == nil && response.StatusCode != http.StatusOK {
		err = &refusal{response.StatusCode, response.Header, answer}
	}
	return answer, err
}

// refusal is an answer with another status than 200.
type refusal struct {
	status int
	header http.Header
	body   []byte
}

func (r *refusal) Error() string {
	var answer struct{ Error struct{ Message string } }
	said := string(r.body)
	if json.Unmarshal(r.body, &answer) == nil && answer.Error.Message != "" {
		said = answer.Error.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("it answered %d: %.300s", r.status, strings.Join(strings.Fields(said), " ")), ": ")
}

// wait says whether to ask again, and after how long.
func (r *refusal) wait(usual time.Duration) (time.Duration, bool) {
	const overloadFactor = 8 // a server that is full needs longer than a lost connection
	passing := r.status >= http.StatusInternalServerError ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, r.status)
	if should, err := strconv.ParseBool(r.header.Get("X-Should-Retry")); err == nil {
		passing = should
	}
	if bytes.Contains(r.body, []byte("insufficient_quota")) { // it has the status of a rate limit, and does not pass
		passing = false
	}
	bounded := func(amount float64, unit time.Duration) time.Duration {
		return time.Duration(min(amount*float64(unit), float64(time.Hour)))
	}
	after := r.header.Get("Retry-After")
	if ms, err := strconv.ParseFloat(r.header.Get("Retry-After-Ms"), 64); err == nil {
		return bounded(ms, time.Millisecond), passing
	}
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		return bounded(seconds, time.Second), passing
	}
	if at, err := http.ParseTime(after); err == nil {
		return time.Until(at), passing
	}
	return overloadFactor * usual, passing
}
