package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/tokgen/tokgen/runtime/chat"
)

// A fitted request has lost its oldest turns, until it leaves room for the answer.
type fitted struct {
	members         map[string]json.RawMessage // so that all others pass unchanged
	tokens, dropped int
}

func (g gateway) readFitted(w http.ResponseWriter, r *http.Request) (f fitted, ok bool) {
	var conversation chat.Request
	var room struct {
		Tokens     int `json:"max_tokens"`
		Completion int `json:"max_completion_tokens"`
	}
	if !readJSON(w, r, &f.members, &conversation, &room) {
		return f, false
	}
	answer := cmp.Or(room.Completion, room.Tokens, defaultMaxTokens)
	if answer < 0 || answer >= g.window {
		fail(w, http.StatusBadRequest, fmt.Sprintf(`"max_tokens" must be from 0 to %d`, g.window-1))
		return f, false
	}
	shorter, err := g.chat.Fit(&conversation, g.window-answer)
	if err == nil {
		f.dropped = len(conversation.Messages) - len(shorter.Messages)
		f.tokens, err = g.chat.Count(shorter)
	}
	if err == nil {
		f.members["messages"], err = json.Marshal(shorter.Messages)
	}
	return f, succeeded(w, err)
}

func (g gateway) fit(w http.ResponseWriter, r *http.Request) {
	if f, ok := g.readFitted(w, r); ok {
		reply(w, http.StatusOK, map[string]any{"request": f.members, "tokens": f.tokens, "dropped": f.dropped})
	}
}

// completeChat passes messages on, not ids, so the model server applies its own template to them.
func (g gateway) completeChat(w http.ResponseWriter, r *http.Request) {
	if f, ok := g.readFitted(w, r); ok {
		w.Header().Set("X-Prompt-Tokens", strconv.Itoa(f.tokens))
		w.Header().Set("X-Prompt-Trimmed", strconv.FormatBool(f.dropped > 0))
		body, _ := json.Marshal(f.members) // JSON that has just been parsed always marshals
		g.forward(w, r, body)
	}
}
