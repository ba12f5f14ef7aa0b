package verbs

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/output"
	"github.com/tokgen/tokgen/runtime/tok"
)

func (p *Program) dataset(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	name := flags.String("o", "", "write the ids to `NAME`.npy and the documents' offsets to NAME.offsets.npy")
	var layout corpus.Layout
	layout.Declare(flags)
	separator := flags.String("separator", "", "end each document with this `token`, given by spelling or id")
	quiet := flags.Bool("quiet", false, "show no progress and no summary")
	return func(files []string) error {
		if *name == "" || os.IsPathSeparator((*name)[len(*name)-1]) {
			return console.UsageError("dataset needs a name for its output, such as -o train.npy")
		}
		ending, err := p.separator(*separator)
		if err != nil {
			return err
		}
		var bar progress
		if !*quiet {
			bar.Out = p.Stderr
		}
		if err := bar.start(files, &p.Read); err != nil {
			return err
		}
		defer bar.Erase()
		job := dataset.Job{
			Tokenizer: p.Tokenizer,
			Options:   p.options,
			Separator: ending,
			Opener:    p.Opener,
			Layout:    layout,
			Progress:  bar.update,
		}
		ctx, stop := console.Interruptible()
		defer stop()
		written, err := job.Write(ctx, strings.TrimSuffix(*name, ".npy"), files)
		if errors.Is(err, output.ErrInput) {
			return console.UsageError(err.Error())
		}
		if err != nil {
			return err
		}
		bar.summarize(written)
		return nil
	}
}

// separator returns the token that -separator names, if it is given.
func (p *Program) separator(name string) ([]tok.ID, error) {
	if name == "" {
		return nil, nil
	}
	id, ok := p.Tokenizer.ID(name)
	if number, err := strconv.ParseUint(name, 10, 32); err == nil {
		id = tok.ID(number)
		_, ok = p.Tokenizer.Token(id)
	}
	if !ok {
		return nil, console.UsageError(fmt.Sprintf("-separator %q is not a token of this vocabulary", name))
	}
	return []tok.ID{id}, nil
}
