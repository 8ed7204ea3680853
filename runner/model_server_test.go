package runner_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const modelKey = "sk-0f9e8d7c6b5a4"

// asked is one request to a model.
type asked struct {
	raw, prompt string
	picture     []byte
	tools       []string
}

func (a asked) observation() string {
	_, rest, _ := strings.Cut(a.prompt, "# Observation\n")
	return rest
}

// modelServer speaks both providers' formats on loopback, and refuses a request that breaks them.
// An answer is a verb with its arguments, prose, or a status.
type modelServer struct {
	*httptest.Server
	// picky makes it refuse what some of the real models do.
	picky    atomic.Bool
	mu       sync.Mutex
	requests []asked
}

func serveModel(t *testing.T, answer func(n int, a asked) string) *modelServer {
	t.Helper()
	s := &modelServer{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		read, write := readMessages, writeMessage
		if r.URL.Path == "/v1/chat/completions" {
			read, write = readChat, writeChat
		}
		a, ok := read(r, body)
		if !ok || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("a request to %s is not in the format: %v\n%s", r.URL, r.Header, body)
		}
		if why := s.objection(body); why != "" {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%q}}`, why)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, a)
		n := len(s.requests) - 1
		s.mu.Unlock()
		verb, args, _ := strings.Cut(answer(n, a), " ")
		if status, err := strconv.Atoi(verb); err == nil {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"some_error","message":%q}}`, args)
			return
		}
		switch verb {
		case "raw":
			_, _ = io.WriteString(w, args)
		case "hang":
			<-r.Context().Done()
		default:
			_, _ = io.WriteString(w, write(verb, args))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// objection returns what a real server would say against a request, or "".
func (s *modelServer) objection(body []byte) string {
	var request struct {
		MaxTokens int             `json:"max_tokens"`
		Choice    json.RawMessage `json:"tool_choice"`
		Parallel  *bool           `json:"parallel_tool_calls"`
		Reasoning string          `json:"reasoning_effort"`
	}
	_ = json.Unmarshal(body, &request) // its format has been checked
	isChat := request.MaxTokens == 0
	switch picky := s.picky.Load(); {
	case !picky && request.Reasoning != "":
		return "Unrecognized request argument supplied: reasoning_effort"
	case !picky:
		return ""
	case bytes.Contains(request.Choice, []byte(`"any"`)):
		return `tool_choice: type "tool" and "any" are not supported for this model.`
	case request.MaxTokens > 8192:
		return "max_tokens: too many for this model"
	case isChat && request.Reasoning != "none":
		return "Function tools with reasoning_effort are not supported for tester in /v1/chat/completions."
	case request.Parallel != nil:
		return "Unsupported parameter: 'parallel_tool_calls' is not supported with this model."
	}
	return ""
}

// scripted gives its answers in turn, and the last for ever.
func scripted(answers ...string) func(int, asked) string {
	return func(n int, _ asked) string { return answers[min(n, len(answers)-1)] }
}

func (s *modelServer) heard() []asked {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *modelServer) config(provider string) string {
	return fmt.Sprintf("model: {provider: %s, name: tester, endpoint: %q, key_env: MODEL_KEY}\n", provider, s.URL)
}

type jsonSchema struct{ Type string }

func readMessages(r *http.Request, body []byte) (asked, bool) {
	var request struct {
		Model, System string
		MaxTokens     int `json:"max_tokens"`
		Messages      []struct {
			Role    string
			Content []struct {
				Type, Text string
				Source     struct {
					Type      string
					MediaType string `json:"media_type"`
					Data      []byte
				}
			}
		}
		Tools []struct {
			Name   string
			Schema jsonSchema `json:"input_schema"`
		}
		Choice struct{ Type string } `json:"tool_choice"`
	}
	a := asked{raw: string(body)}
	ok := json.Unmarshal(body, &request) == nil && r.URL.Path == "/v1/messages" && r.Header.Get("X-Api-Key") == modelKey && r.Header.Get("Anthropic-Version") != "" &&
		request.Model == "tester" && request.MaxTokens > 0 && request.System != "" &&
		slices.Contains([]string{"any", "auto"}, request.Choice.Type) &&
		len(request.Messages) == 1 && request.Messages[0].Role == "user"
	for _, tool := range request.Tools {
		a.tools, ok = append(a.tools, tool.Name), ok && tool.Schema.Type == "object"
	}
	for _, m := range request.Messages {
		for _, block := range m.Content {
			if a.prompt += block.Text; block.Type != "text" {
				a.picture, ok = block.Source.Data, ok && block.Type == "image" && block.Source.Type == "base64" && block.Source.MediaType == "image/png"
			}
		}
	}
	return a, ok
}

func writeMessage(verb, args string) string {
	if verb == "prose" {
		return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"text","text":%q}],"stop_reason":"end_turn"}`, args)
	}
	if !json.Valid([]byte(args)) {
		args = strconv.Quote(args)
	}
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"text","text":"Next:"},{"type":"tool_use","id":"toolu_1","name":%q,"input":%s}],"stop_reason":"tool_use"}`, verb, args)
}

func readChat(r *http.Request, body []byte) (asked, bool) {
	var request struct {
		Model    string
		Messages []struct {
			Role    string
			Content []struct {
				Type, Text string
				Image      struct{ URL string } `json:"image_url"`
			}
		}
		Tools []struct {
			Type     string
			Function struct {
				Name       string
				Parameters jsonSchema
			}
		}
		Choice string `json:"tool_choice"`
	}
	a := asked{raw: string(body)}
	if json.Unmarshal(body, &request) != nil || len(request.Messages) != 2 {
		return a, false
	}
	ok := r.Header.Get("Authorization") == "Bearer "+modelKey && request.Model == "tester" && request.Choice == "required" && request.Messages[0].Role == "system"
	for _, tool := range request.Tools {
		a.tools, ok = append(a.tools, tool.Function.Name), ok && tool.Type == "function" && tool.Function.Parameters.Type == "object"
	}
	for _, part := range request.Messages[1].Content {
		if a.prompt += part.Text; part.Type != "text" {
			a.picture, _ = base64.StdEncoding.DecodeString(strings.TrimPrefix(part.Image.URL, "data:image/png;base64,"))
			ok = ok && part.Type == "image_url" && bytes.HasPrefix(a.picture, []byte("\x89PNG"))
		}
	}
	return a, ok
}

func writeChat(verb, args string) string {
	if verb == "prose" {
		return fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":%q},"finish_reason":"stop"}]}`, args)
	}
	return fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,`+
		`"tool_calls":[{"id":"call_1","type":"function","function":{"name":%q,"arguments":%q}}]}}]}`, verb, args)
}
