package model

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/assay/assay/runner/pilot"
)

// openAI is the Chat Completions API, which local servers also speak.
var openAI = wire{
	endpoint: "https://api.openai.com/v1", endpointEnv: "OPENAI_BASE_URL", keyEnv: "OPENAI_API_KEY", path: "chat/completions",
	sign: func(h http.Header, key string) {
		if key != "" {
			h.Set("Authorization", "Bearer "+key)
		}
	},
	encode: encodeChat, decode: decodeChat,
}

func encodeChat(model string, turn pilot.Turn, given concessions) ([]byte, error) {
	type address struct {
		URL string `json:"url"`
	}
	type part struct {
		Type  string   `json:"type"`
		Text  string   `json:"text,omitempty"`
		Image *address `json:"image_url,omitempty"`
	}
	type message struct {
		Role    string `json:"role"`
		Content []part `json:"content"`
	}
	type function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	type tool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	content := []part{{Type: "text", Text: prompt(turn)}}
	if turn.Picture != nil {
		content = append(content, part{Type: "image_url", Image: &address{"data:image/png;base64," + base64.StdEncoding.EncodeToString(turn.Picture)}})
	}
	var tools []tool
	for _, v := range turn.Verbs {
		tools = append(tools, tool{"function", function{v.Name, v.About, v.Schema}})
	}
	request := struct {
		Model      string    `json:"model"`
		Messages   []message `json:"messages"`
		Tools      []tool    `json:"tools"`
		ToolChoice string    `json:"tool_choice"`
		Parallel   *bool     `json:"parallel_tool_calls,omitempty"`
		Reasoning  string    `json:"reasoning_effort,omitempty"`
	}{Model: model, Tools: tools, ToolChoice: "required", Parallel: new(false)}
	request.Messages = []message{{"system", []part{{Type: "text", Text: turn.Rules}}}, {"user", content}}
	if given.freeChoice {
		request.ToolChoice = "auto"
	}
	if given.severalCalls {
		request.Parallel = nil
	}
	if given.noReasoning {
		request.Reasoning = "none"
	}
	return json.Marshal(request)
}

func decodeChat(answer []byte) (pilot.Call, error) {
	var completion struct {
		Choices []struct {
			Message struct {
				Calls   []struct{ Function pilot.Call } `json:"tool_calls"`
				Refusal string
			}
			Finish string `json:"finish_reason"`
		}
	}
	if err := json.Unmarshal(answer, &completion); err != nil {
		return pilot.Call{}, err
	}
	if len(completion.Choices) == 0 {
		return pilot.Call{}, errors.New("it has no choices")
	}
	choice := completion.Choices[0]
	calls := choice.Message.Calls
	switch {
	case choice.Message.Refusal != "":
		return pilot.Call{}, declined(fmt.Sprintf("it declined to answer: %.200q", choice.Message.Refusal))
	case choice.Finish == "content_filter":
		return pilot.Call{}, declined("the provider's filter withheld its answer")
	case len(calls) == 0 || choice.Finish == "length": // a call in it may be cut short
		return pilot.Call{}, nil
	}
	// The arguments are JSON in a string, which some local servers leave out.
	call := calls[0].Function
	if inner := ""; json.Unmarshal(call.Args, &inner) == nil {
		call.Args = json.RawMessage(inner)
	}
	return call, nil
}
