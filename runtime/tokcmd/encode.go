package tokcmd

import (
	"flag"
	"fmt"
	"io"
	"strconv"
)

func (p *program) encode(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	return func(files []string) error { return p.eachInput(files, nil, p.printIDs) }
}

func (p *program) printIDs(in input) error {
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
		if _, err := p.stdout.Write(line[skip:]); err != nil {
			return err
		}
		skip = 0
	}
	_, err := io.WriteString(p.stdout, "\n")
	return err
}

func (p *program) count(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	return func(files []string) error {
		var total int64
		err := p.eachInput(files, nil, func(in input) error {
			n, err := p.tokenizer().CountReader(in)
			if total += n; err == nil && len(files) > 1 {
				_, err = fmt.Fprintf(p.stdout, "%d\t%s\n", n, printable(in.name))
			}
			return err
		})
		switch {
		case err != nil:
		case len(files) > 1:
			_, err = fmt.Fprintf(p.stdout, "%d\ttotal\n", total)
		default:
			_, err = fmt.Fprintln(p.stdout, total)
		}
		return err
	}
}
