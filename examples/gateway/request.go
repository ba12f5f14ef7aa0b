package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tokgen/tokgen/runtime/chat"
)

// A member that is neither part of the prompt nor in these tables is refused, since to ignore it
// would give an answer that the client did not ask for.
var (
	// The gateway or the template sees to these.
	readHere = []string{"max_tokens", "max_completion_tokens", "stop", "stream", "stream_options", "reasoning_effort"}
	// The model server gets these.
	passedOn = []string{
		"model", "temperature", "top_p", "top_k", "min_p", "seed", "logit_bias",
		"presence_penalty", "frequency_penalty", "repetition_penalty", "repeat_penalty",
	}
	// These have no bearing on an answer.
	labels = []string{"user", "metadata", "safety_identifier", "prompt_cache_key", "service_tier"}
	// These may say only what holds anyway. Most other values need constrained decoding.
	onlyAs = map[string]string{
		"tool_choice": `"auto"`, "parallel_tool_calls": `true`, "response_format": `{"type":"text"}`,
		"n": `1`, "logprobs": `false`, "top_logprobs": `0`, "modalities": `["text"]`, "store": `false`,
	}
)

type chatRequest struct {
	limit
	Model         string
	Stop          stops
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	conversation *chat.Request
	passed       object
}

func readChatRequest(r *http.Request) (*chatRequest, error) {
	var members map[string]json.RawMessage
	conversation, err := readChat(r, &members)
	if err != nil {
		return nil, err
	}
	if len(conversation.Functions) > 0 { // such a client would not look for tool_calls
		return nil, errors.New(`"functions" is not supported; send "tools"`)
	}
	request := &chatRequest{conversation: conversation, passed: object{}}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value := members[name]
		switch {
		case string(value) == "null", slices.Contains(readHere, name), slices.Contains(labels, name):
		case slices.Contains(passedOn, name):
			request.passed[name] = value
		case onlyAs[name] == "":
			return nil, fmt.Errorf("%q is not supported", name)
		case compact(value) != onlyAs[name]:
			return nil, fmt.Errorf("%q is supported only as %s", name, onlyAs[name])
		}
	}
	return request, unmarshal(conversation.Rest(), request)
}

func compact(value json.RawMessage) string {
	text, _ := json.Marshal(value) // JSON that has just been parsed always marshals
	return string(text)
}
