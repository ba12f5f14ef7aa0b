package check

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/tok"
)

// PlainIDs returns what every call must give for a case with zero options. Where the recorded ids
// hold a control id, that is whatever Encode gives, less any control id.
func PlainIDs(t *tok.Tokenizer, c answers.Case) []tok.ID {
	barred := barredBy(t)
	if slices.ContainsFunc(c.IDs, barred) {
		return slices.DeleteFunc(t.Encode(c.Text), barred)
	}
	return c.IDs
}

// barredBy returns the test for the ids that text must not yield.
func barredBy(t *tok.Tokenizer) func(tok.ID) bool {
	unknown := t.Impl.Engine().Algorithm.Letters().Unknown
	return func(id tok.ID) bool { return t.IsControl(id) && id != unknown }
}

// jobs checks the other ways to the ids of zero options.
func (f tally) jobs(t *tok.Tokenizer, c answers.Case) {
	ids, _ := t.EncodeSpans(c.Text)
	f.add("plain EncodeSpans", c, difference(ids, c.IDs))

	ids, _ = t.AppendEncodeEach(nil, nil, []string{c.Text})
	f.add("AppendEncodeEach", c, difference(ids, c.IDs))

	ids = nil
	for batch, err := range t.EncodeReader(strings.NewReader(c.Text)) {
		if err != nil {
			f.add("EncodeReader", c, err.Error())
		}
		ids = append(ids, batch...)
	}
	f.add("EncodeReader", c, difference(ids, c.IDs))

	cache := t.NewPrefixCache(4096 + 8*len(c.Text))
	ids, _ = cache.AppendEncode(nil, c.Text)
	again, _ := cache.AppendEncode(nil, c.Text)
	f.add("PrefixCache", c, difference(ids, c.IDs)+difference(again, c.IDs))

	if n, fits := t.CountUpTo(c.Text, len(c.IDs)); !fits || n != len(c.IDs) {
		f.add("CountUpTo", c, "the text does not fit its own count")
	}

	var rows tok.Tensors
	if err := t.EncodeTensors(&rows, []string{c.Text}, nil, tok.Layout{}); err != nil {
		f.add("EncodeTensors", c, err.Error())
	}
	ids = nil
	for i, id := range rows.IDs {
		if rows.SpecialMask[i] == 0 { // a row always has the template
			ids = append(ids, tok.ID(id))
		}
	}
	f.add("EncodeTensors", c, difference(ids, c.IDs))
}

func (f tally) trust(t *tok.Tokenizer, c answers.Case) {
	view := t.With(tok.Options{Untrusted: true}).With(tok.Options{ParseSpecial: true})
	f.add("Untrusted", c, difference(view.Encode(c.Text), c.IDs))
	half := len(c.Text) / 2
	f.add("untrusted parts", c, difference(t.AppendEncodeParts(nil, tok.Part{Text: c.Text[:half]}, tok.Part{Text: c.Text[half:]}), c.IDs))
	if c.FullIDs != nil {
		parts := []tok.Part{{Text: c.Text[:half], Trusted: true}, {}, {Text: c.Text[half:], Trusted: true}}
		f.add("trusted parts", c, difference(t.With(tok.Options{AddSpecial: true}).AppendEncodeParts(nil, parts...), c.FullIDs))
	}
}

func (f tally) words(t *tok.Tokenizer, c answers.Case) {
	if c.SplitIDs == nil {
		return
	}
	words := strings.Split(c.Text, " ")
	ids, index := t.EncodeWords(words)
	f.add("EncodeWords", c, difference(ids, c.SplitIDs)+difference(index, c.SplitWords))
	var rows tok.Tensors
	if err := t.EncodeWordTensors(&rows, [][]string{words}, nil, tok.Layout{}); err != nil {
		f.add("EncodeWordTensors", c, err.Error())
	}
	f.add("EncodeWordTensors", c, difference(rows.Words, c.SplitWords))
	if err := t.EncodeTensors(&rows, []string{c.Text}, nil, tok.Layout{Words: true}); err != nil {
		f.add("Tensors.Words", c, err.Error())
	}
	f.add("Tensors.Words", c, difference(rows.Words, c.FullWords))
}
