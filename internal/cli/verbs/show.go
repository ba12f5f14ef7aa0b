package verbs

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/tok"
)

// maxShown bounds show, which holds a text and all its spans.
const maxShown = 16 << 20

func (p *Program) show(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	color := flags.String("color", "auto", "`when` to colour tokens: auto, always or never")
	table := flags.Bool("ids", false, "list each token's id, byte span and spelling")
	return func(files []string) error {
		colors, err := terminal.Colors(p.Stdout, *color)
		if err != nil {
			return console.UsageError(err.Error())
		}
		mark := bracket
		if colors {
			mark = paint
		}
		return p.EachText(files, func(in corpus.Input) error {
			text, err := in.ReadUpTo(maxShown + 1)
			if err != nil {
				return err
			}
			if len(text) > maxShown {
				return errors.New("show takes at most 16 MiB; use encode or count for more")
			}
			s := shown{out: bufio.NewWriter(p.Stdout), tokenizer: p.tokenizer(), text: text}
			s.ids, s.spans = s.tokenizer.EncodeSpans(text)
			if *table {
				s.list()
			} else {
				s.inline(mark)
			}
			return s.out.Flush()
		})
	}
}

// shown is a text and its tokens on their way to the screen.
type shown struct {
	out       *bufio.Writer
	tokenizer *tok.Tokenizer
	text      string
	ids       []tok.ID
	spans     []tok.Span
}

func (s *shown) list() {
	for i, id := range s.ids {
		spelling, _ := s.tokenizer.Token(id)
		span := s.spans[i]
		fmt.Fprintf(s.out, "%d\t%d-%d\t%q\t%q\n", id, span.Start, span.End, spelling, s.text[span.Start:span.End])
	}
}

// inline prints the text with its tokens marked. Tokens that share a character share a
// mark, and those of the template, which have no text, appear by their spelling.
func (s *shown) inline(mark func(n int, text string) string) {
	var before, after []tok.ID
	if template := s.tokenizer.Encode(""); len(template) > 0 {
		before, after = s.tokenizer.Impl.Engine().Post.Before, s.tokenizer.Impl.Engine().Post.After
	}
	marks := 0
	put := func(text string) {
		fmt.Fprint(s.out, mark(marks, printable(text)))
		marks++
	}
	spell := func(ids []tok.ID) {
		for _, id := range ids {
			spelling, _ := s.tokenizer.Token(id)
			put(spelling)
		}
	}
	spell(before)
	done := 0
	for spans := s.spans[len(before) : len(s.spans)-len(after)]; len(spans) > 0; {
		start := max(spans[0].Start, done)
		end := max(spans[0].End, start)
		for spans = spans[1:]; len(spans) > 0 && spans[0].Start < end; spans = spans[1:] {
			end = max(end, spans[0].End)
		}
		fmt.Fprint(s.out, printable(s.text[done:start]))
		put(s.text[start:end])
		done = end
	}
	fmt.Fprint(s.out, printable(s.text[done:]))
	spell(after)
	fmt.Fprintln(s.out)
}

func bracket(_ int, text string) string {
	return "[" + strings.ReplaceAll(text, "\n", `\n`) + "]" + lineFeedOf(text)
}

// paint sets black text on one of five pale backgrounds. No line feed is painted, as its
// colour would fill the line.
func paint(n int, text string) string {
	backgrounds := [...]int{153, 223, 157, 218, 189}
	return fmt.Sprintf("\x1b[38;5;16;48;5;%dm%s\x1b[0m%s",
		backgrounds[n%len(backgrounds)], strings.ReplaceAll(text, "\n", "↵"), lineFeedOf(text))
}

// lineFeedOf breaks the line after a token that holds a line feed.
func lineFeedOf(text string) string {
	if strings.Contains(text, "\n") {
		return "\n"
	}
	return ""
}
