// Command gopeers is the worker of the Go peers: gopeers tiktoken-go|pkoukk ENCODING.
//
// Errors of encoding and decoding are dropped, since a failed call shows as ids that differ.
package main

import (
	"log"
	"os"

	pkoukk "github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"github.com/tiktoken-go/tokenizer"

	"github.com/tokgen/tokgen/bench/worker"
)

func main() {
	serve := map[string]func(encoding string) error{"tiktoken-go": serveTiktokenGo, "pkoukk": servePkoukk}
	if len(os.Args) != 3 || serve[os.Args[1]] == nil {
		log.Fatal("usage: gopeers tiktoken-go|pkoukk ENCODING")
	}
	if err := serve[os.Args[1]](os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func serveTiktokenGo(encoding string) error {
	codec, err := tokenizer.Get(tokenizer.Encoding(encoding))
	if err != nil {
		return err
	}
	worker.Serve(worker.Tokenizer[uint]{
		Encode: func(text string) []uint {
			ids, _, _ := codec.Encode(text)
			return ids
		},
		Decode: func(ids []uint) { _, _ = codec.Decode(ids) },
	})
	return nil
}

func servePkoukk(encoding string) error {
	pkoukk.SetBpeLoader(loader.NewOfflineLoader())
	codec, err := pkoukk.GetEncoding(encoding)
	if err != nil {
		return err
	}
	worker.Serve(worker.Tokenizer[int]{
		Encode: codec.EncodeOrdinary,
		Decode: func(ids []int) { codec.Decode(ids) },
	})
	return nil
}
