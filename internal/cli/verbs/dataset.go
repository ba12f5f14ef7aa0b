package verbs

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// dataset turns documents into two arrays. One goroutine reads blocks, all cores encode
// them, and the caller's writes them in order. A fixed set of blocks goes round, which
// bounds the memory.
type dataset struct {
	*Program
	corpus.Layout
	before, after []tok.ID // around each document
	wide          bool     // ids take four bytes rather than two

	ids, offsets *npyFile
	progress     progress
}

func (p *Program) dataset(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	d := &dataset{Program: p}
	output := flags.String("o", "", "write the ids to `NAME`.npy and the documents' offsets to NAME.offsets.npy")
	d.Declare(flags)
	separator := flags.String("separator", "", "end each document with this `token`, given by spelling or id")
	quiet := flags.Bool("quiet", false, "show no progress and no summary")
	return func(files []string) error {
		if *output == "" || os.IsPathSeparator((*output)[len(*output)-1]) {
			return console.UsageError("dataset needs a name for its output, such as -o train.npy")
		}
		if err := d.frame(*separator); err != nil {
			return err
		}
		if !*quiet {
			d.progress.Out = p.Stderr
		}
		ctx, stop := console.Interruptible()
		defer stop()
		return d.build(ctx, strings.TrimSuffix(*output, ".npy"), files)
	}
}

// frame settles what surrounds each document and how wide an id is. The width depends on
// the tokenizer alone, so that all shards of a corpus agree.
func (d *dataset) frame(separator string) error {
	template := &d.Tokenizer.Impl.Engine().Post
	if d.options.AddSpecial {
		d.before, d.after = template.Before, template.After
	}
	if separator != "" {
		id, ok := d.Tokenizer.ID(separator)
		if number, err := strconv.ParseUint(separator, 10, 32); err == nil {
			id = tok.ID(number)
			_, ok = d.Tokenizer.Token(id)
		}
		if !ok {
			return console.UsageError(fmt.Sprintf("-separator %q is not a token of this vocabulary", separator))
		}
		d.after = slices.Concat(d.after, []tok.ID{id})
	}
	var largest tok.ID
	for _, slot := range template.Single {
		largest = max(largest, slot.ID)
	}
	for id := range d.Tokenizer.Vocabulary() {
		largest = max(largest, id)
	}
	d.wide = largest > math.MaxUint16
	return nil
}

func (d *dataset) build(ctx context.Context, name string, files []string) (err error) {
	if err := d.progress.start(files, &d.Read); err != nil {
		return err
	}
	defer d.progress.Erase()
	width := 2
	if d.wide {
		width = 4
	}
	if d.ids, err = createNPY(name+".npy", 'u', width); err != nil {
		return err
	}
	defer d.ids.discard()
	if d.offsets, err = createNPY(name+".offsets.npy", 'i', 8); err != nil {
		return err
	}
	defer d.offsets.discard()
	if err := d.convert(ctx, files); err != nil {
		return err
	}
	if err := d.publish(); err != nil {
		return err
	}
	d.progress.summarize(d.ids, d.offsets)
	return nil
}

func (d *dataset) convert(ctx context.Context, files []string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := runtime.GOMAXPROCS(0)
	q := newQueue(2*workers + 2)
	var readErr error
	go func() {
		defer q.close()
		readErr = d.Blocks(files, d.Layout, d.Tokenizer.Impl.Engine().PrevBoundary, func(b corpus.Block) (corpus.Block, error) {
			return q.exchange(ctx, b)
		})
	}()
	for range workers {
		go (&encoder{dataset: d}).work(q.work)
	}
	if err := d.offsets.write(make([]byte, 8)); err != nil {
		return err
	}
	for {
		b, err := q.next(ctx)
		switch {
		case err != nil:
			return errors.New("interrupted; nothing was written")
		case b == nil:
			return readErr
		}
		if err := d.write(b); err != nil {
			return err
		}
		q.recycle(b)
	}
}

func (d *dataset) write(b *block) error {
	if b.err != nil {
		return b.err
	}
	var offset [8]byte
	for _, end := range b.ends {
		binary.LittleEndian.PutUint64(offset[:], uint64(d.ids.length())+uint64(end))
		if err := d.offsets.write(offset[:]); err != nil {
			return err
		}
	}
	if err := d.ids.write(b.packed); err != nil {
		return err
	}
	d.progress.update(d.offsets.length()-1, d.ids.length())
	return nil
}

// publish puts the ids in place last, so that whoever finds them finds their own offsets.
func (d *dataset) publish() error {
	if err := errors.Join(d.ids.finish(), d.offsets.finish()); err != nil {
		return err
	}
	if err := os.Remove(d.ids.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.offsets.publish(); err != nil {
		return err
	}
	return d.ids.publish()
}
