package tok

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/internal/engine/post"
)

// Tensors are a model's inputs: matrices of Rows by Cols, stored row after row. The zero
// Tensors is ready to use, and later calls reuse its memory.
type Tensors struct {
	IDs, TypeIDs []int64
	Mask         []int64 // the attention mask: 0 for padding, else 1
	SpecialMask  []int64 // 1 for the template's tokens and for padding, else 0
	// Sequences tells which text a token comes from: 1 the first, 2 the second, 0 neither.
	Sequences []uint8
	// Spans has each token's bytes in its own text, and zeros where it comes from none.
	// It is empty without Layout.Spans.
	Spans []Span
	// Words has the index of each token's word in its own text, and -1 where it comes from none.
	// It is empty without Layout.Words.
	Words      []int
	Rows, Cols int
	// Inputs has, for each row, the index of its text or pair. An input's overflow rows
	// follow its first row.
	Inputs []int
	// Truncated tells, for each row, whether its input has tokens that are in no row. With
	// Layout.Overflow none has.
	Truncated []bool

	batch  tensorBatch // here, so that a call need not allocate it
	bounds []int       // the first input of each job
	shares []tensorShare
}

// A tensorShare is what one job knows of its inputs.
type tensorShare struct {
	tokens  post.Encoding // of all their texts
	cuts    [][2]windows  // for each input
	rows    int64
	cols    int
	err     error
	nextRow int
}

// maxCells bounds Layout.MaxCells. That many cells take over 4 GB.
const maxCells = 1 << 27

// EncodeTensors fills dst with a row for each text of first or, unless second is nil, for
// each pair of first[i] and second[i]. It equals the reference's encode_batch, and uses all cores.
// dst.Truncated says which rows the Layout has cut short.
//
// It always applies the template, and parses special tokens only with ParseSpecial. After
// an error dst has no rows.
func (t *Tokenizer) EncodeTensors(dst *Tensors, first, second []string, l Layout) error {
	return t.encodeTensors(dst, tensorBatch{Layout: l, texts: [2][]string{first, second}, counts: [2]int{len(first), len(second)}, pair: second != nil})
}

func (t *Tokenizer) encodeTensors(dst *Tensors, batch tensorBatch) error {
	if dst == nil {
		return errors.New("tok: EncodeTensors needs a Tensors to fill, not nil")
	}
	b := &dst.batch
	*b = batch
	b.Tensors = dst
	b.t = t
	rows, cols, err := b.measure()
	dst.resize(rows, cols, &b.Layout)
	if err == nil {
		b.inParallel(tensorJob.fill)
	}
	*b = tensorBatch{}
	return err
}

// tensorBatch is one call of EncodeTensors.
type tensorBatch struct {
	*Tensors
	Layout   Layout
	t        *Tokenizer
	texts    [2][]string
	words    [2][][]string // in place of texts
	counts   [2]int        // of either
	pair     bool
	template []post.Slot
	fixed    int // how many tokens the template adds
	copies   int // how often it has the first text
	room     int // how many that leaves for the texts
}

// A tensorJob is the work on some inputs that follow each other.
type tensorJob struct {
	*tensorBatch
	*tensorShare
	first, end int
}

func (b *tensorBatch) inParallel(do func(tensorJob)) {
	if len(b.shares) > 1 && runtime.GOMAXPROCS(0) > 1 {
		inParallel(len(b.shares), func(i int, _ *scratch) { do(b.job(i)) })
		return
	}
	for i := range b.shares {
		do(b.job(i))
	}
}

func (b *tensorBatch) job(i int) tensorJob {
	return tensorJob{b, &b.shares[i], b.bounds[i], b.bounds[i+1]}
}

func (b *tensorBatch) text(side, i int) string {
	if b.texts[side] == nil {
		return ""
	}
	return b.texts[side][i]
}

func (b *tensorBatch) size(i int) (size int) {
	for side, words := range b.words {
		size += len(b.text(side, i))
		if words != nil {
			size += 6 * len(words[i])
		}
	}
	return size
}

func (b *tensorBatch) prepare() error {
	p := &b.t.Impl.Engine().Post
	first, second := b.counts[0], b.counts[1]
	switch {
	case !b.pair:
		b.template = p.Single
		b.fixed = p.Added()
		b.copies = p.Copies()
		b.room = p.Unreserved[0]
	case first != second:
		return errors.New("tok: pairs need as many second texts as first, not " + strconv.Itoa(second) + " for " + strconv.Itoa(first))
	case p.NoPair != "":
		return errors.New("tok: this tokenizer takes no pairs: " + p.NoPair)
	default:
		b.template = p.Pair
		b.fixed = len(p.Pair) - 2
		b.copies = 1
		b.room = p.Unreserved[1]
	}
	if b.room += b.Layout.MaxLength - b.fixed; b.room < 0 || b.Layout.MaxLength == 0 {
		b.room = math.MaxInt
	}
	b.bounds = divide(b.bounds[:0], first, b.size)
	b.shares = resized(b.shares, len(b.bounds)-1)
	return b.Layout.check()
}

// measure encodes and cuts the texts, and returns the shape of the tensors.
func (b *tensorBatch) measure() (rows, cols int, err error) {
	if err := b.prepare(); err != nil {
		return 0, 0, err
	}
	b.inParallel(tensorJob.cutAll)
	var count int64
	cols = min(b.Layout.PadTo, maxCells+1)
	for i := range b.shares {
		s := &b.shares[i]
		if s.err != nil {
			return 0, 0, s.err
		}
		s.nextRow = int(count)
		count = min(count+s.rows, maxCells+1)
		cols = max(cols, s.cols)
	}
	if m := min(b.Layout.PadMultiple, maxCells+1); m > 0 {
		cols += (m - cols%m) % m
	}
	if most := min(cmp.Or(b.Layout.MaxCells, maxCells), maxCells); count*int64(max(cols, 1)) > int64(most) {
		return 0, 0, errors.New("tok: the tensors would have more than " + strconv.Itoa(most) + " cells each; use a smaller batch or Layout")
	}
	return int(count), cols, nil
}

func (b tensorJob) cutAll() {
	b.tokens.Reset()
	b.tokens.WithWords = b.Layout.Words
	b.cuts = b.cuts[:0]
	b.rows, b.cols = 0, 0
	b.err = nil
	for i := b.first; i < b.end; i++ {
		w, err := b.cut(i)
		if err != nil {
			b.err = &rowError{i, err}
			return
		}
		b.cuts = append(b.cuts, w)
		b.rows = min(b.rows+int64(w[0].count)*int64(w[1].count), maxCells+1)
		b.cols = max(b.cols, b.fixed+b.copies*w[0].longest()+w[1].longest())
	}
}

// cut encodes one input and divides it into windows.
func (b tensorJob) cut(input int) (w [2]windows, err error) {
	var starts, lengths [2]int
	e := &b.tokens
	texts := [2]string{b.text(0, input), b.text(1, input)}
	for i, text := range texts {
		starts[i] = len(e.IDs)
		switch {
		case b.words[i] != nil:
			e.IDs, e.Words = b.t.appendWords(e.IDs, e.Words, b.words[i][input])
		case b.Layout.Words:
			b.encode(text, 0, len(text))
		default:
			b.encodeEnough(text)
		}
		lengths[i] = len(b.tokens.IDs) - starts[i]
	}
	whole := lengths
	if !b.Layout.Overflow && !b.Layout.Words && b.room%2 == 1 && min(lengths[0], lengths[1]) > b.room {
		// The odd token goes to the longer text, and neither may have been read to its end.
		whole = [2]int{b.t.Impl.Engine().Count(texts[0], b.t.bareModeAt(false)), b.t.Impl.Engine().Count(texts[1], b.t.bareModeAt(false))}
	}
	sizes, err := b.Layout.share(whole, b.room, b.pair)
	for i := 0; i < len(w) && err == nil; i++ {
		w[i], err = b.Layout.windows(starts[i], starts[i]+lengths[i], sizes[i])
	}
	return w, err
}

// encodeEnough appends the tokens of text or, if the rest cannot reach a row, just more
// than there is room for from the end that is kept.
func (b tensorJob) encodeEnough(text string) {
	const bytesPerToken, growth = 6, 4
	e := &b.tokens
	before := *e
	if !b.Layout.Overflow && b.room < len(text)/bytesPerToken {
		for size := bytesPerToken * (b.room + 1); size < len(text)/2; size *= growth {
			if b.Layout.TruncateLeft {
				b.encode(text, b.t.Impl.Engine().PrevBoundary(text, len(text)-size), len(text))
			} else {
				b.encode(text, 0, b.t.Impl.Engine().NextBoundary(text, size))
			}
			if len(e.IDs)-len(before.IDs) > b.room {
				return
			}
			e.IDs = e.IDs[:len(before.IDs)]
			e.Spans = e.Spans[:len(before.Spans)]
			e.Blanks = e.Blanks[:len(before.Blanks)]
		}
	}
	b.encode(text, 0, len(text))
}

// encode appends the tokens of the part of text between two proven boundaries.
func (b tensorJob) encode(text string, start, end int) {
	e := &b.tokens
	if !b.Layout.Spans && !b.Layout.Words {
		e.IDs = b.t.Impl.Engine().Append(e.IDs, text[start:end], b.t.bareModeAt(start > 0))
		return
	}
	n := len(e.Spans)
	b.t.Impl.Engine().AppendSpans(e, text[start:end], b.t.bareModeAt(start > 0))
	for i := n; i < len(e.Spans) && start > 0; i++ {
		e.Spans[i].Start += start
		e.Spans[i].End += start
	}
}

func (t *Tensors) resize(rows, cols int, l *Layout) {
	n := rows * cols
	t.Rows, t.Cols = rows, cols
	t.Inputs = resized(t.Inputs, rows)
	t.Truncated = resized(t.Truncated, rows)
	t.IDs = resized(t.IDs, n)
	t.TypeIDs = resized(t.TypeIDs, n)
	t.Mask = resized(t.Mask, n)
	t.SpecialMask = resized(t.SpecialMask, n)
	t.Sequences = resized(t.Sequences, n)
	t.Spans = t.Spans[:0]
	t.Words = t.Words[:0]
	if l.Words {
		t.Words = fill(t.Words, n, -1)
	}
	if l.Spans {
		t.Spans = resized(t.Spans, n)
		clear(t.Spans)
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
