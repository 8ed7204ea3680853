package bidi

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/web"
)

// browser gives each event to the attempt that it belongs to.
type browser struct {
	*conn
	process *helper.Process

	mu sync.Mutex
	// owners has the attempts by their user context, and contexts every tab and frame of those.
	owners   map[string]*tabs
	contexts map[string]place
}

type place struct {
	owner *tabs
	tab   string
}

var events = []string{
	"browsingContext.contextCreated", "browsingContext.contextDestroyed", "browsingContext.navigationCommitted",
	"browsingContext.userPromptOpened", "browsingContext.userPromptClosed",
	"network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError", "log.entryAdded",
}

// happening has the fields of all of those.
type happening struct {
	Context, Parent, UserContext string
	Source                       struct{ Context string }
	Type, Message, DefaultValue  string
	Level, Text                  string
	Navigation                   string
	RedirectCount                int
	Request                      struct{ Request, Method, URL, Destination string }
	Response                     struct {
		Status   int
		MimeType string
	}
}

func (b *browser) hear(m message) {
	var e happening
	if json.Unmarshal(m.Params, &e) != nil {
		return
	}
	at := b.place(m.Method, e)
	if at.owner == nil {
		return
	}
	state := &at.owner.state
	request := e.Request.Request + "/" + strconv.Itoa(e.RedirectCount)
	switch _, name, _ := strings.Cut(m.Method, "."); name {
	case "contextCreated":
		if e.Parent == "" {
			state.TabOpened(at.tab)
		}
	case "contextDestroyed":
		state.TabClosed(e.Context)
	case "navigationCommitted":
		state.Abandon(e.Context)
	case "userPromptOpened":
		state.SetDialog(at.tab, &web.Dialog{Kind: e.Type, Message: e.Message, Reply: e.DefaultValue})
	case "userPromptClosed":
		state.SetDialog(at.tab, nil)
	case "beforeRequestSent":
		state.Requested(request, e.Request.Method, e.Request.URL, web.Origin{Tab: at.tab, Frame: e.Context, Document: e.Navigation != ""})
	case "responseStarted":
		endless := strings.HasPrefix(e.Response.MimeType, "text/event-stream") || e.Request.Destination == "video" || e.Request.Destination == "audio"
		state.Answered(request, e.Response.Status, endless)
	case "responseCompleted", "fetchError":
		state.Answered(request, e.Response.Status, true)
	case "entryAdded":
		state.Logged(e.Text, e.Level == "error")
	}
}

// place keeps track of contexts as they come and go, and returns the event's.
func (b *browser) place(method string, e happening) place {
	b.mu.Lock()
	defer b.mu.Unlock()
	if owner := b.owners[e.UserContext]; method == "browsingContext.contextCreated" && owner != nil {
		b.contexts[e.Context] = place{owner, cmp.Or(b.contexts[e.Parent].tab, e.Context)}
	}
	return b.contexts[cmp.Or(e.Context, e.Source.Context)]
}
