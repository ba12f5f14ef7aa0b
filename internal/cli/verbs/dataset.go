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
	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/internal/host/output"
	"github.com/tokgen/tokgen/runtime/tok"
)

func (p *Program) dataset(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	job := dataset.Job{Kind: store.NPY}
	declareJob(flags, &job)
	applyChat := p.declareChat(flags, &job)
	name := flags.String("o", "", "the output's `NAME`, to which -to adds the endings, as in NAME.npy and NAME.offsets.npy")
	separator := flags.String("separator", "", "end each document with this `token`: eos for the model's own, a spelling or an id")
	quiet := flags.Bool("quiet", false, "show no progress and no summary")
	return func(paths []string) (err error) {
		*name = job.Kind.Name(*name)
		if *name == "" || os.IsPathSeparator((*name)[len(*name)-1]) {
			return console.UsageError("dataset needs a name for its output, such as -o train.npy")
		}
		if err := applyChat(); err != nil {
			return err
		}
		if job.Separator, err = p.separator(*separator); err != nil {
			return err
		}
		bar := newProgress(p.Stderr, *quiet, &p.Read)
		defer bar.Erase()
		job.Tokenizer = p.Tokenizer
		job.Options = p.options
		job.Opener = p.Opener
		job.Progress = bar.update
		job.Note = bar.note
		ctx, stop := console.Interruptible()
		defer stop()
		written, err := job.Write(ctx, *name, paths)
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

// declareJob adds the flags that set a field of the job.
func declareJob(flags *flag.FlagSet, job *dataset.Job) {
	job.Layout.Declare(flags)
	flags.Var(&job.Kind, "to", "the `kind` of output: npy, raw, megatron, llmc or parquet")
	flags.Func("shard-tokens", "write shards NAME-00000 and so on, each ended by the document that brings it to `N` tokens, and list them in NAME.json", func(value string) error {
		n, err := strconv.ParseInt(strings.ReplaceAll(value, "_", ""), 10, 64)
		if err != nil || n < 1 {
			return errors.New("it must be a whole number above 0, such as 100_000_000")
		}
		job.ShardTokens = n
		return nil
	})
	flags.BoolVar(&job.Resume, "resume", false, "go on after the last whole shard, if there is one")
	flags.BoolVar(&job.SkipBad, "skip-bad", false, "pass over bad lines and rows, and count them")
	flags.Var(&job.Part, "part", "for `I/N`, take every Nth input file, starting with the Ith from 0")
	job.Include.Declare(flags)
}

// separator returns the token that -separator names, if it is given.
func (p *Program) separator(name string) ([]tok.ID, error) {
	switch name {
	case "":
		return nil, nil
	case "eos":
		id, ok := endToken(p.Tokenizer)
		if !ok {
			return nil, console.UsageError("-separator eos: this tokenizer does not name its end token; give its spelling or id, or take the model's folder as the source")
		}
		return []tok.ID{id}, nil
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

// endToken returns the model's EOS. A tokenizer.json alone may not name it, and then it is the one
// control token that is spelled as end tokens are.
func endToken(t *tok.Tokenizer) (tok.ID, bool) {
	if id, ok := t.RoleID(tok.EOS); ok {
		return id, true
	}
	var found []tok.ID
	for _, spelling := range []string{"<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>"} {
		if id, ok := t.ID(spelling); ok && t.IsControl(id) {
			found = append(found, id)
		}
	}
	if len(found) != 1 {
		return 0, false
	}
	return found[0], true
}
