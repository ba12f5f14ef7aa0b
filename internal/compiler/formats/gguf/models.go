package gguf

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// template takes llama.cpp's defaults for whether BOS and EOS are added.
func (g *metadata) template(t *spec.Tokenizer, roles map[string][]uint32, bos, eos bool) {
	var before, after []uint32
	if g.flag("add_bos_token", bos) {
		before = roles["bos"]
	}
	if g.flag("add_eos_token", eos) {
		after = roles["eos"]
	}
	if len(before)+len(after) > 0 {
		t.PostProcessors = step.EachBetween(before, after)
	}
}

func metaspace(scheme string) spec.PreTokenizer {
	return spec.PreTokenizer{Path: "pre_tokenizer", Type: "Metaspace", Char: '▁', PrependScheme: scheme}
}

func (g *metadata) scoredBPE(t *spec.Tokenizer, roles map[string][]uint32) (err error) {
	prefixed := g.flag("add_space_prefix", true)
	if prefixed && g.text("metaspace_prepend_scheme") == "first" {
		t.PreTokenizers = []spec.PreTokenizer{metaspace("first")}
	} else {
		t.Normalizers = piece.Spacing{Dummy: prefixed, Marks: true}.Normalizers("")
	}
	t.Model = spec.Model{Type: "BPE", Vocab: g.Tokens, ByteFallback: true}
	t.Decoders = step.MarkerDecoder(prefixed)
	for _, id := range roles["unknown"] {
		t.Model.SetUnknown(g.Tokens[id])
	}
	// A user's token is cut from the text first, unless it is spaces that spell it.
	merged := slices.Clone(g.Tokens)
	for id, kind := range g.Kinds {
		merged[id].Hidden = kind == piece.User && !strings.Contains(merged[id].Text, step.Marker)
	}
	t.Model.Merges, err = derive.FromScores(merged)
	g.template(t, roles, true, false)
	return err
}

func (g *metadata) unigram(t *spec.Tokenizer, roles map[string][]uint32) error {
	charsmap, _ := g.get("precompiled_charsmap", false, true)
	s := piece.Spacing{Charsmap: charsmap.data, Squeeze: g.flag("remove_extra_whitespaces", false), Marks: true}
	s.Dummy = s.Squeeze || g.flag("add_space_prefix", false)
	if g.flag("normalizer.nfc", false) {
		t.Normalizers = []spec.Normalizer{{Type: "NFC"}}
	}
	t.Model = spec.Model{Type: "Unigram", Vocab: g.Tokens, FuseUnk: true}
	least := math.Inf(1)
	for id, kind := range g.Kinds {
		if kind == piece.Normal {
			least = min(least, g.Tokens[id].Score)
		}
	}
	for id, kind := range g.Kinds {
		// llama.cpp matches unused tokens too. Those that pad a vocabulary score too low to win,
		// and would lower the unknown token's score here.
		canWin := kind == piece.Unused && g.Tokens[id].Score >= least
		g.Tokens[id].Hidden = kind != piece.Normal && kind != piece.User && !canWin
		if kind == piece.User {
			// llama.cpp does not normalize even the start of such a token.
			g.Tokens[id].Score = 0
			for end := range g.Tokens[id].Text {
				if end > 0 && end <= normfmt.MaxDartsKey {
					s.Keep = append(s.Keep, g.Tokens[id].Text[:end])
				}
			}
		}
	}
	s.Keep = slices.Compact(slices.Sorted(slices.Values(s.Keep)))
	t.Normalizers = append(t.Normalizers, s.Normalizers(` \z`)...)
	t.Decoders = step.MarkerDecoder(s.Dummy)
	for _, id := range roles["unknown"] {
		t.Model.SetUnknown(g.Tokens[id])
	}
	g.template(t, roles, false, true)
	return nil
}

// bertAlone are the characters that are words of their own.
const bertAlone = `\p{P}$+<=>\^` + "`" + `|~\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}` +
	`\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}`

func (g *metadata) wordPiece(t *spec.Tokenizer, roles map[string][]uint32) error {
	lower := g.flag("normalizer.lowercase", true)
	dropped := `\p{Cc}\p{Cf}\p{Co}\x{FFFD}`
	if g.flag("normalizer.strip_accents", lower) {
		// Of a Hangul syllable llama.cpp keeps only the first letter, but it keeps the later letters
		// that the text had apart. A control character shields those.
		const later = `[\x{1161}-\x{11C2}]`
		t.Normalizers = []spec.Normalizer{step.ReplaceMatches(`(?<=[\s\S])(?=`+later+`)`, "\x01"), {Type: "NFD"}, step.ReplaceMatches(`(?<=[^\x01])`+later+`+`, "")}
		dropped += Pattern(`\p{M}`)
	}
	t.Normalizers = append(t.Normalizers, step.ReplaceMatches(`[`+dropped+`&&\S]+`, ""))
	if lower {
		t.Normalizers = append(t.Normalizers, spec.Normalizer{Type: "Lowercase"})
	}
	alone := Pattern(bertAlone)
	// The file marks the start of a word where vocab.txt marks the rest. Metaspace would not add
	// a marker to a word that starts with one.
	t.Normalizers = append(t.Normalizers, step.ReplaceMatches(`(?<![^\s`+alone+`])▁`, step.Marker+step.Marker))
	t.PreTokenizers = []spec.PreTokenizer{step.KeepMatches("pre_tokenizer", `[`+alone+`]|[^\s`+alone+`]+`), metaspace("always")}
	t.Model = spec.Model{Type: "WordPiece", Vocab: g.Tokens, MaxWordChars: math.MaxInt32}
	t.Decoders = append([]spec.Decoder{{Type: "Replace", Pattern: spec.Pattern{Text: `▁(?=[.,!?])`, Regex: true}}}, step.MarkerDecoder(true)...)
	if len(roles["unknown"])+len(roles["bos"])+len(roles[separator]) < 3 {
		return errors.New("the GGUF file does not say which tokens are [UNK], [CLS] and [SEP]")
	}
	t.Model.SetUnknown(g.Tokens[roles["unknown"][0]])
	t.PostProcessors = step.BertTemplate(roles["bos"][0], roles[separator][0])
	roles["cls"] = roles["bos"]
	return nil
}
