package decoder

import (
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/normalizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/decode"
)

const marker = "▁"

// buildPieces plans SentencePiece's own decoding. No chain of a tokenizer.json's decoders equals
// it: it drops a marker but no space that a byte spells, and keeps what is sound in a run of bytes.
func buildPieces(u *unit.Unit, how spec.Pieces, tokens []Token) (decode.Decoder, error) {
	bytes := map[string]string{}
	if how.ByteFallback {
		for b := range 256 {
			bytes[fmt.Sprintf("<0x%02X>", b)] = string([]byte{byte(b)})
		}
	}
	p := planner{tokens: tokens}
	for _, t := range tokens {
		middle, isByte := bytes[t.Text]
		if !isByte {
			middle = strings.ReplaceAll(t.Text, marker, " ")
		}
		p.middle = append(p.middle, middle)
		if how.Unmarks && strings.HasPrefix(t.Text, marker) {
			p.first = append(p.first, middle[1:])
		} else if how.Unmarks {
			p.first = append(p.first, middle)
		}
	}
	d := decode.Decoder{FirstAgain: how.UnmarksAgain, Lossy: how.ByteFallback, Bytewise: true}
	p.store(&d)
	if how.Denormalizer == "" {
		u.Note("decoder", "every token's text is precomputed")
		return d, nil
	}
	rules, err := normalizer.LongestMatch([]byte(how.Denormalizer))
	if err != nil {
		return decode.Decoder{}, fmt.Errorf("denormalizer_spec.precompiled_charsmap: %w", err)
	}
	d.Steps = decode.DecodeChain{&decode.Denormalize{Rules: *rules}}
	u.Note("decoder", "the denormalizer is left to run time")
	return d, nil
}
