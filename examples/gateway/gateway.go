package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// gateway shares one tokenizer among all requests: it needs no lock and no pool.
type gateway struct {
	tokenizer *tok.Tokenizer
	chat      *chat.Template
	window    int
	upstream  *upstream // nil if there is none
	timeout   time.Duration
	maxActive int // requests in progress
	maxBody   int64

	byteIDs *[256]tok.ID // set by handler
}

type object = map[string]any

func (g gateway) handler() http.Handler {
	g.byteIDs = findByteIDs(g.tokenizer)
	mux := http.NewServeMux()
	active := make(chan struct{}, g.maxActive)
	route := func(path string, answer func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			select {
			case active <- struct{}{}:
				defer func() { <-active }()
			default: // before the body is read, which bounds the memory in use
				fail(w, r, &failure{http.StatusServiceUnavailable, "too many requests are in progress"})
				return
			}
			ctx, cancel := context.WithTimeout(r.Context(), g.timeout)
			defer cancel()
			if err := answer(w, r.WithContext(ctx)); err != nil {
				fail(w, r, err)
			}
		})
	}
	route("/count", g.count)
	route("/trim", g.trim)
	route("/fit", g.fit)
	route("/tokenize", g.tokenize)
	route("/detokenize", g.detokenize)
	route("/v1/messages/count_tokens", g.countTokens)
	if g.upstream != nil {
		route("/v1/chat/completions", g.completeChat)
		route("/v1/completions", g.complete)
	}
	// Loopback alone does not keep out a web page in the user's browser.
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, g.maxBody))
}

func readJSON(r *http.Request, request any) error {
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &failure{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", tooLarge.Limit)}
	}
	if err != nil {
		return errors.New("the body did not arrive whole")
	}
	return unmarshal(body, request)
}

// readChat reads a chat, in OpenAI's dialect or Anthropic's, and the body's other members into rest.
func readChat(r *http.Request, rest any) (*chat.Request, error) {
	var conversation chat.Request
	if err := readJSON(r, &conversation); err != nil {
		return nil, err
	}
	return &conversation, unmarshal(conversation.Rest(), rest)
}

// unmarshal speaks of JSON in its errors, and not of Go's types.
func unmarshal(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "it"), wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
}

const eventStream = "text/event-stream"

// writeEvent sends a server-sent event. If the client has left, the request's context says so.
func writeEvent(w http.ResponseWriter, body object) {
	data, _ := json.Marshal(body)
	_, _ = fmt.Fprintf(flushing{w}, "data: %s\n\n", data)
}

// flushing sends what it is given at once.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
