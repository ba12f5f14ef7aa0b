package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/runtime/tok"
)

// A generation is a reply that the model server is writing.
type generation struct {
	io.ReadCloser
	tokenizer *tok.Tokenizer
	byteIDs   *[256]tok.ID

	finish string // "stop" or "length", once it has ended
	err    error  // why it broke off

	counted int             // the server's count of the tokens, which comes last
	ids     int             // how many have come
	text    strings.Builder // what has come without ids
}

// A piece is one id, or one character that came without ids.
type piece struct {
	id   tok.ID
	text string
}

// generate starts a reply. A server ignores the members that are meant for another.
func (g gateway) generate(ctx context.Context, prompt []tok.ID, maxTokens int, passed object) (*generation, error) {
	request := object{
		"prompt":         prompt,
		"max_tokens":     maxTokens,
		"stop_token_ids": g.tokenizer.StopIDs(),
		"stream":         true,
		"stream_options": object{"include_usage": true},
		// vLLM and SGLang give ids when asked.
		"return_token_ids": true,
		// llama.cpp gives them only with their probabilities, which cost least after sampling.
		"n_probs":             1,
		"post_sampling_probs": true,
		// A server that gives only text must leave the markers in it, as they were written.
		"skip_special_tokens":           false,
		"spaces_between_special_tokens": false,
	}
	maps.Copy(request, passed)
	response, err := g.upstream.post(ctx, request) //nolint:bodyclose // the caller closes the generation
	if err != nil {
		return nil, err
	}
	return &generation{ReadCloser: response.Body, tokenizer: g.tokenizer.With(tok.Options{ParseSpecial: true}), byteIDs: g.byteIDs}, nil
}

// An event is a part of the server's stream.
type event struct {
	Choices []choice
	Usage   struct {
		Tokens int `json:"completion_tokens"`
	}
	Error any
}

type choice struct {
	Text     string
	IDs      []tok.ID `json:"token_ids"`
	Logprobs struct{ Content []struct{ ID *tok.ID } }
	Finish   string `json:"finish_reason"`
}

// pieces yields the reply, with its stop id. Check err afterwards.
func (g *generation) pieces(yield func(piece) bool) {
	stopIDs := g.tokenizer.StopIDs()
	for c := range g.choices {
		for _, p := range g.split(c) {
			if g.finish != "" { // the server does not know that stop id
				return
			}
			if p.text == "" {
				g.ids++
			}
			g.text.WriteString(p.text)
			if !yield(p) {
				return
			}
			if p.text == "" && slices.Contains(stopIDs, p.id) {
				g.finish = "stop"
			}
		}
		g.finish = cmp.Or(g.finish, c.Finish)
	}
	if g.finish == "stop" || g.finish == "length" {
		g.err = nil // only the count can have been lost
	} else if g.err == nil {
		g.err = fmt.Errorf("the stream ended with the finish_reason %q", g.finish)
	}
}

func (g *generation) choices(yield func(choice) bool) {
	lines := bufio.NewScanner(g)
	lines.Buffer(nil, 64<<20) // the first event may repeat the prompt
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			return
		}
		var e event
		if json.Unmarshal(data, &e) != nil || e.Error != nil {
			g.err = cmp.Or(lines.Err(), fmt.Errorf("the stream has %.1024q", data))
			return
		}
		g.counted = cmp.Or(e.Usage.Tokens, g.counted)
		if len(e.Choices) > 0 && !yield(e.Choices[0]) {
			return
		}
	}
	g.err = lines.Err()
}

// split prefers ids, since only they tell a marker from text that spells one.
func (g *generation) split(c choice) (pieces []piece) {
	ids := c.IDs
	if tokens := c.Logprobs.Content; len(tokens) == 1 && tokens[0].ID != nil {
		ids = g.restore(*tokens[0].ID, c.Text)
	}
	for _, id := range ids {
		pieces = append(pieces, piece{id: id})
	}
	if ids == nil {
		for _, char := range c.Text {
			pieces = append(pieces, piece{text: string(char)})
		}
	}
	return pieces
}

// restore makes up for the ids that llama.cpp leaves out: those that end inside a character. The
// id that completes it comes with the text of them all.
func (g *generation) restore(id tok.ID, text string) (ids []tok.ID) {
	own, _ := g.tokenizer.AppendTokenBytes(nil, id)
	if before, ok := strings.CutSuffix(text, string(own)); ok && len(own) > 0 && !utf8.RuneStart(own[0]) {
		for _, b := range []byte(before) {
			ids = append(ids, g.byteIDs[b])
		}
	}
	return append(ids, id)
}

// findByteIDs returns the id of each byte that is a token.
func findByteIDs(t *tok.Tokenizer) *[256]tok.ID {
	var ids [256]tok.ID
	for id := range t.Vocabulary() {
		if text, _ := t.AppendTokenBytes(nil, id); len(text) == 1 {
			ids[text[0]] = id
		}
	}
	return &ids
}

// tokens is the server's count or, if it was stopped before it gave one, that of what has come.
func (g *generation) tokens() int {
	return cmp.Or(g.counted, g.ids+g.tokenizer.Count(g.text.String()))
}
