// Downstream is someone else's module: it generates a tokenizer of its own and prints the
// tokens of its arguments.
//
//	go generate
//	go run . 'Hello, world'
package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/downstream/mytok"
)

// The source could as well be hf://openai-community/gpt2. The hash pins it, wherever it comes
// from, and -cmd adds a standalone program.
//
//go:generate go tool tokgen generate -o mytok -cmd cmd/mytok -sha256 8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6 ../gpt2/tokenizer.json

func main() {
	printTokens(os.Stdout, strings.Join(os.Args[1:], " "))
}

// printTokens prints each token's id and the text that it came from.
func printTokens(w io.Writer, text string) {
	ids, spans := mytok.Tokenizer.EncodeSpans(text)
	for i, id := range ids {
		fmt.Fprintf(w, "%6d %q\n", id, text[spans[i].Start:spans[i].End])
	}
}
