package format1

import "github.com/tokgen/tokgen/internal/engine/decode"

// Decoding.
type (
	Decoder struct {
		Tokens               Strings
		First, Last          *EndTexts
		Gaps, Special, Bytes IDSet
		PlainFrom, PlainTo   uint32
		Apart, Lossy         bool
		Steps                DecodeChain
	}
	IDSet    struct{ Bits Table }
	EndTexts struct {
		IDs   Table
		Texts Strings
	}
	DecodeChain []decodeStep
	decodeStep  interface{ step() decode.DecodeStep }

	SubstituteMatches struct {
		Matcher    Matcher
		New        string
		Seams      Table
		Atoms      int
		Classifier *Classifier
	}
	StripEnds struct {
		Char        string
		Start, Stop int
	}
	Substitute    struct{ Old, New, NewInFirst string }
	SpaceWords    struct{ Prefix string }
	WordEnds      struct{ Suffix string }
	AlphabetBytes struct{}
	DropEmpty     struct{}
	DropRepeats   struct{}
	FallbackBytes struct{}
	FuseTokens    struct{}
	MendText      struct{}
)

func (d *Decoder) convert() decode.Decoder {
	return decode.Decoder{
		Tokens: d.Tokens.convert(), First: d.First.convert(), Last: d.Last.convert(),
		Gaps: d.Gaps.Bits.table(), Special: d.Special.Bits.table(), Bytes: d.Bytes.Bits.table(),
		PlainFrom: d.PlainFrom, PlainTo: d.PlainTo, Apart: d.Apart, Lossy: d.Lossy, Steps: each(d.Steps, decodeStep.step),
	}
}

func (e *EndTexts) convert() *decode.EndTexts {
	if e == nil {
		return nil
	}
	return &decode.EndTexts{IDs: e.IDs.table(), Texts: e.Texts.convert()}
}

func (d *SubstituteMatches) step() decode.DecodeStep {
	return &decode.SubstituteMatches{Matcher: d.Matcher.matcher(), New: d.New, Seams: d.Seams.table(), Atoms: d.Atoms, Classifier: d.Classifier.convert()}
}

func (d *StripEnds) step() decode.DecodeStep     { return (*decode.StripEnds)(d) }
func (d *Substitute) step() decode.DecodeStep    { return (*decode.Substitute)(d) }
func (d *SpaceWords) step() decode.DecodeStep    { return (*decode.SpaceWords)(d) }
func (d *WordEnds) step() decode.DecodeStep      { return (*decode.WordEnds)(d) }
func (d *AlphabetBytes) step() decode.DecodeStep { return (*decode.AlphabetBytes)(d) }
func (d *DropEmpty) step() decode.DecodeStep     { return (*decode.DropEmpty)(d) }
func (d *DropRepeats) step() decode.DecodeStep   { return (*decode.DropRepeats)(d) }
func (d *FallbackBytes) step() decode.DecodeStep { return (*decode.FallbackBytes)(d) }
func (d *FuseTokens) step() decode.DecodeStep    { return (*decode.FuseTokens)(d) }
func (d *MendText) step() decode.DecodeStep      { return (*decode.MendText)(d) }
