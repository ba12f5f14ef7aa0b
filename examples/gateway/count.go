package main

import (
	"errors"
	"net/http"

	"github.com/tokgen/tokgen/runtime/chat"
)

var (
	errNoPrompt = errors.New(`"prompt" must be a string`)
	errNoInput  = errors.New(`"prompt" must be a string, or "messages" a list of messages`)
)

// countTokens answers as Anthropic's API does. A chat.Request reads that dialect too.
func (g gateway) countTokens(w http.ResponseWriter, r *http.Request) error {
	var conversation chat.Request
	if err := readJSON(r, &conversation); err != nil {
		return err
	}
	prompt, err := g.encode(&conversation)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, object{"input_tokens": len(prompt)})
	return nil
}

func (g gateway) count(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Prompt *string }
	conversation, err := readChat(r, &request)
	if err != nil {
		return err
	}
	var n int
	switch {
	case request.Prompt != nil:
		n = g.tokenizer.Count(*request.Prompt)
	case len(conversation.Messages) > 0:
		n, err = g.chat.Count(conversation)
	default:
		err = errNoInput
	}
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, object{"tokens": n})
	return nil
}
