//go:build js && wasm

// Tokenize gives JavaScript two functions:
//
//	tokenize(model, text, most) -> {count, pieces: [{start, end, ids}]}
//	tokenizeChat(body, most)    -> {count, text, pieces: [{start, end, ids, control}]} or {error}
//
// count is the number of tokens. A piece is text.slice(start, end) and its tokens: one, or
// several where tokens share a character. Only the first most pieces are returned.
package main

import (
	"syscall/js"
	"unicode/utf16"

	bert "github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/generated/smollm2"
	t5 "github.com/tokgen/tokgen/generated/t5_small"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

func main() {
	models := map[string]*tok.Tokenizer{"gpt2": gpt2.Tokenizer, "smollm2": smollm2.Tokenizer, "bert": bert.Tokenizer, "t5": t5.Tokenizer}
	js.Global().Set("tokenize", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return tokenize(models[args[0].String()], args[1].String(), args[2].Int())
	}))
	js.Global().Set("tokenizeChat", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return tokenizeChat(args[0].String(), args[1].Int())
	}))
	select {} // the functions live only as long as the program
}

// tokenizeChat decodes the ids, which show what was trusted where the rendered text would not.
func tokenizeChat(body string, most int) map[string]any {
	var request chat.Request
	var ids []tok.ID
	err := request.UnmarshalJSON([]byte(body))
	if err == nil {
		ids, err = smollm2.Chat.AppendEncode(nil, &request)
	}
	if err != nil {
		return map[string]any{"error": err.Error()}
	}
	var pieces, shared []any
	var text []byte
	decoder, at := smollm2.Tokenizer.NewDecoder(), cursor{}
	for _, id := range ids {
		if len(pieces) == most {
			break
		}
		text, _ = decoder.Append(text, id) // the model's own ids are known
		if shared = append(shared, id); len(text) > at.bytes {
			start := at.units
			at.units, at.bytes = start+len(utf16.Encode([]rune(string(text[at.bytes:])))), len(text)
			pieces, shared = append(pieces, map[string]any{"start": start, "end": at.units, "ids": shared, "control": smollm2.Tokenizer.IsControl(id)}), nil
		}
	}
	return map[string]any{"count": len(ids), "text": string(text), "pieces": pieces}
}

func tokenize(t *tok.Tokenizer, text string, most int) map[string]any {
	ids, spans := t.EncodeSpans(text)
	var pieces []any
	at := cursor{text: text}
	for i := 0; i < len(ids) && len(pieces) < most; {
		start, end := spans[i].Start, spans[i].End
		shared := []any{ids[i]}
		for i++; i < len(ids) && spans[i].Start < end; i++ {
			shared, end = append(shared, ids[i]), max(end, spans[i].End)
		}
		pieces = append(pieces, map[string]any{"start": at.advance(start), "end": at.advance(end), "ids": shared})
	}
	return map[string]any{"count": len(ids), "pieces": pieces}
}

// cursor turns Go's offsets, in bytes, into JavaScript's, in UTF-16 units.
type cursor struct {
	text         string
	bytes, units int
}

func (c *cursor) advance(to int) int {
	for _, r := range c.text[c.bytes:to] {
		c.units += utf16.RuneLen(r)
	}
	c.bytes = to
	return c.units
}
