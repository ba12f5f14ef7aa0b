package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

func readDecoder(s settings) decode.Decoder {
	return decode.Decoder{
		Tokens: s.strings("Tokens"), First: optional(s, "First", readEndTexts), Last: optional(s, "Last", readEndTexts),
		Gaps: s.Table("Gaps"), Special: s.Table("Special"), Bytes: s.Table("Bytes"),
		PlainFrom: s.Uint32("PlainFrom"), PlainTo: s.Uint32("PlainTo"), Apart: s.Bool("Apart"), Lossy: s.Bool("Lossy"),
		Steps: list(s.part("Steps"), step[decode.DecodeStep]),
	}
}

func readEndTexts(s settings) *decode.EndTexts {
	return &decode.EndTexts{IDs: s.Table("IDs"), Texts: s.strings("Texts")}
}

// UseDecoders is the Step for the decoders whose work could not be done ahead of time.
func UseDecoders(kind string, s settings) any {
	switch kind {
	case "AlphabetBytes":
		return &decode.AlphabetBytes{}
	case "DropEmpty":
		return &decode.DropEmpty{}
	case "DropRepeats":
		return &decode.DropRepeats{}
	case "FallbackBytes":
		return &decode.FallbackBytes{}
	case "FuseTokens":
		return &decode.FuseTokens{}
	case "MendText":
		return &decode.MendText{}
	case "SpaceWords":
		return &decode.SpaceWords{Prefix: s.Text("Prefix")}
	case "StripEnds":
		return &decode.StripEnds{Char: s.Text("Char"), Start: s.Int("Start"), Stop: s.Int("Stop")}
	case "Substitute":
		return &decode.Substitute{Old: s.Text("Old"), New: s.Text("New"), NewInFirst: s.Text("NewInFirst")}
	case "SubstituteMatches":
		return &decode.SubstituteMatches{
			Matcher: step[stage.Matcher](s.part("Matcher")), New: s.Text("New"),
			Seams: s.Table("Seams"), Atoms: s.Int("Atoms"), Classifier: optional(s, "Classifier", readClassifier),
		}
	case "WordEnds":
		return &decode.WordEnds{Suffix: s.Text("Suffix")}
	}
	return nil
}
