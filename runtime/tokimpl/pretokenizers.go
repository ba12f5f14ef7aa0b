package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// UsePatterns is the Step for finding and splitting at literals and regular expressions.
func UsePatterns(kind string, s settings) any {
	switch kind {
	case "LiteralMatcher":
		return &match.LiteralMatcher{Text: s.Text("Text")}
	case "RegexMatcher":
		return &match.RegexMatcher{
			Classifier: readClassifier(s.part("Classifier")), Unrolled: code(s, s.r.Automata),
			Width: s.Int("Width"), Starts: s.Table("Starts"), Retries: s.Table("Retries"), Edges: s.Table("Edges"),
			Lookahead: optional(s, "Lookahead", func(s settings) *match.Lookahead {
				return &match.Lookahead{Width: s.Int("Width"), Edges: s.Table("Edges"), Symbols: s.Table("Symbols")}
			}),
		}
	case "KeepMatches":
		return &pretok.KeepMatches{Matcher: step[stage.Matcher](s.part("Matcher")), Tiles: s.Bool("Tiles")}
	case "SplitStretches":
		split := &pretok.SplitStretches{Matcher: step[stage.Matcher](s.part("Matcher")), Drop: readTwo(s.part("Drop"))}
		copy(split.Join[:], list(s.part("Join"), readTwo))
		return split
	}
	return nil
}

func readTwo(s settings) (two [2]bool) {
	copy(two[:], list(s, func(s settings) bool { return s.Number() != 0 }))
	return two
}

// UseCuts is the Step for the pre-tokenizers that have no pattern.
func UseCuts(kind string, s settings) any {
	switch kind {
	case "ByteAlphabet":
		return &pretok.ByteAlphabet{}
	case "FixedLength":
		return &pretok.FixedLength{Length: s.Int("Length")}
	case "MarkedWords":
		return &pretok.MarkedWords{Metaspace: *readMetaspace(s.part("Metaspace"))}
	case "Metaspace":
		return readMetaspace(s)
	case "PrefixSpace":
		return &pretok.PrefixSpace{}
	case "UnicodeScripts":
		return &pretok.UnicodeScripts{Scripts: s.chars("Scripts")}
	}
	return nil
}

func readMetaspace(s settings) *pretok.Metaspace {
	return &pretok.Metaspace{From: s.Text("From"), Marker: s.Text("Marker"), Always: s.Bool("Always"), First: s.Bool("First"), Cut: s.Bool("Cut")}
}

// splitter builds a bit-parallel splitter, if s is one of this family.
func (s settings) splitter(kind, family string, kernel bitsplit.SplitKernel) any {
	if kind != "BitSplitter" || s.Text("Family") != family {
		return nil
	}
	return &bitsplit.BitSplitter{
		Family: family, Kernel: kernel, Gaps: s.Bool("Gaps"),
		Classifier: readClassifier(s.part("Classifier")), General: list(s.part("General"), step[stage.PreTokenizer]),
	}
}
