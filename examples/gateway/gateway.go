package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// gateway shares one tokenizer among all requests: it needs no lock and no pool.
type gateway struct {
	tokenizer *tok.Tokenizer
	chat      *chat.Template
	maxActive int // requests in progress
	maxBody   int64
	window    int
	upstream  *url.URL // nil if there is none
}

func (g gateway) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /count", g.count)
	mux.HandleFunc("POST /trim", g.trim)
	mux.HandleFunc("POST /fit", g.fit)
	mux.HandleFunc("POST /tokenize", g.tokenize)
	mux.HandleFunc("POST /detokenize", g.detokenize)
	if g.upstream != nil {
		mux.HandleFunc("POST /v1/chat/completions", g.completeChat)
		mux.HandleFunc("POST /v1/completions", g.complete)
	}
	return limitActive(http.MaxBytesHandler(mux, g.maxBody), g.maxActive)
}

// limitActive turns requests away before their bodies are read, which bounds the memory in use.
func limitActive(next http.Handler, most int) http.Handler {
	active := make(chan struct{}, most)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case active <- struct{}{}:
			defer func() { <-active }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "1")
			fail(w, http.StatusServiceUnavailable, "too many requests are in progress")
		}
	})
}

func (g gateway) count(w http.ResponseWriter, r *http.Request) {
	var request struct{ Prompt *string }
	var conversation chat.Request
	if !readJSON(w, r, &request, &conversation) {
		return
	}
	if request.Prompt != nil {
		reply(w, http.StatusOK, map[string]any{"tokens": g.tokenizer.Count(*request.Prompt)})
	} else if len(conversation.Messages) == 0 {
		fail(w, http.StatusBadRequest, wantInput)
	} else if n, err := g.chat.Count(&conversation); succeeded(w, err) {
		reply(w, http.StatusOK, map[string]any{"tokens": n})
	}
}

const wantInput = `"prompt" must be a string, or "messages" a list of messages`

func (g gateway) trim(w http.ResponseWriter, r *http.Request) {
	request := struct {
		Prompt *string
		Limit  int
		Keep   string
	}{Limit: g.window, Keep: "end"}
	if !readJSON(w, r, &request) {
		return
	}
	// Both cut between characters, and their cost follows the limit, not the prompt's length.
	truncate := g.tokenizer.TruncateLeft
	if request.Keep == "start" {
		truncate = g.tokenizer.Truncate
	}
	switch {
	case request.Prompt == nil:
		fail(w, http.StatusBadRequest, `"prompt" must be a string`)
	case request.Limit < 1:
		fail(w, http.StatusBadRequest, `"limit" must be at least 1`)
	case request.Keep != "start" && request.Keep != "end":
		fail(w, http.StatusBadRequest, `"keep" must be "start" or "end"`)
	default:
		kept := truncate(*request.Prompt, request.Limit)
		reply(w, http.StatusOK, map[string]any{
			"prompt":  kept,
			"tokens":  g.tokenizer.Count(kept),
			"trimmed": len(kept) < len(*request.Prompt),
		})
	}
}

// readJSON fills each of requests from the body, or else answers with the reason and returns false.
func readJSON(w http.ResponseWriter, r *http.Request, requests ...any) bool {
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", tooLarge.Limit))
		return false
	}
	for i := 0; err == nil && i < len(requests); i++ {
		err = json.Unmarshal(body, requests[i])
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "it"), wrong.Value)
	}
	if err != nil {
		fail(w, http.StatusBadRequest, "bad body: "+err.Error())
	}
	return err == nil
}

// succeeded answers with the error, if there is one.
func succeeded(w http.ResponseWriter, err error) bool {
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
	}
	return err == nil
}

func fail(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]any{"error": map[string]any{"message": message}})
}

func reply(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
}
