package plan

import (
	"github.com/tokgen/tokgen/internal/engine/scan/anytable"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// Pipeline returns what a generated package would declare, but with no generated code.
func (p *Package) Pipeline() *tokimpl.Pipeline { return Interpret(p.Data) }

// Interpret runs a blob, which must not change, without generated code.
func Interpret(data []byte) *tokimpl.Pipeline {
	blob := format.Table(data).String()
	return &tokimpl.Pipeline{
		Blob:       &blob,
		Stamp:      tokimpl.Stamp_RunGoGenerate(format.StampOf(blob)),
		Kinds:      Kinds(),
		Splitters:  tokimpl.Splitters(),
		AnyKernels: anytable.Kernels,
	}
}

// Kinds returns a nil pointer to every kind of step.
func Kinds() []any {
	return []any{
		(*tokimpl.CharMap)(nil),
		(*tokimpl.LongestMatch)(nil),
		(*tokimpl.NormSequence)(nil),
		(*tokimpl.Precompiled)(nil),
		(*tokimpl.Prepend)(nil),
		(*tokimpl.ReplaceMatches)(nil),
		(*tokimpl.SpaceRuns)(nil),
		(*tokimpl.SpellBytes)(nil),
		(*tokimpl.TrimSpace)(nil),
		(*tokimpl.UnicodeForm)(nil),
		(*tokimpl.LiteralMatcher)(nil),
		(*tokimpl.RegexMatcher)(nil),
		(*tokimpl.BitSplitter)(nil),
		(*tokimpl.ByteAlphabet)(nil),
		(*tokimpl.FixedLength)(nil),
		(*tokimpl.KeepMatches)(nil),
		(*tokimpl.MarkedWords)(nil),
		(*tokimpl.Metaspace)(nil),
		(*tokimpl.PrefixSpace)(nil),
		(*tokimpl.SplitStretches)(nil),
		(*tokimpl.UnicodeScripts)(nil),
		(*tokimpl.BPE)(nil),
		(*tokimpl.Unigram)(nil),
		(*tokimpl.WordLevel)(nil),
		(*tokimpl.WordPiece)(nil),
		(*tokimpl.AlphabetBytes)(nil),
		(*tokimpl.Denormalize)(nil),
		(*tokimpl.DropEmpty)(nil),
		(*tokimpl.DropRepeats)(nil),
		(*tokimpl.FallbackBytes)(nil),
		(*tokimpl.FuseTokens)(nil),
		(*tokimpl.MendText)(nil),
		(*tokimpl.SpaceWords)(nil),
		(*tokimpl.StripEnds)(nil),
		(*tokimpl.Substitute)(nil),
		(*tokimpl.SubstituteMatches)(nil),
		(*tokimpl.WordEnds)(nil),
	}
}
