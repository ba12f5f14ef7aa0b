package format1

import (
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// The normalizers and their tables.
type (
	Normalizer interface{ normalizer() stage.Normalizer }

	Sieve    struct{ Table Table }
	CharTrie struct{ Index, Blocks Table }
	CharMap  struct {
		Sieve        Sieve
		Chars        CharTrie
		Pool, Narrow Table
		DropBad      bool
		Unfused      Normalizer
	}
	Precompiled struct {
		Map       CharMap
		Graphemes CharTrie
		Rules     Table
	}
	UnicodeForm struct {
		Sieve        Sieve
		Chars        CharTrie
		Parts, Pairs Table
	}
	ReplaceMatches struct {
		Pattern Matcher
		Content string
	}
	NormSequence struct{ Steps []Normalizer }
	Prepend      struct{ Text string }
	SpaceRuns    struct{ Content string }
	SpellBytes   struct{}
	TrimSpace    struct{ Left, Right bool }
)

func (t *CharTrie) convert() chars.Table {
	return chars.Table{Index: t.Index.table(), Blocks: t.Blocks.table()}
}

func (n *CharMap) convert() *norm.CharMap {
	m := &norm.CharMap{Sieve: n.Sieve.Table.table(), Chars: n.Chars.convert(), Pool: n.Pool.table(), Narrow: n.Narrow.table(), DropBad: n.DropBad}
	if n.Unfused != nil {
		m.Unfused = n.Unfused.normalizer()
	}
	return m
}

func (n *CharMap) normalizer() stage.Normalizer { return n.convert() }

func (n *Precompiled) normalizer() stage.Normalizer {
	return &norm.Precompiled{Map: *n.Map.convert(), Graphemes: n.Graphemes.convert(), Rules: n.Rules.table()}
}

func (n *UnicodeForm) normalizer() stage.Normalizer {
	return &norm.UnicodeForm{Sieve: n.Sieve.Table.table(), Chars: n.Chars.convert(), Parts: n.Parts.table(), Pairs: n.Pairs.table()}
}

func (n *ReplaceMatches) normalizer() stage.Normalizer {
	return &norm.ReplaceMatches{Pattern: n.Pattern.matcher(), Content: n.Content}
}

func (n *NormSequence) normalizer() stage.Normalizer {
	return &norm.NormSequence{Steps: each(n.Steps, Normalizer.normalizer)}
}

func (n *Prepend) normalizer() stage.Normalizer    { return (*norm.Prepend)(n) }
func (n *SpaceRuns) normalizer() stage.Normalizer  { return (*norm.SpaceRuns)(n) }
func (n *SpellBytes) normalizer() stage.Normalizer { return (*norm.SpellBytes)(n) }
func (n *TrimSpace) normalizer() stage.Normalizer  { return (*norm.TrimSpace)(n) }
