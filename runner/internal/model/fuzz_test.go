package model

import "testing"

func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"content":[{"type":"tool_use","name":"tap","input":{"text":"a"}}]}`))
	f.Add([]byte(`{"choices":[{"message":{"tool_calls":[{"function":{"name":"tap","arguments":"{}"}}]}}]}`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		const mostGrowth = 3 // a byte that is not UTF-8 becomes U+FFFD
		message, _ := decodeMessage(answer)
		chat, _ := decodeChat(answer)
		if len(message.Name)+len(chat.Name) > mostGrowth*len(answer) {
			t.Errorf("calls from nowhere: %v, %v", message, chat)
		}
	})
}
