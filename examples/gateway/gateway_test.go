package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/generated/smollm2"
)

// newGateway returns a gateway with a window of 20 tokens in front of model.
func newGateway(t *testing.T, model http.HandlerFunc) gateway {
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	upstream, err := newUpstream(server.URL, "the server's key")
	require.NoError(t, err)
	return gateway{tokenizer: gpt2.Tokenizer, chat: smollm2.Chat, maxActive: 1, maxBody: 200, window: 20, upstream: upstream, timeout: time.Minute}
}

func newHandler(t *testing.T, model http.HandlerFunc) http.Handler {
	return newGateway(t, model).handler()
}

// echo is a model server that answers with its request.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func post(handler http.Handler, path, body string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return response
}

func TestAnswers(t *testing.T) {
	handler := newHandler(t, echo)
	for _, c := range []struct{ path, body, want string }{
		{"/count", `{"prompt": "Hello, world"}`, `{"tokens": 3}`},
		{"/count", `{"prompt": ""}`, `{"tokens": 0}`},
		{"/count", `{"prompt": "<|endoftext|>"}`, `{"tokens": 7}`},
		{"/trim", `{"prompt": "one two three"}`, `{"prompt": "one two three", "tokens": 3, "trimmed": false}`},
		{"/trim", `{"prompt": "one two three", "limit": 2}`, `{"prompt": " two three", "tokens": 2, "trimmed": true}`},
		{"/trim", `{"prompt": "one two three", "limit": 2, "keep": "start"}`, `{"prompt": "one two", "tokens": 2, "trimmed": true}`},
		{"/trim", `{"prompt": "🙂🙂", "limit": 3}`, `{"prompt": "🙂", "tokens": 2, "trimmed": true}`},
		{"/v1/completions", `{"prompt": "one two three four five"}`, `{"prompt": " two three four five"}`},
		{"/v1/completions", `{"prompt": "one two", "max_tokens": 18, "stop": ["."]}`, `{"prompt": "one two", "max_tokens": 18, "stop": ["."]}`},
	} {
		response := post(handler, c.path, c.body)
		assert.Equal(t, http.StatusOK, response.Code, c.body)
		assert.JSONEq(t, c.want, response.Body.String(), c.body)
	}
}

func TestCompletionSaysWhatWasTrimmed(t *testing.T) {
	response := post(newHandler(t, echo), "/v1/completions", `{"prompt": "one two three", "max_tokens": 19, "seed": 9007199254740993}`)
	assert.Equal(t, "1", response.Header().Get("X-Prompt-Tokens"))
	assert.Equal(t, "true", response.Header().Get("X-Prompt-Trimmed"))
	assert.Contains(t, response.Body.String(), `"seed":9007199254740993`, "a float64 would round it")
}

func TestBadRequests(t *testing.T) {
	handler := newHandler(t, func(http.ResponseWriter, *http.Request) { t.Error("a bad request was passed on") })
	for _, c := range []struct{ path, body, want string }{
		{"/count", ``, "unexpected end"},
		{"/count", `{"prompt": "a"} {}`, "after top-level value"},
		{"/count", `[]`, "want an object, found an array"},
		{"/trim", `[]`, "it cannot be a JSON array"},
		{"/count", `{"text": "a"}`, "must be a string"},
		{"/count", `{"messages": [{"role": 1}]}`, "messages[0].role"},
		{"/fit", `{"messages": [{"role": "user", "content": "a"}]}`, "more than 4 tokens"},
		{"/tokenize", `{}`, "must be a string"},
		{"/detokenize", `{"tokens": [99999]}`, "unknown token id 99999"},
		{"/trim", `{"prompt": 1}`, "prompt cannot be a JSON number"},
		{"/trim", `{}`, "must be a string"},
		{"/trim", `{"prompt": "a", "limit": 0}`, "at least 1"},
		{"/trim", `{"prompt": "a", "keep": "middle"}`, "keep"},
		{"/v1/completions", `null`, "must be a string"},
		{"/v1/completions", `{"prompt": ["a"]}`, "must be a string"},
		{"/v1/completions", `{"prompt": "a", "max_tokens": 20}`, "from 0 to 19"},
		{"/v1/completions", `{"prompt": "a", "max_tokens": -1}`, "from 0 to 19"},
		{"/v1/completions", `{"prompt": "a", "max_tokens": "1"}`, "from 0 to 19"},
	} {
		response := post(handler, c.path, c.body)
		assert.Equal(t, http.StatusBadRequest, response.Code, c.body)
		assert.Contains(t, response.Body.String(), c.want, c.body)
	}
	for _, path := range []string{"/count", "/trim", "/v1/completions", "/v1/chat/completions", "/v1/messages/count_tokens"} {
		response := post(handler, path, `{"prompt": "`+strings.Repeat("a", 200)+`"}`)
		assert.Equal(t, http.StatusRequestEntityTooLarge, response.Code, path)
	}
}

func TestModelServerHangsUp(t *testing.T) {
	handler := newHandler(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	assert.Equal(t, http.StatusBadGateway, post(handler, "/v1/completions", `{"prompt": "a"}`).Code)
}

func TestUpstreamNeedsASchemeAndAHost(t *testing.T) {
	for _, s := range []string{"", "localhost:8000", "http://", "/v1"} {
		_, err := newUpstream(s, "")
		assert.Error(t, err, s)
	}
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	g := newGateway(t, func(w http.ResponseWriter, r *http.Request) {
		stop()
		echo(w, r)
	})
	done := make(chan error, 1)
	go func() { done <- g.serve(ctx, listener) }()

	response, err := http.Post("http://"+listener.Addr().String()+"/v1/completions", "application/json", strings.NewReader(`{"prompt": "a"}`))
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.NoError(t, <-done)
}

func TestChats(t *testing.T) {
	const system, last = `{"role":"system","content":"Hi"}`, `{"role":"user","content":"Hi"}`
	const long = `{"messages":[` + system + `,{"role":"user","content":"a"},{"role":"assistant","content":"b"},` + last + `],"max_tokens":1}`
	const short = `{"messages":[` + system + `,` + last + `],"max_tokens":1}`
	handler := newHandler(t, echo)
	for _, c := range []struct{ path, body, want string }{
		{"/count", short, `{"tokens": 16}`},
		{"/fit", long, `{"request": ` + short + `, "tokens": 16, "dropped": 2}`},
		{"/v1/messages/count_tokens", `{"system": "Hi", "messages": [` + last + `]}`, `{"input_tokens": 16}`},
		{"/tokenize", short, `{"count": 16, "max_model_len": 20, "token_strs": null, "tokens": [1, 9690, 198, 26843, 2, 198, 1, 4093, 198, 26843, 2, 198, 1, 520, 9531, 198]}`},
		{"/tokenize", `{"prompt": "Hello,", "return_token_strs": true}`, `{"count": 2, "max_model_len": 20, "token_strs": ["Hello", ","], "tokens": [15496, 11]}`},
		{"/detokenize", `{"tokens": [15496, 11]}`, `{"prompt": "Hello,"}`},
	} {
		assert.JSONEq(t, c.want, post(handler, c.path, c.body).Body.String(), c.path)
	}
}

func TestRequestsInProgressAreLimited(t *testing.T) {
	var handler http.Handler
	handler = newHandler(t, func(http.ResponseWriter, *http.Request) {
		assert.Equal(t, http.StatusServiceUnavailable, post(handler, "/count", `{"prompt": "a"}`).Code)
	})
	assert.Equal(t, http.StatusOK, post(handler, "/v1/completions", `{"prompt": "a"}`).Code)
	assert.Equal(t, http.StatusOK, post(handler, "/count", `{"prompt": "a"}`).Code)
}

func TestHalfACompletionDoesNotLookWhole(t *testing.T) {
	server := httptest.NewServer(newHandler(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(flushing{w}, `{"choices": [`)
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	response, err := http.Post(server.URL+"/v1/completions", "application/json", strings.NewReader(`{"prompt": "a"}`))
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestAWebPageIsRefused(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/count", strings.NewReader(`{"prompt": "a"}`))
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	response := httptest.NewRecorder()
	newHandler(t, echo).ServeHTTP(response, request)
	assert.Equal(t, http.StatusForbidden, response.Code)
}

func TestAnthropicsErrorsHaveItsShape(t *testing.T) {
	handler := newHandler(t, echo)
	assert.JSONEq(t, `{"type": "error", "error": {"type": "invalid_request_error", "message": "bad body: unexpected end of JSON input"}}`,
		post(handler, "/v1/messages/count_tokens", `{`).Body.String())
	assert.JSONEq(t, `{"type": "error", "error": {"type": "request_too_large", "message": "the body is over 200 bytes"}}`,
		post(handler, "/v1/messages/count_tokens", strings.Repeat(" ", 201)).Body.String())
}
