package cdp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/web"
)

func (t *tabs) hear(from *session, m *cdproto.Message) {
	switch domain, _, _ := strings.Cut(string(m.Method), "."); domain {
	case "Network":
		t.hearNetwork(from, m)
	case "Runtime":
		t.hearRuntime(from, m)
	default:
		t.hearPage(from, m)
	}
}

func (t *tabs) hearPage(from *session, m *cdproto.Message) {
	if e, ok := devtools.As(m, page.JavascriptDialogOpening); ok {
		t.state.SetDialog(from.tab, &web.Dialog{Kind: string(e.Type), Message: e.Message, Reply: e.DefaultPrompt})
	} else if _, ok := devtools.As(m, page.JavascriptDialogClosed); ok {
		t.state.SetDialog(from.tab, nil)
	} else if e, ok := devtools.As(m, page.FrameNavigated); ok {
		t.state.Abandon(string(e.Frame.ID))
	} else if e, ok := devtools.As(m, page.FrameDetached); ok && e.Reason != page.FrameDetachedReasonSwap {
		t.state.Abandon(string(e.FrameID))
	} else if e, ok := devtools.As(m, fetch.RequestPaused); ok {
		t.answerPaused(from, e)
	} else if string(m.Method) == inspector.TargetCrashed.Method {
		t.state.Lose(fmt.Errorf("the page's process crashed: %w", backend.ErrLost))
	}
}

// answerPaused is for a case that blocks requests. Otherwise requests pause only where onSite wants an empty page.
func (t *tabs) answerPaused(from *session, e fetch.EventRequestPaused) {
	answer := fetch.FulfillRequestParams{
		RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte(" "),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	}
	if blocker := t.shown.Blocker; blocker != nil {
		if !blocker.Blocks(backend.Request{Method: e.Request.Method, URL: e.Request.URL}) {
			devtools.Post(from.Session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			return
		}
		answer.ResponseCode = http.StatusServiceUnavailable
	}
	devtools.Post(from.Session, fetch.FulfillRequest, answer)
}

func (t *tabs) hearNetwork(from *session, m *cdproto.Message) {
	if e, ok := devtools.As(m, network.RequestWillBeSent); ok {
		if e.RedirectResponse != nil {
			t.state.Answered(string(e.RequestID), int(e.RedirectResponse.Status), true)
		}
		t.state.Requested(string(e.RequestID), e.Request.Method, e.Request.URL, web.Origin{Tab: from.tab, Frame: string(e.FrameID), Document: e.Type == network.ResourceTypeDocument})
	} else if e, ok := devtools.As(m, network.ResponseReceived); ok {
		t.state.Answered(string(e.RequestID), int(e.Response.Status), nothingToAwait(e))
		if mayGoUnread(e) {
			t.state.Doubt(string(e.RequestID))
		}
	} else if e, ok := devtools.As(m, network.LoadingFinished); ok {
		t.state.Answered(string(e.RequestID), 0, true)
	} else if e, ok := devtools.As(m, network.LoadingFailed); ok {
		t.state.Answered(string(e.RequestID), 0, true)
	}
}

func headerOf(e network.EventResponseReceived, wanted string) string {
	for name, value := range e.Response.Headers {
		if strings.EqualFold(name, wanted) {
			return fmt.Sprint(value)
		}
	}
	return ""
}

// nothingToAwait is for an answer with no body, and for a stream that never ends.
func nothingToAwait(e network.EventResponseReceived) bool {
	return headerOf(e, "content-length") == "0" || e.Response.Status == http.StatusNoContent ||
		e.Response.MimeType == "text/event-stream" || e.Type == network.ResourceTypeMedia
}

// mayGoUnread is for a short body that is not to be stored, whose end Chromium does not report
// unless the page reads it.
func mayGoUnread(e network.EventResponseReceived) bool {
	const short = 16 << 10
	length, err := strconv.Atoi(headerOf(e, "content-length"))
	return e.Type == network.ResourceTypeFetch && strings.Contains(headerOf(e, "cache-control"), "no-store") && err == nil && length <= short
}

func (t *tabs) hearRuntime(from *session, m *cdproto.Message) {
	if e, ok := devtools.As(m, runtime.ExecutionContextCreated); ok {
		var about struct {
			FrameID   string `json:"frameId"`
			IsDefault bool   `json:"isDefault"`
		}
		if json.Unmarshal(e.Context.AuxData, &about) == nil && about.IsDefault {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.worlds[about.FrameID] = world{from.Session, e.Context.ID}
		}
	} else if e, ok := devtools.As(m, runtime.ExceptionThrown); ok && t.live.Load() {
		t.state.Logged(describeException(e.ExceptionDetails), true)
	} else if e, ok := devtools.As(m, runtime.ConsoleAPICalled); ok && t.live.Load() {
		words := make([]string, len(e.Args))
		for i, arg := range e.Args {
			words[i] = describeValue(arg)
		}
		t.state.Logged(strings.Join(words, " "), e.Type == "error" || e.Type == "assert")
	}
}

func describeValue(v *runtime.RemoteObject) (text string) {
	if json.Unmarshal(v.Value, &text) == nil {
		return text
	}
	text, _, _ = strings.Cut(cmp.Or(v.Description, string(v.Value), string(v.Type)), "\n")
	return text
}

func describeException(e *runtime.ExceptionDetails) string {
	if e.Exception == nil {
		return e.Text
	}
	return describeValue(e.Exception)
}
