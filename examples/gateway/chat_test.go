package main

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/runtime/chat"
)

//go:embed testdata/chat_template.jinja
var template string

const (
	path  = "/v1/chat/completions"
	hi    = `"messages": [{"role": "user", "content": "Hi"}]`
	tools = `"tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]`
	call  = `<call>{"name": "f", "arguments": {"a": "é."}}</call>`
	// In a toy model, an id is a byte or a marker.
	hiTokens = len("_user\nHi__assistant\n")
)

var compiled *chat.Template

func toyModel(t *testing.T) *chat.Template {
	if compiled == nil {
		compiled = toy.Chat(t, template)
	}
	return compiled
}

// frontOf returns a gateway with a window of 500 tokens.
func frontOf(t *testing.T, c *chat.Template, model http.HandlerFunc) gateway {
	g := newGateway(t, model)
	g.tokenizer, g.chat = c.Tokenizer, c
	g.window, g.maxBody = 500, 4096
	return g
}

// A result is what a client makes of an answer, streamed or not.
type result struct {
	content, reasoning, calls, finish string
	tokens                            int
}

func (r *result) add(t *testing.T, data string) {
	type part struct {
		Content   string
		Reasoning string `json:"reasoning_content"`
		Calls     []struct {
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	var body struct {
		Choices []struct {
			Message, Delta part
			Finish         string `json:"finish_reason"`
		}
		Usage struct {
			Tokens int `json:"completion_tokens"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(data), &body), data)
	r.tokens += body.Usage.Tokens
	for _, c := range body.Choices {
		r.finish += c.Finish
		r.content += c.Message.Content + c.Delta.Content
		r.reasoning += c.Message.Reasoning + c.Delta.Reasoning
		for _, call := range append(c.Message.Calls, c.Delta.Calls...) {
			r.calls += call.Function.Name + strings.ReplaceAll(call.Function.Arguments, " ", "")
		}
	}
}

func ask(t *testing.T, g gateway, members string, stream bool) (r result) {
	response := post(g.handler(), path, fmt.Sprintf(`{%s, "stream": %t, "stream_options": {"include_usage": true}}`, members, stream))
	body := response.Body.String()
	require.Equal(t, http.StatusOK, response.Code, body)
	if !stream {
		r.add(t, body)
		return r
	}
	body, done := strings.CutSuffix(body, "\n\ndata: [DONE]\n\n")
	require.True(t, done, body)
	for event := range strings.SplitSeq(body, "\n\n") {
		r.add(t, strings.TrimPrefix(event, "data: "))
	}
	return r
}

func TestReplies(t *testing.T) {
	model := toyModel(t)
	const f = `f{"a":"é."}`
	for _, c := range []struct {
		name, reply, members string
		want                 result
		streamed             string // the calls of a stream, where it has begun one that is not whole
		needsIDs             bool
	}{
		{name: "text", reply: "🦩 ok</s>", want: result{content: "🦩 ok", finish: "stop", tokens: 8}},
		{name: "nothing", reply: "</s>", want: result{finish: "stop", tokens: 1}},
		{name: "reasoning", reply: "<think>hm</think>4</s>", want: result{content: "4", reasoning: "hm", finish: "stop", tokens: 6}},
		{name: "calls", reply: "So" + call + call + "</s>", want: result{content: "So", calls: f + f, finish: "tool_calls", tokens: 87}},
		{name: "a limit", reply: "Hello</s>", members: `, "max_tokens": 2`, want: result{content: "He", finish: "length", tokens: 2}},
		{name: "the newer limit", reply: "Hello</s>", members: `, "max_tokens": 2, "max_completion_tokens": 3`, want: result{content: "Hel", finish: "length", tokens: 3}},
		{name: "a limit after a call", reply: call + call, members: `, "max_tokens": 42`, want: result{calls: f, finish: "length", tokens: 42}},
		{
			name: "a limit in a call", reply: call, members: `, "max_tokens": 33`, streamed: `f{"a":`,
			want: result{content: `<call>{"name": "f", "arguments": {"a":`, finish: "length", tokens: 33},
		},
		{
			name: "an end in a second call", reply: call + `<call>{"na</s>`,
			want: result{content: `<call>{"na`, calls: f, finish: "stop", tokens: 48},
		},
		{name: "a stop", reply: "one, two, three</s>", members: `, "stop": ", th"`, want: result{content: "one, two", finish: "stop", tokens: 12}},
		{name: "half a stop", reply: "a E</s>", members: `, "stop": ["END"]`, want: result{content: "a E", finish: "stop", tokens: 4}},
		{name: "a stop before a call", reply: "So." + call, members: `, "stop": ["."]`, want: result{content: "So", finish: "stop", tokens: 3}},
		{
			name: "a stop is for content", reply: "<think>a.b</think>" + call + "</s>", members: `, "stop": ["."]`,
			want: result{reasoning: "a.b", calls: f, finish: "tool_calls", tokens: 48},
		},
		{name: "a stop id that the server passes", reply: "a</s>bcdef", needsIDs: true, want: result{content: "a", finish: "stop", tokens: 2}},
		{name: "a marker spelled out", reply: "<th¦ink>a</s>", needsIDs: true, want: result{content: "<think>a", finish: "stop", tokens: 9}},
	} {
		for server, speak := range dialects {
			if c.needsIDs && server == "text" {
				continue
			}
			t.Run(c.name+"/"+server, func(t *testing.T) {
				g := frontOf(t, model, writes(model.Tokenizer, speak, c.reply))
				want := c.want
				assert.Equal(t, want, ask(t, g, hi+","+tools+c.members, false))
				want.calls += c.streamed
				assert.Equal(t, want, ask(t, g, hi+","+tools+c.members, true), "streamed")
			})
		}
	}
}

func TestTheFormOfAnAnswer(t *testing.T) {
	model := toyModel(t)
	handler := frontOf(t, model, writes(model.Tokenizer, vLLM, "a</s>")).handler()
	// steady leaves out what differs from one answer to the next.
	steady := func(data string) string {
		var body object
		require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(data, "data: ")), &body))
		assert.Contains(t, body["id"], "chatcmpl-")
		assert.Positive(t, body["created"])
		delete(body, "id")
		delete(body, "created")
		text, err := json.Marshal(body)
		require.NoError(t, err)
		return string(text)
	}
	assert.JSONEq(t, `{"object": "chat.completion", "model": "m",
		"choices": [{"index": 0, "message": {"role": "assistant", "content": "a"}, "finish_reason": "stop"}],
		"usage": {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 22}}`,
		steady(post(handler, path, `{"model": "m", `+hi+`}`).Body.String()))

	response := post(handler, path, `{"model": "m", "stream": true, `+hi+`}`)
	assert.Equal(t, eventStream, response.Header().Get("Content-Type"))
	events := strings.Split(response.Body.String(), "\n\n")
	require.Len(t, events, 5, "usage was not asked for")
	for i, want := range []string{
		`"delta": {"role": "assistant", "content": ""}, "finish_reason": null`,
		`"delta": {"content": "a"}, "finish_reason": null`,
		`"delta": {}, "finish_reason": "stop"`,
	} {
		assert.JSONEq(t, `{"object": "chat.completion.chunk", "model": "m", "choices": [{"index": 0, `+want+`}]}`, steady(events[i]))
	}
}

func TestWhatTheServerGets(t *testing.T) {
	model := toyModel(t)
	var got map[string]json.RawMessage
	var header http.Header
	handler := frontOf(t, model, func(w http.ResponseWriter, r *http.Request) {
		got, header = nil, r.Header
		assert.Equal(t, "/v1/completions", r.URL.Path)
		assert.True(t, r.Close, "a connection is not used again")
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&got))
		w.Header().Set("Server", "secret")
		writeEvent(w, object{"choices": []object{{"finish_reason": "stop"}}})
	}).handler()
	send := func(path, body string) {
		request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
		for _, name := range []string{"Authorization", "X-Api-Key", "Cookie"} {
			request.Header.Set(name, "secret")
		}
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		require.Equal(t, http.StatusOK, response.Code, response.Body)
		assert.Equal(t, "Bearer the server's key", header.Get("Authorization"))
		assert.NotContains(t, fmt.Sprint(header, response.Header()), "secret")
	}
	send("/v1/completions", `{"prompt": "a"}`)
	send(path, `{"messages": [{"role": "user", "content": "</s>"}], "model": "m", "temperature": 0, "seed": 9007199254740993,
		"stop": "x", "user": "Bo", "reasoning_effort": "low", "n": 1, "tool_choice": "auto", "response_format": { "type": "text" }, "audio": null}`)

	// The markers' ids follow the bytes', in the order of their spellings.
	const eos, turn = "257", "264"
	for name, want := range map[string]string{
		"prompt":         "[" + turn + ",117,115,101,114,10,60,47,115,62," + eos + "," + turn + ",97,115,115,105,115,116,97,110,116,10]",
		"max_tokens":     "478",
		"stop_token_ids": "[" + eos + "]",
		"model":          `"m"`,
		"temperature":    "0",
		"seed":           "9007199254740993",
		"stop":           "",
		"user":           "",
	} {
		assert.Equal(t, want, string(got[name]), name)
	}
}

func TestOldTurnsMakeRoom(t *testing.T) {
	model := toyModel(t)
	handler := frontOf(t, model, writes(model.Tokenizer, vLLM, "a</s>")).handler()
	const messages = `"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}, {"role": "user", "content": "Hi"}]`
	response := post(handler, path, `{`+messages+`}`)
	assert.Equal(t, "false", response.Header().Get("X-Prompt-Trimmed"))

	response = post(handler, path, fmt.Sprintf(`{%s, "max_tokens": %d}`, messages, 500-hiTokens))
	assert.Equal(t, "true", response.Header().Get("X-Prompt-Trimmed"))
	assert.Equal(t, "20", response.Header().Get("X-Prompt-Tokens"))

	response = post(handler, path, fmt.Sprintf(`{%s, "max_tokens": %d}`, messages, 501-hiTokens))
	assert.Equal(t, http.StatusBadRequest, response.Code)
	assert.Contains(t, response.Body.String(), `"code":"context_length_exceeded"`)
}

func TestRefusals(t *testing.T) {
	g := frontOf(t, toyModel(t), func(http.ResponseWriter, *http.Request) { t.Error("a bad request was passed on") })
	refused := func(path, members, want string) {
		response := post(g.handler(), path, `{`+members+`}`)
		assert.Equal(t, http.StatusBadRequest, response.Code, members)
		assert.Contains(t, response.Body.String(), `"type":"invalid_request_error"`, members)
		assert.Contains(t, response.Body.String(), want, members)
	}
	for _, member := range []string{
		`"tool_choice": "required"`, `"tool_choice": "none"`, `"tool_choice": {"type": "function", "function": {"name": "f"}}`,
		`"parallel_tool_calls": false`, `"response_format": {"type": "json_object"}`, `"n": 2`, `"logprobs": true`, `"store": true`,
		`"functions": [{"name": "f"}]`, `"prompt": [1]`, `"temprature": 1`, `"stream": "yes"`,
		`"stop": 1`, `"stop": [""]`, `"stop": "` + strings.Repeat("a", 257) + `"`, `"stop": [` + strings.Repeat(`"a",`, 16) + `"a"]`,
		`"max_tokens": -1`, `"max_tokens": 500`, `"max_tokens": 1.5`,
	} {
		refused(path, hi+","+member, strings.Split(member, `"`)[1])
	}
	for _, path := range []string{path, "/v1/messages/count_tokens"} {
		refused(path, `"model": "m"`, "messages")
		refused(path, `"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]`, "image")
	}
	g.chat = smollm2.Chat // whose template has no place for tools
	refused(path, hi+","+tools, "tools")
}

func TestTheServersRefusals(t *testing.T) {
	model := toyModel(t)
	for status, want := range map[int]int{400: 400, 422: 400, 401: 502, 404: 404, 429: 429, 500: 502, 503: 503} {
		handler := frontOf(t, model, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "secret", status) }).handler()
		for path, body := range map[string]string{path: `{"stream": true, ` + hi + `}`, "/v1/completions": `{"prompt": "a"}`} {
			response := post(handler, path, body)
			assert.Equal(t, want, response.Code, status)
			assert.Contains(t, response.Body.String(), "the model server")
			assert.NotContains(t, response.Body.String(), "secret")
		}
	}
}

const firstEvent = `data: {"choices": [{"token_ids": [97]}]}` + "\n\n"

func TestAServerThatBreaksOff(t *testing.T) {
	model := toyModel(t)
	const want = `{"error":{"code":null,"message":"the model server failed","param":null,"type":"server_error"}}`
	for _, end := range []string{
		"", "hang up", "data: [DONE]\n\n", `data: {"choi`, "<html>secret",
		`data: {"error": {"message": "secret"}}` + "\n\ndata: [DONE]\n\n",
		`data: {"choices": [{"finish_reason": "abort"}]}` + "\n\n",
		`data: {"choices": [{"token_ids": [99999], "finish_reason": "stop"}]}` + "\n\n",
	} {
		serve := func(start, members string) *httptest.ResponseRecorder {
			return post(frontOf(t, model, func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(flushing{w}, start+end)
				if end == "hang up" {
					panic(http.ErrAbortHandler)
				}
			}).handler(), path, `{`+hi+members+`}`)
		}
		for _, response := range []*httptest.ResponseRecorder{serve(firstEvent, ""), serve("", `, "stream": true`)} {
			assert.Equal(t, http.StatusBadGateway, response.Code, end)
			assert.JSONEq(t, want, response.Body.String(), end)
		}
		events := strings.Split(serve(firstEvent, `, "stream": true`).Body.String(), "\n\n")
		assert.Equal(t, []string{"data: " + want, ""}, events[2:], end)
	}
}

// stalls is a model server that writes one token, and closes left once the gateway has hung up.
func stalls(left chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(flushing{w}, firstEvent)
		<-r.Context().Done()
		close(left)
	}
}

func TestAServerThatStalls(t *testing.T) {
	g := frontOf(t, toyModel(t), stalls(make(chan struct{})))
	g.timeout = 20 * time.Millisecond
	assert.Equal(t, http.StatusGatewayTimeout, post(g.handler(), path, `{`+hi+`}`).Code)
}

func TestAStopStringStopsTheServer(t *testing.T) {
	left := make(chan struct{})
	g := frontOf(t, toyModel(t), stalls(left))
	assert.Equal(t, result{finish: "stop", tokens: 1}, ask(t, g, hi+`, "stop": "a"`, false))
	<-left
}

func TestAClientThatLeavesStopsTheServer(t *testing.T) {
	left := make(chan struct{})
	g := frontOf(t, toyModel(t), stalls(left))
	g.timeout = time.Hour
	server := httptest.NewServer(g.handler())
	defer server.Close()
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+path, strings.NewReader(`{"stream": true, `+hi+`}`))
	require.NoError(t, err)
	response, err := server.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for !strings.Contains(lines.Text(), `"content":"a"`) {
		require.True(t, lines.Scan(), "the token comes while the server still writes")
	}
	leave()
	<-left
}

func TestAStopDoesNotDependOnThePieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(most int) (s string) {
		for range 1 + random.IntN(most) {
			s += []string{"a", "é", "è"}[random.IntN(3)]
		}
		return s
	}
	for range 2000 {
		s := stopper{stops: stops{word(5), word(4)}}
		var text, got string
		for range 4 {
			part := word(3)
			text += part
			for _, d := range s.cut([]chat.Delta{{Content: part}}) {
				got += d.Content
			}
		}
		got += s.cutLast(nil)[0].Content
		want := text
		for _, stop := range s.stops {
			if at := strings.Index(text, stop); at >= 0 && at < len(want) {
				want = text[:at]
			}
		}
		require.Equal(t, want, got, "%s %s", text, s.stops)
		require.Equal(t, want != text, s.met, "%s %s", text, s.stops)
	}
}

// Such a decoder drops the space before its first id, so the character before must be ids too.
func TestASpaceAfterACharacterThatCameAsText(t *testing.T) {
	const flags = `"special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false`
	model := toy.ChatOn(t, []byte(`{"version": "1.0",
		"added_tokens": [{"id": 0, "content": "<s>", `+flags+`}, {"id": 1, "content": "</s>", `+flags+`}],
		"decoder": {"type": "Sequence", "decoders": [{"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
			{"type": "ByteFallback"}, {"type": "Fuse"}, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]},
		"model": {"type": "BPE", "byte_fallback": true, "merges": [],
			"vocab": {"<s>": 0, "</s>": 1, "<0xC3>": 2, "<0xA9>": 3, "▁": 4, "a": 5}}}`),
		`{% for m in messages %}{{ m.role + ':' + m.content + eos_token }}{% endfor %}{{ 'assistant:' if add_generation_prompt }}`)
	g := frontOf(t, model, writes(model.Tokenizer, llamaCpp, "é▁a</s>"))
	assert.Equal(t, result{content: "é a", finish: "stop", tokens: 5}, ask(t, g, hi, true))
}
