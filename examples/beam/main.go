// Beam tokenizes a corpus of JSON Lines files with Apache Beam. Each file becomes the pair of
// NumPy arrays that the "dataset" verb of a -cmd program makes of it, byte for byte.
//
//	go run . -input 'corpus/*.jsonl.gz' -output tokens -separator '<|endoftext|>'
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
	"path"
	"path/filepath"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // add .../s3 for s3:// paths
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism" // add your cluster's, such as .../flink

	"github.com/tokgen/tokgen/generated/gpt2"
)

// tokenizer is the one line to change for another model.
var tokenizer = gpt2.Tokenizer

func main() {
	var fn encodeFn
	input := flag.String("input", "", "a `glob` of JSON Lines files, gzipped if they end in .gz")
	runner := flag.String("runner", "prism", "the Beam `runner`; prism runs in this process")
	flag.StringVar(&fn.Output, "output", "", "the `folder` for the arrays")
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
	register.Function1x2(keyByName)
	register.DoFn3x1[context.Context, string, func(*fileio.ReadableFile) bool, error](&encodeFn{})
	register.Iter1[fileio.ReadableFile]()
	beam.Init()
}

func run(ctx context.Context, runner, input string, fn *encodeFn) error {
	if input == "" || fn.Output == "" {
		return errors.New("-input and -output are needed")
	}
	if _, ok := tokenizer.ID(fn.Separator); !ok && fn.Separator != "" {
		return fmt.Errorf("-separator %q is not a token of this vocabulary", fn.Separator)
	}

	// A file is the unit of work: that keeps its documents in order, and only names are
	// shuffled, never text. Grouping spreads the files over the workers, and brings together
	// any that would overwrite each other's output.
	pipeline, s := beam.NewPipelineWithRoot()
	files := fileio.ReadMatches(s, fileio.MatchFiles(s, input, fileio.MatchEmptyDisallow()))
	beam.ParDo0(s, fn, beam.GroupByKey(s, beam.ParDo(s, keyByName, files)))

	_, err := beam.Run(ctx, runner, pipeline)
	return err
}

// keyByName gives corpus/part-7.jsonl.gz the output name part-7.
func keyByName(file fileio.ReadableFile) (string, fileio.ReadableFile) {
	name := strings.TrimSuffix(filepath.Base(file.Metadata.Path), ".gz")
	return strings.TrimSuffix(name, path.Ext(name)), file
}
