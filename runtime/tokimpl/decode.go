package tokimpl

import "github.com/tokgen/tokgen/internal/engine/decode"

// Decoding.
type (
	Decoder     = decode.Decoder
	IDSet       = decode.IDSet
	EndTexts    = decode.EndTexts
	DecodeChain = decode.DecodeChain
	DecodeStep  = decode.DecodeStep

	AlphabetBytes     = decode.AlphabetBytes
	DropEmpty         = decode.DropEmpty
	DropRepeats       = decode.DropRepeats
	FallbackBytes     = decode.FallbackBytes
	FuseTokens        = decode.FuseTokens
	MendText          = decode.MendText
	SpaceWords        = decode.SpaceWords
	StripEnds         = decode.StripEnds
	Substitute        = decode.Substitute
	SubstituteMatches = decode.SubstituteMatches
	WordEnds          = decode.WordEnds
)
