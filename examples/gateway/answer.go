package main

import (
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/tokgen/tokgen/runtime/chat"
)

// An answer writes a reply in OpenAI's form, streamed or whole. A chat.Delta and a chat.Message
// marshal as that form has them.
type answer struct {
	w       http.ResponseWriter
	request *chatRequest
	head    object // what every chunk repeats
	started bool
}

func newAnswer(w http.ResponseWriter, request *chatRequest) *answer {
	head := object{"id": "chatcmpl-" + rand.Text(), "created": time.Now().Unix(), "model": request.Model}
	return &answer{w: w, request: request, head: head}
}

func (a *answer) send(deltas []chat.Delta) {
	if !a.request.Stream {
		return
	}
	// The status waits for the model's first token, so that an early error still has its own.
	if !a.started {
		a.started = true
		a.w.Header().Set("Content-Type", eventStream)
		a.w.Header().Set("Cache-Control", "no-cache")
		a.chunk(object{"role": "assistant", "content": ""}, nil)
	}
	for _, d := range deltas {
		if d != (chat.Delta{}) {
			a.chunk(d, nil)
		}
	}
}

func (a *answer) end(message chat.Message, reason string, promptTokens, replyTokens int) {
	usage := object{"prompt_tokens": promptTokens, "completion_tokens": replyTokens, "total_tokens": promptTokens + replyTokens}
	if !a.request.Stream {
		choice := object{"index": 0, "message": message, "finish_reason": reason}
		writeJSON(a.w, http.StatusOK, a.with(object{"object": "chat.completion", "choices": []object{choice}, "usage": usage}))
		return
	}
	a.chunk(object{}, reason)
	if a.request.StreamOptions.IncludeUsage {
		writeEvent(a.w, a.with(object{"object": "chat.completion.chunk", "choices": []object{}, "usage": usage}))
	}
	_, _ = io.WriteString(a.w, "data: [DONE]\n\n")
}

func (a *answer) chunk(delta, reason any) {
	choice := object{"index": 0, "delta": delta, "finish_reason": reason}
	writeEvent(a.w, a.with(object{"object": "chat.completion.chunk", "choices": []object{choice}}))
}

func (a *answer) with(body object) object {
	maps.Copy(body, a.head)
	return body
}
