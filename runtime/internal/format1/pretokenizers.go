package format1

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// The matchers.
type (
	Matcher interface{ matcher() stage.Matcher }

	LiteralMatcher struct{ Text string }
	RegexMatcher   struct {
		Classifier             *Classifier
		Lookahead              *Lookahead
		Unrolled               func(dst []uint32, symbols []byte) ([]uint32, int)
		Width                  int
		Starts, Retries, Edges Table
	}
	Lookahead struct {
		Width          int
		Edges, Symbols Table
	}
	Classifier struct {
		Table   Table
		Kernels *scan.Kernels
	}
)

func (m *LiteralMatcher) matcher() stage.Matcher { return (*match.LiteralMatcher)(m) }

func (m *RegexMatcher) matcher() stage.Matcher {
	out := &match.RegexMatcher{
		Classifier: m.Classifier.convert(), Unrolled: m.Unrolled,
		Width: m.Width, Starts: m.Starts.table(), Retries: m.Retries.table(), Edges: m.Edges.table(),
	}
	if l := m.Lookahead; l != nil {
		out.Lookahead = &match.Lookahead{Width: l.Width, Edges: l.Edges.table(), Symbols: l.Symbols.table()}
	}
	return out
}

func (c *Classifier) convert() *scan.Classifier {
	if c == nil {
		return nil
	}
	return &scan.Classifier{Table: c.Table.table(), Kernels: c.Kernels}
}

// The pre-tokenizers.
type (
	PreTokenizer interface{ preTokenizer() stage.PreTokenizer }

	BitSplitter struct {
		Classifier *Classifier
		Kernel     func(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int)
		Gaps       bool
		General    []PreTokenizer
	}
	KeepMatches struct {
		Matcher Matcher
		Tiles   bool
	}
	SplitStretches struct {
		Matcher Matcher
		Drop    [2]bool
		Join    [2][2]bool
	}
	Metaspace struct {
		From, Marker       string
		Always, First, Cut bool
	}
	MarkedWords    struct{ Metaspace Metaspace }
	UnicodeScripts struct{ Index, Rows Table }
	ByteAlphabet   struct{}
	FixedLength    struct{ Length int }
	PrefixSpace    struct{}
)

func (p *BitSplitter) preTokenizer() stage.PreTokenizer {
	return &bitsplit.BitSplitter{Classifier: p.Classifier.convert(), Kernel: p.Kernel, Gaps: p.Gaps, General: each(p.General, PreTokenizer.preTokenizer)}
}

func (p *KeepMatches) preTokenizer() stage.PreTokenizer {
	return &pretok.KeepMatches{Matcher: p.Matcher.matcher(), Tiles: p.Tiles}
}

func (p *SplitStretches) preTokenizer() stage.PreTokenizer {
	return &pretok.SplitStretches{Matcher: p.Matcher.matcher(), Drop: p.Drop, Join: p.Join}
}

func (p *MarkedWords) preTokenizer() stage.PreTokenizer {
	return &pretok.MarkedWords{Metaspace: pretok.Metaspace(p.Metaspace)}
}

// preTokenizer widens rows of 128 bytes, which have a uint16 each in Index, to a chars.Table.
func (p *UnicodeScripts) preTokenizer() stage.PreTokenizer {
	const blocksInRow = 128 >> format.CharBlockBits
	var scripts chars.Table
	for row := range slices.Chunk(p.Index.table(), 2) {
		for i := range uint16(blocksInRow) {
			scripts.Index = binary.LittleEndian.AppendUint16(scripts.Index, binary.LittleEndian.Uint16(row)*blocksInRow+i)
		}
	}
	for _, script := range p.Rows.table() {
		scripts.Blocks = binary.LittleEndian.AppendUint32(scripts.Blocks, uint32(script))
	}
	return &pretok.UnicodeScripts{Scripts: scripts}
}

func (p *Metaspace) preTokenizer() stage.PreTokenizer    { return (*pretok.Metaspace)(p) }
func (p *ByteAlphabet) preTokenizer() stage.PreTokenizer { return (*pretok.ByteAlphabet)(p) }
func (p *FixedLength) preTokenizer() stage.PreTokenizer  { return (*pretok.FixedLength)(p) }
func (p *PrefixSpace) preTokenizer() stage.PreTokenizer  { return (*pretok.PrefixSpace)(p) }
