package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strconv"
	"time"
)

const (
	completionTimeout = 5 * time.Minute // for the whole answer, streamed or not
	defaultMaxTokens  = 16              // the completions API's
)

// complete drops the start of a prompt until it leaves room for the answer, and passes the
// request on. The response's headers tell what happened.
func (g gateway) complete(w http.ResponseWriter, r *http.Request) {
	var request map[string]json.RawMessage // so that all other members pass unchanged
	if !readJSON(w, r, &request) {
		return
	}
	var prompt *string
	if json.Unmarshal(request["prompt"], &prompt) != nil || prompt == nil {
		fail(w, http.StatusBadRequest, `"prompt" must be a string`)
		return
	}
	answer := defaultMaxTokens
	if raw, ok := request["max_tokens"]; (ok && json.Unmarshal(raw, &answer) != nil) || answer < 0 || answer >= g.window {
		fail(w, http.StatusBadRequest, fmt.Sprintf(`"max_tokens" must be from 0 to %d`, g.window-1))
		return
	}

	kept := g.tokenizer.TruncateLeft(*prompt, g.window-answer)
	w.Header().Set("X-Prompt-Tokens", strconv.Itoa(g.tokenizer.Count(kept)))
	w.Header().Set("X-Prompt-Trimmed", strconv.FormatBool(len(kept) < len(*prompt)))

	// A string and JSON that has just been parsed always marshal.
	request["prompt"], _ = json.Marshal(kept)
	body, _ := json.Marshal(request)
	g.forward(w, r, body)
}

// forward sends r upstream with another body, and streams the answer back.
func (g gateway) forward(w http.ResponseWriter, r *http.Request, body []byte) {
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(g.upstream)
			p.Out.Body, p.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			p.Out.TransferEncoding = nil
			p.Out.Header.Set("Content-Type", "application/json")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			log.Printf("upstream: %v", err)
			fail(w, http.StatusBadGateway, "the model server did not answer")
		},
	}
	ctx, cancel := context.WithTimeout(r.Context(), completionTimeout)
	defer cancel()
	proxy.ServeHTTP(w, r.WithContext(ctx))
}
