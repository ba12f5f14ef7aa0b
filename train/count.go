package train

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/train/internal/words"
)

// splitter returns a model with the base's normalizers and pre-tokenizers, and nothing to learn from.
func splitter(base *spec.Tokenizer, atSpaces bool) (*engine.Model, error) {
	t := &spec.Tokenizer{Normalizers: base.Normalizers, PreTokenizers: base.PreTokenizers, Model: spec.Model{Type: "BPE", HasUnk: true}}
	if atSpaces {
		end := len(t.PreTokenizers)
		if end > 0 && t.PreTokenizers[end-1].Type == "ByteLevel" {
			end--
		}
		t.PreTokenizers = slices.Insert(slices.Clone(t.PreTokenizers), end, spec.Isolate("-split-spaces", `[ ▁]*[^ ▁]+`))
	}
	// Knowing these letters lets it skip respelling the text. As they share an id, it proves no
	// boundary within a word.
	t.Model.Vocab = []spec.Token{{Text: "▁"}}
	for b := range 256 {
		t.Model.Vocab = append(t.Model.Vocab, spec.Token{Text: string(format.ByteChar(byte(b)))})
	}
	p, err := plan.Compile(t, false)
	if err != nil {
		return nil, err
	}
	return p.Pipeline().Engine(), nil
}

func splitsWords(m *engine.Model) bool {
	pieces := 0
	m.Pieces("one two", false, func(p *stage.Pieces) { pieces += len(p.Starts) })
	return pieces > 1
}

// counting shares blocks of text among all cores, in rounds. Between those the counts are whole, so
// what is dropped there does not depend on the cores.
type counting struct {
	*job
	model    *engine.Model
	counters []*words.Counter
	work     chan task
	free     chan corpus.Block
	workers  sync.WaitGroup
	sent     int64 // bytes
	due      int64 // when the round ends

	mu    sync.Mutex
	fault error
	at    int64 // where the earliest fault is

	dropped int
	common  int64 // the highest count of a word that was dropped
}

// A task is a block of a file, or else parts of texts.
type task struct {
	block corpus.Block
	parts []corpus.Part
	at    int64
}

func (j *job) count(read func(*counting) error) (err error) {
	c := &counting{job: j, free: make(chan corpus.Block, 3*runtime.GOMAXPROCS(0)+2)}
	if c.model, err = splitter(j.Tokenizer, false); err != nil {
		return err
	}
	switch {
	case splitsWords(c.model):
	case j.SplitSpaces || j.Extend > 0:
		if c.model, err = splitter(j.Tokenizer, true); err != nil {
			return err
		}
	default:
		j.warnf("this pipeline does not split at spaces, so tokens will span words and memory will grow with the text; -split-spaces avoids both")
	}
	j.counts = new(words.Counts)
	j.spelling = c.model.Vocabulary.Spelling
	j.MaxWords = cmp.Or(j.MaxWords, DefaultMaxWords)
	for range runtime.GOMAXPROCS(0) {
		c.counters = append(c.counters, j.counts.NewCounter())
	}
	err = read(c)
	c.endRound()
	if c.fault != nil || err != nil {
		return cmp.Or(c.fault, err)
	}
	if c.dropped > 0 {
		j.warnf("the text has more distinct words than -max-words %d allows, so a word was dropped %d times, none of them counted over %d times by then",
			j.MaxWords, c.dropped, c.common)
	}
	if n, _ := j.counts.Size(); n == 0 {
		return errors.New("the corpus is empty: it has no words to train on")
	}
	return nil
}

func (c *counting) send(t task, size int) error {
	if c.work == nil {
		c.work = make(chan task, len(c.counters))
		c.due = c.sent + min(6*int64(c.MaxWords), 1<<30)
		for _, counter := range c.counters {
			c.workers.Go(func() { c.run(counter, c.work) })
		}
	}
	t.at = c.sent
	c.work <- t
	if c.sent += int64(size) + 1; c.sent >= c.due {
		c.endRound()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fault
}

func (c *counting) endRound() {
	if c.work == nil {
		return
	}
	close(c.work)
	c.workers.Wait()
	maxBytes := 64 * int64(c.MaxWords)
	if n, bytes := c.counts.Size(); n > c.MaxWords || bytes > maxBytes {
		c.markLetters() // or a letter that only rare words have would become unknown
	}
	dropped, count := c.counts.Limit(c.MaxWords, maxBytes)
	c.work = nil
	c.dropped += dropped
	c.common = max(c.common, count)
}

func (c *counting) run(counter *words.Counter, work <-chan task) {
	defer counter.Flush()
	var parser corpus.Parser
	for t := range work {
		var err error
		add := func(part corpus.Part) {
			c.model.Pieces(part.Text, !part.First, func(p *stage.Pieces) {
				if len(p.S) > words.MaxWord {
					err = errors.New("a text has 256 MiB without a place where it can be cut")
				} else {
					counter.Add(p)
				}
			})
		}
		for _, part := range t.parts {
			add(part)
		}
		if t.parts == nil {
			parsed := parser.Parse(&t.block, add)
			err = cmp.Or(parsed, err)
			c.free <- t.block
		}
		c.mu.Lock()
		if err != nil && (c.fault == nil || t.at < c.at) {
			c.fault, c.at = err, t.at
		}
		c.mu.Unlock()
	}
}

func (c *counting) show(done, total int64) error {
	return c.progress(done, total, func() string { return fmt.Sprintf("counting: %d MB", c.sent/1e6) })
}

func (c *counting) files(o *corpus.Opener, files []string, l corpus.Layout) error {
	total, err := corpus.Size(files)
	if err != nil {
		return err
	}
	return o.Blocks(files, l, c.model.PrevBoundary, func(b corpus.Block) (free corpus.Block, err error) {
		err = cmp.Or(c.send(task{block: b}, len(b.Data)), c.show(o.Read.Load(), total))
		select {
		case free = <-c.free:
		default:
		}
		return free, err
	})
}

func (c *counting) texts(texts iter.Seq2[string, error]) error {
	const taskBytes = 256 << 10
	var parts []corpus.Part
	size := 0
	number := 0
	for text, err := range texts {
		number++
		if err != nil {
			return err
		}
		if !utf8.ValidString(text) {
			return fmt.Errorf("text %d is not UTF-8", number)
		}
		for first := true; first || text != ""; first = false {
			end := len(text)
			if end > taskBytes {
				end = c.model.NextBoundary(text, taskBytes)
			}
			parts = append(parts, corpus.Part{Text: text[:end], First: first})
			size += end + 1
			text = text[end:]
			if size >= taskBytes {
				if err := cmp.Or(c.send(task{parts: parts}, size), c.show(0, 0)); err != nil {
					return err
				}
				parts = nil
				size = 0
			}
		}
	}
	if parts == nil {
		return c.ctx.Err()
	}
	return cmp.Or(c.send(task{parts: parts}, size), c.ctx.Err())
}
