package main

import (
	"net/http"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// tokenize answers as vLLM does, except that no message can spell a control token. A prompt
// can, since it is the caller's own rendering.
func (g gateway) tokenize(w http.ResponseWriter, r *http.Request) {
	request := struct {
		Prompt     *string
		AddSpecial bool `json:"add_special_tokens"`
		Spellings  bool `json:"return_token_strs"`
	}{AddSpecial: true}
	var conversation chat.Request
	if !readJSON(w, r, &request, &conversation) {
		return
	}
	var err error
	ids := []tok.ID{}
	if request.Prompt != nil {
		ids = g.tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: request.AddSpecial}).AppendEncode(ids, *request.Prompt)
	} else if len(conversation.Messages) == 0 {
		fail(w, http.StatusBadRequest, wantInput)
		return
	} else if ids, err = g.chat.AppendEncode(ids, &conversation); !succeeded(w, err) {
		return
	}
	var spellings []string
	for i := 0; request.Spellings && i < len(ids); i++ {
		token, _ := g.tokenizer.Token(ids[i])
		spellings = append(spellings, token)
	}
	reply(w, http.StatusOK, map[string]any{"count": len(ids), "max_model_len": g.window, "tokens": ids, "token_strs": spellings})
}

func (g gateway) detokenize(w http.ResponseWriter, r *http.Request) {
	var request struct{ Tokens []tok.ID }
	if !readJSON(w, r, &request) {
		return
	}
	if request.Tokens == nil {
		fail(w, http.StatusBadRequest, `"tokens" must be a list of ids`)
	} else if text, err := g.tokenizer.Decode(request.Tokens); succeeded(w, err) {
		reply(w, http.StatusOK, map[string]any{"prompt": text})
	}
}
