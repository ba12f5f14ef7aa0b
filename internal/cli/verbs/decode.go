package verbs

import (
	"flag"
	"fmt"
	"strconv"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/tok"
)

// maxWord is well over the length of any id.
const maxWord = 40

func (p *Program) decode(flags *flag.FlagSet) func([]string) error {
	flags.BoolVar(&p.options.SkipSpecial, "skip-special", false, "leave special tokens out")
	return func(files []string) error { return p.EachText(files, p.printText) }
}

func (p *Program) printText(in corpus.Input) error {
	if err := in.SkipByteOrderMark(); err != nil {
		return err
	}
	out, ending := p.Stdout, ""
	if terminal.Is(out) {
		out, ending = printableWriter{out}, "\n"
	}
	d := idDecoder{Decoder: p.tokenizer().NewDecoder(), line: 1}
	blocks := stream.Cutter{From: in, Cut: afterLastSeparator}
	var block []byte
	for last := false; !last; {
		var err error
		if block, last, err = blocks.Next(block); err != nil {
			return err
		}
		if err := d.decode(stream.String(block)); err != nil {
			return &corpus.LineError{Line: d.line, Err: err}
		}
		if last {
			d.text = append(d.Flush(d.text), ending...)
		}
		if _, err := out.Write(d.text); err != nil {
			return err
		}
	}
	return nil
}

// idDecoder turns blocks of decimal ids into text.
type idDecoder struct {
	*tok.Decoder
	text []byte // of the last block
	line int64
}

func (d *idDecoder) decode(block string) error {
	d.text = d.text[:0]
	return EachID(block, &d.line, func(id tok.ID) (err error) {
		d.text, err = d.Append(d.text, id)
		return err
	})
}

// EachID passes on the decimal ids in a block of text, and counts the lines that it leaves behind.
func EachID(block string, line *int64, use func(tok.ID) error) error {
	for i := 0; i < len(block); {
		start := i
		for i < len(block) && !isSeparator(block[i]) {
			i++
		}
		if i == start {
			if block[i] == '\n' {
				*line++
			}
			i++
			continue
		}
		id, err := strconv.ParseUint(block[start:i], 10, 32)
		if err != nil || i-start > maxWord {
			return fmt.Errorf("%.*q is not a token id", maxWord, block[start:i])
		}
		if err := use(tok.ID(id)); err != nil {
			return err
		}
	}
	return nil
}

// isSeparator admits the punctuation of a list printed by Go, Python or JSON.
func isSeparator(c byte) bool {
	return c == ' ' || '\t' <= c && c <= '\r' || c == ',' || c == '[' || c == ']'
}

// afterLastSeparator keeps each id in one block. A word too long to be an id is passed
// on at once, to be refused.
func afterLastSeparator(text string, _ int) int {
	for end := len(text); end >= len(text)-maxWord; end-- {
		if end == 0 || isSeparator(text[end-1]) {
			return end
		}
	}
	return len(text)
}
