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
	encode func(model string, turn pilot.Turn) ([]byte, error)
	decode func(answer []byte) (pilot.Call, error)
}

// endpoint is a model behind HTTP.
type endpoint struct {
	wire
	url        *url.URL
	model, key string
}

// client follows no redirect, which would take the key with it.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Next tries again after a rate limit, an overload or a lost connection. Asking changes nothing,
// so that is safe.
func (e *endpoint) Next(ctx context.Context, turn pilot.Turn) (pilot.Call, error) {
	const tries, firstWait, longestWait = 4, 250 * time.Millisecond, time.Minute
	body, err := e.encode(e.model, turn)
	if err != nil {
		return pilot.Call{}, err
	}
	for try := 1; ; try++ {
		answer, err := e.post(ctx, body)
		if ctx.Err() != nil {
			return pilot.Call{}, context.Cause(ctx)
		}
		if err == nil {
			var call pilot.Call
			if call, err = e.decode(answer); err == nil {
				return call, nil
			}
			return call, e.failed(fmt.Errorf("its answer is not in the provider's format: %.100q", answer))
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
	passing := r.status >= http.StatusInternalServerError || slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, r.status)
	after := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		usual = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	} else if at, err := http.ParseTime(after); err == nil {
		usual = time.Until(at)
	}
	return usual, passing && r.header.Get("X-Should-Retry") != "false"
}
