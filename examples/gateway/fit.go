package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/tokgen/tokgen/runtime/chat"
)

const leastRoom = 16 // for an answer with no limit of its own: the completions API's default

// A limit is a request's bound on its answer, under either name. Zero is none.
type limit struct {
	Old int `json:"max_tokens"`
	New int `json:"max_completion_tokens"`
}

func (l limit) tokens() int { return cmp.Or(l.New, l.Old) }

// budget returns what the window leaves for a prompt.
func (g gateway) budget(answer int) (int, error) {
	if answer < 0 || answer >= g.window {
		return 0, fmt.Errorf(`"max_tokens" must be from 0 to %d`, g.window-1)
	}
	return g.window - answer, nil
}

// shorten drops a chat's oldest turns, until it leaves room for the answer.
func (g gateway) shorten(conversation *chat.Request, answer limit) (*chat.Request, error) {
	budget, err := g.budget(cmp.Or(answer.tokens(), leastRoom))
	if err != nil {
		return nil, err
	}
	return g.chat.Fit(conversation, budget)
}

// reportFit tells the client what became of its prompt.
func reportFit(w http.ResponseWriter, tokens int, trimmed bool) {
	w.Header().Set("X-Prompt-Tokens", strconv.Itoa(tokens))
	w.Header().Set("X-Prompt-Trimmed", strconv.FormatBool(trimmed))
}

func (g gateway) fit(w http.ResponseWriter, r *http.Request) error {
	var body json.RawMessage
	if err := readJSON(r, &body); err != nil {
		return err
	}
	var members map[string]json.RawMessage // so that all others come back unchanged
	var conversation chat.Request
	var answer limit
	if err := cmp.Or(unmarshal(body, &members), unmarshal(body, &conversation), unmarshal(body, &answer)); err != nil {
		return err
	}
	shorter, err := g.shorten(&conversation, answer)
	if err != nil {
		return err
	}
	tokens, err := g.chat.Count(shorter)
	if err != nil {
		return err
	}
	if members["messages"], err = json.Marshal(shorter.Messages); err != nil {
		return err
	}
	dropped := len(conversation.Messages) - len(shorter.Messages)
	writeJSON(w, http.StatusOK, object{"request": members, "tokens": tokens, "dropped": dropped})
	return nil
}

func (g gateway) trim(w http.ResponseWriter, r *http.Request) error {
	request := struct {
		Prompt *string
		Limit  int
		Keep   string
	}{Limit: g.window, Keep: "end"}
	if err := readJSON(r, &request); err != nil {
		return err
	}
	// Both ways cut between characters, and their cost follows the limit, not the prompt's length.
	var kept string
	switch {
	case request.Prompt == nil:
		return errNoPrompt
	case request.Limit < 1:
		return errors.New(`"limit" must be at least 1`)
	case request.Keep == "start":
		kept = g.tokenizer.Truncate(*request.Prompt, request.Limit)
	case request.Keep == "end":
		kept = g.tokenizer.TruncateLeft(*request.Prompt, request.Limit)
	default:
		return errors.New(`"keep" must be "start" or "end"`)
	}
	writeJSON(w, http.StatusOK, object{"prompt": kept, "tokens": g.tokenizer.Count(kept), "trimmed": len(kept) < len(*request.Prompt)})
	return nil
}
