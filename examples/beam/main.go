// Beam tokenizes a corpus of JSON Lines files with Apache Beam. Each file becomes one shard, in a
// format of the "dataset" verb, and a manifest lists them.
//
//	go run . -input 'corpus/*.jsonl.gz' -output tokens/train -separator '<|endoftext|>'
//
// The tokenizer is part of the binary that Beam ships to its workers, so there is no model
// file to stage and nothing to load in Setup.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // add .../s3 for s3:// paths
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism" // add your cluster's, such as .../flink

	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/runtime/tokdata"
)

// tokenizer is the one line to change for another model.
var tokenizer = gpt2.Tokenizer

func main() {
	var fn encodeFn
	input := flag.String("input", "", "a `glob` of JSON Lines files, gzipped if they end in .gz")
	runner := flag.String("runner", "prism", "the Beam `runner`; prism runs in this process")
	flag.StringVar(&fn.Output, "output", "", "write shards `NAME`-00000 and so on, and NAME.json")
	flag.Var(&fn.Kind, "to", "the `format`: npy, raw, megatron, llmc or parquet")
	flag.StringVar(&fn.Field, "field", "text", "the JSON `key` that holds a document")
	flag.StringVar(&fn.Separator, "separator", "", "end each document with this `token`")
	flag.Parse()
	initBeam()
	if err := run(context.Background(), *runner, *input, &fn); err != nil {
		log.Fatal(err)
	}
}

// initBeam names the functions that workers may be asked to run. On a worker it never returns.
func initBeam() {
	register.DoFn2x2[context.Context, int, []byte, error](&encodeFn{})
	register.DoFn3x1[context.Context, int, func(*[]byte) bool, error](&manifestFn{})
	register.Iter1[[]byte]()
	beam.Init()
}

func run(ctx context.Context, runner, input string, fn *encodeFn) error {
	if input == "" || fn.Output == "" {
		return errors.New("-input and -output are needed")
	}
	if _, ok := tokenizer.ID(fn.Separator); !ok && fn.Separator != "" {
		return fmt.Errorf("-separator %q is not a token of this vocabulary", fn.Separator)
	}

	if _, err := os.Stat(fn.Output + ".json"); err == nil {
		return fmt.Errorf("%s.json exists; name another output, or remove it and its shards", fn.Output)
	}
	var err error
	if fn.Inputs, err = list(ctx, input); err != nil {
		return err
	}
	indexes := make([]int, len(fn.Inputs))
	for i := range indexes {
		indexes[i] = i
	}

	// A file is the unit of work: that keeps its documents in order, and only numbers are
	// shuffled, never text.
	pipeline, s := beam.NewPipelineWithRoot()
	shards := beam.ParDo(s, fn, beam.Reshuffle(s, beam.CreateList(s, indexes)))
	beam.ParDo0(s, &manifestFn{*fn}, beam.GroupByKey(s, beam.AddFixedKey(s, shards)))

	_, err = beam.Run(ctx, runner, pipeline)
	return err
}

// list returns the files that match glob in name order, which numbers the shards.
func list(ctx context.Context, glob string) ([]tokdata.Input, error) {
	fs, err := filesystem.New(ctx, glob)
	if err != nil {
		return nil, err
	}
	defer fs.Close()
	paths, err := fs.List(ctx, glob)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no files matching %s", glob)
	}
	slices.Sort(paths)
	inputs := make([]tokdata.Input, len(paths))
	for i, path := range paths {
		inputs[i].Path = path
		if inputs[i].Bytes, err = fs.Size(ctx, path); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}
