package verbs

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/jsonspan"
	"github.com/tokgen/tokgen/runtime/tok"
)

func (p *Program) encode(flags *flag.FlagSet) func([]string) error {
	d := p.declareDocuments(flags)
	return func(files []string) error {
		out := bufio.NewWriterSize(p.Stdout, 64<<10)
		begun := false // the line has an id
		write := func(ids []tok.ID, last bool) {
			for _, id := range ids {
				word := out.AvailableBuffer()
				if begun {
					word = append(word, ' ')
				}
				_, _ = out.Write(strconv.AppendUint(word, uint64(id), 10)) // a fault shows at the flush
				begun = true
			}
			if last {
				_ = out.WriteByte('\n')
				begun = false
			}
		}
		return p.Each(files, func(in corpus.Input) error { return d.encode(in, write, out.Flush) })
	}
}

func (p *Program) count(flags *flag.FlagSet) func([]string) error {
	d := p.declareDocuments(flags)
	return func(files []string) error {
		var total int64
		err := p.Each(files, func(in corpus.Input) error {
			var n int64
			err := d.encode(in, func(ids []tok.ID, _ bool) { n += int64(len(ids)) }, func() error { return nil })
			total += n
			if err == nil && len(files) > 1 {
				_, err = fmt.Fprintf(p.Stdout, "%d\t%s\n", n, oneLine(in.Name))
			}
			return err
		})
		switch {
		case err != nil:
		case len(files) > 1:
			_, err = fmt.Fprintf(p.Stdout, "%d\ttotal\n", total)
		default:
			_, err = fmt.Fprintln(p.Stdout, total)
		}
		return err
	}
}

// documents is how count and encode read a file. Unlike dataset, they take a text byte for byte,
// and JSON for a text unless its name or a flag says that it has records.
type documents struct {
	*Program
	flags  *flag.FlagSet
	layout corpus.Layout
	ids    []tok.ID
}

func (p *Program) declareDocuments(flags *flag.FlagSet) *documents {
	p.declareEncodeOptions(flags)
	d := &documents{Program: p, flags: flags}
	d.layout.Declare(flags)
	return d
}

// encode gives use the ids of a file in order, and says whether they are a document's last.
// It calls flush before it waits for more of the file.
func (d *documents) encode(in corpus.Input, use func(ids []tok.ID, last bool), flush func() error) error {
	format, err := in.Format(d.layout.Format, isSet(d.flags, "field"))
	if err != nil {
		return err
	}
	job := dataset.Job{Tokenizer: d.Tokenizer, Options: d.options}
	encoder := job.Encoder()
	var parser corpus.Parser
	var count int64
	var start []byte // of a text
	add := func(part corpus.Part) {
		d.ids = encoder.Append(d.ids[:0], part)
		use(d.ids, part.Last)
		if part.Last {
			count++
		}
		if len(part.Text) > corpus.LongBlock {
			d.ids = nil
		}
	}
	layout := corpus.Layout{Format: format, Field: d.layout.Field}
	err = d.BlocksOf(in, layout, d.Tokenizer.Impl.Engine().PrevBoundary, func(b corpus.Block) (_ corpus.Block, err error) {
		if b.Format == corpus.Text {
			start = append(start, b.Data[:min(len(b.Data), startSize-len(start))]...)
			add(b.Part())
		} else {
			err = parser.Parse(&b, add)
		}
		return b, cmp.Or(flush(), err)
	})
	switch {
	case err != nil || d.layout.Format != corpus.Auto:
	case format != corpus.Text:
		fmt.Fprintf(d.Stderr, "%s: read %d documents with -format %s -field %q\n", oneLine(in.Name), count, format, layout.Field)
	case looksLikeJSONLines(start):
		fmt.Fprintf(d.Stderr, "%s: this looks like JSON Lines, but was taken as one text, JSON syntax and all; add -format jsonl for its documents, or -format text\n", oneLine(in.Name))
	}
	return err
}

// startSize is how much of a text looksLikeJSONLines gets.
const startSize = 64 << 10

// looksLikeJSONLines reports whether a text's first line is an object that has the usual field, or
// that another follows.
func looksLikeJSONLines(start []byte) bool {
	start = bytes.TrimSpace(bytes.TrimPrefix(start, []byte("\uFEFF")))
	line, rest := start, []byte(nil)
	if end := bytes.IndexAny(start, "\r\n"); end >= 0 {
		line, rest = start[:end], bytes.TrimSpace(start[end:])
	}
	members, isObject := jsonspan.AppendMembers(nil, line)
	switch {
	case !bytes.HasPrefix(line, []byte("{")):
		return false
	case len(rest) == 0 && !isObject: // the line may go on past the start
		return bytes.Contains(line, []byte(`"text"`))
	}
	hasText := slices.ContainsFunc(members, func(m jsonspan.Member) bool { return string(m.Name) == `"text"` })
	return isObject && (hasText || bytes.HasPrefix(rest, []byte("{")))
}
