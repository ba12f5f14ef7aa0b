package main

import (
	"errors"
	"net/http"

	"github.com/tokgen/tokgen/runtime/tok"
)

// tokenize answers as vLLM does, except that no message can spell a control token. A prompt
// can, since it is the caller's own rendering.
func (g gateway) tokenize(w http.ResponseWriter, r *http.Request) error {
	request := struct {
		Prompt     *string
		AddSpecial bool `json:"add_special_tokens"`
		Spellings  bool `json:"return_token_strs"`
	}{AddSpecial: true}
	conversation, err := readChat(r, &request)
	if err != nil {
		return err
	}
	ids := []tok.ID{}
	switch {
	case request.Prompt != nil:
		ids = g.tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: request.AddSpecial}).AppendEncode(ids, *request.Prompt)
	case len(conversation.Messages) > 0:
		ids, err = g.chat.AppendEncode(ids, conversation)
	default:
		err = errNoInput
	}
	if err != nil {
		return err
	}
	var spellings []string
	for i := 0; request.Spellings && i < len(ids); i++ {
		token, _ := g.tokenizer.Token(ids[i])
		spellings = append(spellings, token)
	}
	writeJSON(w, http.StatusOK, object{"count": len(ids), "max_model_len": g.window, "tokens": ids, "token_strs": spellings})
	return nil
}

func (g gateway) detokenize(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Tokens []tok.ID }
	if err := readJSON(r, &request); err != nil {
		return err
	}
	if request.Tokens == nil {
		return errors.New(`"tokens" must be a list of ids`)
	}
	text, err := g.tokenizer.Decode(request.Tokens)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, object{"prompt": text})
	return nil
}
