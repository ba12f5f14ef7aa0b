package main

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/runtime/tok"
)

// An order is what a model server is asked for.
type order struct {
	Prompt      []tok.ID
	MaxTokens   int      `json:"max_tokens"`
	StopIDs     []tok.ID `json:"stop_token_ids"`
	WantIDs     bool     `json:"return_token_ids"`
	Probs       int      `json:"n_probs"`
	SkipSpecial *bool    `json:"skip_special_tokens"`
}

// A dialect gives the choices in which a kind of server streams ids.
type dialect func(t *tok.Tokenizer, o order, ids []tok.ID) []object

var dialects = map[string]dialect{"vLLM": vLLM, "llama.cpp": llamaCpp, "text": textOnly}

// vLLM sends several ids at once, as SGLang does too.
func vLLM(t *tok.Tokenizer, o order, ids []tok.ID) (choices []object) {
	for some := range slices.Chunk(ids, 3) {
		text, _ := t.With(tok.Options{SkipSpecial: true}).Decode(some)
		choice := object{"text": text, "logprobs": nil, "finish_reason": nil}
		if o.WantIDs {
			choice["token_ids"] = some
		}
		choices = append(choices, choice)
	}
	return choices
}

// llamaCpp sends no text for a special token, and nothing while a character is unfinished.
func llamaCpp(t *tok.Tokenizer, o order, ids []tok.ID) (choices []object) {
	var text []byte
	for _, id := range ids {
		if !t.IsControl(id) {
			text, _ = t.AppendTokenBytes(text, id)
		}
		if !utf8.Valid(text) {
			continue
		}
		choice := object{"text": string(text)}
		if o.Probs > 0 {
			choice["logprobs"] = object{"content": []object{{"id": id}}}
		}
		choices = append(choices, choice)
		text = nil
	}
	return choices
}

// textOnly sends all in one piece, without the stop id.
func textOnly(t *tok.Tokenizer, o order, ids []tok.ID) []object {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id tok.ID) bool { return slices.Contains(o.StopIDs, id) })
	text, _ := t.With(tok.Options{SkipSpecial: o.SkipSpecial == nil || *o.SkipSpecial}).Decode(ids)
	return []object{{"text": text}}
}

// writes is a model server whose model writes reply. A marker with a ¦ in it is spelled out.
func writes(t *tok.Tokenizer, speak dialect, reply string) http.HandlerFunc {
	var all []tok.ID
	for part := range strings.SplitSeq(reply, "¦") {
		all = t.With(tok.Options{ParseSpecial: true}).AppendEncode(all, part)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var o order
		if json.NewDecoder(r.Body).Decode(&o) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		ids, finish := all, "stop"
		if len(ids) > o.MaxTokens {
			ids, finish = ids[:o.MaxTokens], "length"
		}
		_, _ = io.WriteString(w, ": keep-alive\n\n")
		for _, choice := range append(speak(t, o, ids), object{"text": "", "finish_reason": finish}) {
			writeEvent(w, object{"choices": []object{choice}, "usage": nil})
		}
		writeEvent(w, object{"choices": []object{}, "usage": object{"completion_tokens": len(ids)}})
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}
