package verbs

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

const (
	maxBenched    = 256 << 20
	benchDocument = 10_000
)

func (p *Program) bench(flags *flag.FlagSet) func([]string) error {
	p.declareEncodeOptions(flags)
	duration := flags.Duration("time", 300*time.Millisecond, "how long to repeat each measurement")
	return func(files []string) error {
		b := benchmark{tokenizer: p.tokenizer(), duration: *duration}
		err := p.EachText(files, func(in corpus.Input) error {
			text, err := in.ReadUpTo(int64(maxBenched - b.bytes))
			b.add(text)
			return err
		})
		if err != nil {
			return err
		}
		if b.bytes == 0 {
			return errors.New("there is no text to measure")
		}
		_, err = fmt.Fprint(p.Stdout, b.run())
		return err
	}
}

type benchmark struct {
	tokenizer     *tok.Tokenizer
	duration      time.Duration
	documents     []string
	bytes, tokens int
}

// add cuts text into documents, each ending with the first space or line feed past
// benchDocument bytes, or at twice that length if there is none.
func (b *benchmark) add(text string) {
	b.bytes += len(text)
	for len(text) > 0 {
		end := chars.Start(text, min(2*benchDocument, len(text)))
		if i := strings.IndexAny(text[min(benchDocument-1, end):end], " \n"); i >= 0 {
			end = benchDocument + i
		}
		b.documents = append(b.documents, text[:end])
		text = text[end:]
	}
}

func (b *benchmark) run() string {
	var (
		ids     = make([]tok.ID, 0, 2*benchDocument)
		text    []byte
		encoded [][]tok.ID
	)
	encode := func() {
		b.tokens = 0
		for _, document := range b.documents {
			ids = b.tokenizer.AppendEncode(ids[:0], document)
			b.tokens += len(ids)
		}
	}
	unseen := b.row("encode, first pass", fastest(0, encode))
	replay := b.row("encode, repeated", fastest(b.duration, encode))
	batch := b.row(fmt.Sprintf("EncodeBatch, threads: %d", runtime.GOMAXPROCS(0)), fastest(b.duration, func() {
		encoded = b.tokenizer.EncodeBatch(b.documents)
	}))
	decode := b.row("decode", fastest(b.duration, func() {
		for _, ids := range encoded {
			text, _ = b.tokenizer.AppendDecode(text[:0], ids) // an unknown id is skipped
		}
	}))
	return fmt.Sprintf("%d bytes in %d documents, %d tokens\n\n%-26s %10s %14s %10s\n%s",
		b.bytes, len(b.documents), b.tokens, "", "MB/s", "tokens/s", "ns/token", unseen+replay+batch+decode)
}

func (b *benchmark) row(name string, took time.Duration) string {
	return fmt.Sprintf("%-26s %10.1f %14.0f %10.2f\n", name,
		float64(b.bytes)/1e6/took.Seconds(), float64(b.tokens)/took.Seconds(), float64(took)/float64(max(b.tokens, 1)))
}

// fastest runs pass once, and again until total is spent, and returns its best time.
func fastest(total time.Duration, pass func()) time.Duration {
	var best time.Duration
	for began := time.Now(); best == 0 || time.Since(began) < total; {
		start := time.Now()
		pass()
		if took := max(time.Since(start), 1); best == 0 || took < best {
			best = took
		}
	}
	return best
}
