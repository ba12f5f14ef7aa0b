package plan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/model"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/vocab"
)

// A fold moves a rewriting of all text into the vocabulary. ByteLevel maps every byte to a
// character; folded, tokens are stored as raw bytes. SentencePiece turns every space into a
// marker; folded, tokens are stored with spaces, and only a marker in the text is rewritten.
type fold struct {
	spelling       vocab.Spelling
	normalizers    []spec.Normalizer
	preTokenizers  []spec.PreTokenizer
	inPreTokenizer bool // the last pre-tokenizer is the step that folds
}

func chooseFold(u *unit.Unit, t *spec.Tokenizer) fold {
	f := fold{normalizers: t.Normalizers, preTokenizers: t.PreTokenizers}
	last := len(t.PreTokenizers) - 1
	switch {
	case endsInByteLevel(t) && model.CanFoldBytes(&t.Model):
		f.spelling.Bytes = true
		f.inPreTokenizer = true
		u.Note("shortcut", "tokens are stored as raw bytes, so text is not mapped to the byte alphabet")
		return f
	case last >= 0 && t.PreTokenizers[last].Type == "Metaspace" && model.CanFoldMarker(&t.Model, t.PreTokenizers[last].Char):
		f.spelling.Marker = string(t.PreTokenizers[last].Char)
		f.inPreTokenizer = true
	case !f.foldNormalizers(t):
		return f
	}
	u.Note("shortcut", "tokens are stored with spaces for the marker, so text is not rewritten")
	return f
}

func endsInByteLevel(t *spec.Tokenizer) bool {
	return len(t.PreTokenizers) > 0 && t.PreTokenizers[len(t.PreTokenizers)-1].Type == "ByteLevel"
}

// foldNormalizers folds a last normalizer that replaces spaces, if nothing after it can
// tell a space from the marker.
func (f *fold) foldNormalizers(t *spec.Tokenizer) bool {
	last := len(t.Normalizers) - 1
	if last < 0 {
		return false
	}
	replace := t.Normalizers[last]
	marker, size := utf8.DecodeRuneInString(replace.Content)
	if replace.Type != "Replace" || replace.Pattern != (spec.Pattern{Text: " "}) ||
		size == 0 || size != len(replace.Content) || !model.CanFoldMarker(&t.Model, marker) {
		return false
	}
	trims := slices.ContainsFunc(t.PostProcessors, func(p spec.PostProcessor) bool { return p.TrimOffsets })
	if slices.ContainsFunc(t.Added, func(a spec.AddedToken) bool {
		return a.Normalized && (a.LStrip || a.RStrip || a.SingleWord || trims)
	}) {
		return false
	}
	if slices.ContainsFunc(t.PreTokenizers, func(p spec.PreTokenizer) bool { return !splitsOnlyAtSpace(p) }) {
		return false
	}
	f.spelling.Marker = replace.Content
	f.preTokenizers = nil
	f.normalizers = slices.Clone(t.Normalizers)
	f.normalizers[last].Pattern.Text = replace.Content
	f.normalizers[last].Content = " "
	if last > 0 && f.normalizers[last-1].Type == "Prepend" {
		prepend := &f.normalizers[last-1]
		prepend.Content = strings.ReplaceAll(prepend.Content, replace.Content, " ")
	}
	return true
}

// splitsOnlyAtSpace reports whether p leaves a text with no space whole.
func splitsOnlyAtSpace(p spec.PreTokenizer) bool {
	return p.Type == "Split" && !p.Pattern.Regex && strings.Contains(p.Pattern.Text, " ") && !p.Invert
}
