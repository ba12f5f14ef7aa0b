//go:build js && wasm

// Tokenize gives JavaScript one function:
//
//	tokenize(text, most) -> {count, pieces: [{start, end, ids}]}
//
// count is the number of tokens. A piece is text.slice(start, end) and its tokens: one, or
// several where tokens share a character. Only the first most pieces are returned.
package main

import (
	"syscall/js"
	"unicode/utf16"

	"github.com/tokgen/tokgen/generated/gpt2"
)

func main() {
	js.Global().Set("tokenize", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return tokenize(args[0].String(), args[1].Int())
	}))
	select {} // the function lives only as long as the program
}

func tokenize(text string, most int) map[string]any {
	ids, spans := gpt2.Tokenizer.EncodeSpans(text)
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
