package gen_test

import (
	"context"
	"log"

	"github.com/tokgen/tokgen/gen"
)

func Example() {
	source, err := gen.Open(context.Background(), "hf://openai-community/gpt2", gen.OpenOptions{})
	if err != nil {
		log.Fatal(err)
	}
	files, err := gen.Generate(source, gen.Options{Package: "gpt2", Profile: gen.Small})
	if err != nil {
		log.Fatal(err)
	}
	if err := gen.Write(gen.Folder{Path: "internal/gpt2", Files: files}); err != nil {
		log.Fatal(err)
	}
}
