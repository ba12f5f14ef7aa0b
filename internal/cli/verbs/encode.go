package verbs

import (
	"flag"
	"fmt"
	"io"
	"strconv"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

func (p *Program) encode(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	return func(files []string) error { return p.EachText(files, p.printIDs) }
}

func (p *Program) printIDs(in corpus.Input) error {
	var line []byte
	skip := 1 // the space before the first id
	for ids, err := range p.tokenizer().EncodeReader(in) {
		if err != nil {
			return err
		}
		line = line[:0]
		for _, id := range ids {
			line = strconv.AppendUint(append(line, ' '), uint64(id), 10)
		}
		if _, err := p.Stdout.Write(line[skip:]); err != nil {
			return err
		}
		skip = 0
	}
	_, err := io.WriteString(p.Stdout, "\n")
	return err
}

func (p *Program) count(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	return func(files []string) error {
		var total int64
		err := p.EachText(files, func(in corpus.Input) error {
			n, err := p.tokenizer().CountReader(in)
			total += n
			if err == nil && len(files) > 1 {
				_, err = fmt.Fprintf(p.Stdout, "%d\t%s\n", n, printable(in.Name))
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
