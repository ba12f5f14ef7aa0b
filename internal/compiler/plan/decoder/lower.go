package decoder

import (
	"fmt"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/decode"
)

// Limits on a chain of decoders. Real files have at most four, and shorten their tokens.
const (
	maxDecoders = 64
	maxGrowth   = 1024 // how many times longer the replacements together may make a text
)

// sight is what an action's result for one token depends on.
type sight int

const (
	token sight = iota
	isFirst
	isLast
	others sight = 4
)

// An action is one run-time step, or a Replace that needs a Matcher to become one.
type action struct {
	step    decode.DecodeStep
	replace *spec.Decoder
	sees    sight
	growth  float64 // bound for this action and those before it
}

// lowering spells decoders as actions.
type lowering struct {
	actions []action
	fused   bool // there is one token at most
	growth  float64
}

func lower(t *spec.Tokenizer) ([]action, error) {
	l := lowering{growth: 1}
	if !t.HasDecoder {
		l.add(&decode.SpaceWords{}, isFirst)
	}
	for i, d := range t.Decoders {
		if i == maxDecoders {
			return nil, fmt.Errorf("%s: a chain may have at most %d decoders", d.Path, maxDecoders)
		}
		if err := l.decoder(d); err != nil {
			return nil, err
		}
		if l.growth > maxGrowth {
			return nil, fmt.Errorf("%s: the replacements up to here can make a text over %d times as long", d.Path, maxGrowth)
		}
	}
	return l.actions, nil
}

func (l *lowering) decoder(d spec.Decoder) error {
	switch d.Type {
	case "ByteLevel":
		l.add(&decode.AlphabetBytes{}, token)
		l.fuse()
		l.add(&decode.MendText{}, others)
	case "ByteFallback":
		l.add(&decode.FallbackBytes{}, others)
	case "Fuse":
		l.fuse()
	case "Strip":
		l.add(&decode.StripEnds{Char: d.Content, Start: d.Start, Stop: d.Stop}, token)
	case "Replace":
		l.replace(d)
	case "Metaspace":
		if d.PrependScheme == "never" {
			l.substitute(string(d.Char), " ")
		} else {
			l.add(&decode.Substitute{Old: string(d.Char), New: " "}, isFirst)
		}
	case "WordPiece":
		if !l.fused && d.Affix != "" {
			l.add(&decode.SpaceWords{Prefix: d.Affix}, isFirst)
		}
		if d.Cleanup {
			l.cleanUp()
		}
	case "BPEDecoder":
		if l.fused {
			l.substitute(d.Affix, "")
		} else {
			l.grow(d.Affix, " ")
			l.add(&decode.WordEnds{Suffix: d.Affix}, isLast)
		}
	case "CTC":
		l.ctc(d)
	default:
		return fmt.Errorf("%s: the decoder %q is not supported", d.Path, d.Type)
	}
	return nil
}

func (l *lowering) add(step decode.DecodeStep, sees sight) {
	l.actions = append(l.actions, action{step: step, sees: sees, growth: l.growth})
}

func (l *lowering) grow(old, with string) {
	if old == "" {
		l.growth *= float64(1 + len(with))
	} else {
		l.growth *= max(1, float64(len(with))/float64(len(old)))
	}
}

func (l *lowering) fuse() {
	if !l.fused {
		l.add(&decode.FuseTokens{}, others)
	}
	l.fused = true
}

func (l *lowering) substitute(old, with string) {
	l.grow(old, with)
	l.add(&decode.Substitute{Old: old, New: with, NewInFirst: with}, token)
}

func (l *lowering) replace(d spec.Decoder) {
	// Unlike Substitute's empty string, an empty pattern is not found in an empty token.
	if !d.Pattern.Regex && d.Pattern.Text != "" {
		l.substitute(d.Pattern.Text, d.Content)
		return
	}
	l.grow("", d.Content)
	l.actions = append(l.actions, action{replace: &d, growth: l.growth})
}

// cleanUp joins English punctuation and contractions to the word before them.
func (l *lowering) cleanUp() {
	for _, mark := range []string{".", "?", "!", ","} {
		l.substitute(" "+mark, mark)
	}
	l.substitute(" ' ", "'")
	l.substitute(" n't", "n't")
	l.substitute(" 'm", "'m")
	l.substitute(" do not", " don't")
	for _, ending := range []string{"'s", "'ve", "'re"} {
		l.substitute(" "+ending, ending)
	}
}

func (l *lowering) ctc(d spec.Decoder) {
	if !l.fused {
		l.add(&decode.DropRepeats{}, others)
	}
	l.substitute(d.PadToken, "")
	if d.Cleanup {
		l.cleanUp()
		l.substitute(d.WordDelimiter, " ")
	}
	l.add(&decode.DropEmpty{}, others)
	l.fused = false // a later Fuse makes one token even of none
}
