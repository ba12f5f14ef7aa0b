package check

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/tok"
)

func (f tally) untrusted(t *tok.Tokenizer, c answers.Case) {
	view := t.With(tok.Options{Untrusted: true, ParseSpecial: true})
	ids := view.Encode(c.Text)
	if c.UntrustedIDs != nil {
		f.add("Untrusted", c, difference(ids, c.UntrustedIDs))
	}
	unknown := t.Impl.Engine().Algorithm.Letters().Unknown
	if slices.ContainsFunc(ids, func(id tok.ID) bool { return t.IsControl(id) && id != unknown }) {
		f.add("Untrusted", c, "it yields a control id")
	}
	spanned, _ := view.EncodeSpans(c.Text)
	f.add("Untrusted EncodeSpans", c, difference(spanned, ids))
	half := len(c.Text) / 2
	f.add("untrusted parts", c, difference(t.AppendEncodeParts(nil, tok.Part{Text: c.Text[:half]}, tok.Part{Text: c.Text[half:]}), ids))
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
