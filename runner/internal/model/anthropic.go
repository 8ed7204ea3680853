package model

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/assay/assay/runner/pilot"
)

// anthropic is the Messages API.
var anthropic = wire{
	endpoint: "https://api.anthropic.com", endpointEnv: "ANTHROPIC_BASE_URL", keyEnv: "ANTHROPIC_API_KEY", path: "messages",
	sign: func(h http.Header, key string) {
		h.Set("Anthropic-Version", "2023-06-01")
		if key != "" {
			h.Set("X-Api-Key", key)
		}
	},
	encode: encodeMessages, decode: decodeMessage,
}

func encodeMessages(model string, turn pilot.Turn, given concessions) ([]byte, error) {
	mostTokens := 16000 // a model's thinking counts too
	if given.shortAnswer {
		mostTokens = 4096
	}
	choice := `{"type":"any","disable_parallel_tool_use":true}`
	if given.freeChoice {
		choice = `{"type":"auto","disable_parallel_tool_use":true}`
	}
	type source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	}
	type block struct {
		Type   string  `json:"type"`
		Text   string  `json:"text,omitempty"`
		Source *source `json:"source,omitempty"`
	}
	type message struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	}
	content := []block{{Type: "text", Text: prompt(turn)}}
	if turn.Picture != nil {
		content = append(content, block{Type: "image", Source: &source{"base64", "image/png", turn.Picture}})
	}
	return json.Marshal(struct {
		Model      string          `json:"model"`
		MaxTokens  int             `json:"max_tokens"`
		System     string          `json:"system"`
		Messages   []message       `json:"messages"`
		Tools      []pilot.Verb    `json:"tools"`
		ToolChoice json.RawMessage `json:"tool_choice"`
	}{model, mostTokens, turn.Rules, []message{{"user", content}}, turn.Verbs, json.RawMessage(choice)})
}

func decodeMessage(answer []byte) (pilot.Call, error) {
	var message struct {
		Content []struct {
			Type, Name string
			Input      json.RawMessage
		}
		Stop string `json:"stop_reason"`
	}
	if err := json.Unmarshal(answer, &message); err != nil {
		return pilot.Call{}, err
	}
	switch message.Stop {
	case "refusal":
		return pilot.Call{}, declined("it declined to answer")
	case "model_context_window_exceeded":
		return pilot.Call{}, declined("the task and the observation fill its context")
	case "max_tokens", "pause_turn": // a call in it may be cut short
		return pilot.Call{}, nil
	}
	if message.Content == nil {
		return pilot.Call{}, errors.New("it has no content")
	}
	for _, block := range message.Content {
		if block.Type == "tool_use" {
			return pilot.Call{Name: block.Name, Args: block.Input}, nil
		}
	}
	return pilot.Call{}, nil
}
