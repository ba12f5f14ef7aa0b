// Package sentencepiece reads a SentencePiece .model file, so that it gives that library's ids.
package sentencepiece

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Is looks for the first piece of a ModelProto: its text, and the tag of its score.
func Is(data []byte) bool {
	if len(data) < 4 || data[0] != '\n' || data[2] != '\n' {
		return false
	}
	end := 4 + int(data[3])
	return end < len(data) && end < 2+int(data[1]) && data[end] == 0x15
}

// Parse reads a .model file as the tokenizer that gives the ids of that library.
func Parse(data []byte) (*spec.Tokenizer, error) {
	m, err := read(data)
	if err != nil {
		return nil, err
	}
	return m.tokenizer()
}

// ReadPieces reads a .model file for a converter.
func ReadPieces(data []byte) (*piece.Model, error) {
	m, err := read(data)
	if err != nil {
		return nil, err
	}
	return &piece.Model{List: m.List, Spacing: m.Spacing, IsBPE: m.algorithm == bpeAlgorithm, ByteFallback: m.byteFallback, Roles: m.roles}, nil
}

func read(data []byte) (*modelProto, error) {
	unset := piece.Spacing{Dummy: true, Squeeze: true, Marks: true}
	m := modelProto{
		Spacing: unset, denormalizer: unset, algorithm: unigramAlgorithm,
		roles: map[string]string{"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"},
	}
	err := eachField(data, m.field)
	switch {
	case len(data) > spec.MaxFileSize:
		return nil, spec.ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF) || err == nil && m.specs != 3:
		return nil, fmt.Errorf("the SentencePiece model is cut off after %d bytes; download it again", len(data))
	case err != nil:
		return nil, fmt.Errorf("the SentencePiece model cannot be read: %w", err)
	case m.algorithm != unigramAlgorithm && m.algorithm != bpeAlgorithm:
		return nil, errors.New("only SentencePiece models of the types unigram and bpe are supported, not word or char")
	case !slices.Contains(m.Kinds, piece.Unknown):
		return nil, errors.New("the SentencePiece model has no unknown token")
	case len(m.denormalizer.Charsmap) > 0 && (m.denormalizer.Dummy || m.denormalizer.Squeeze || m.denormalizer.Marks):
		return nil, errors.New("denormalizer_spec: add_dummy_prefix, remove_extra_whitespaces and escape_whitespaces are not supported; " +
			"set them to false, as SentencePiece's trainer does")
	}
	return &m, m.Check()
}

func (m *modelProto) tokenizer() (t *spec.Tokenizer, err error) {
	t = &spec.Tokenizer{
		Model:    spec.Model{Type: "Unigram", Vocab: m.Tokens, FuseUnk: true, ByteFallback: m.byteFallback, Narrow: true},
		Decoders: m.decoders(), HasDecoder: true, Settings: spec.Settings{Tokens: m.roles},
	}
	isBPE := m.algorithm == bpeAlgorithm
	if isBPE {
		t.Model.Type, t.Model.Narrow = "BPE", false
	}
	for id, kind := range m.Kinds {
		token := &m.Tokens[id]
		token.Hidden = kind != piece.Normal && (kind != piece.User || isBPE)
		switch {
		case kind == piece.Unknown:
			t.Model.SetUnknown(*token)
			m.roles["unk_token"] = token.Text
			fallthrough
		case kind == piece.Control:
			t.Added = append(t.Added, m.Added(id))
		case kind == piece.Unused && isBPE:
			return nil, fmt.Errorf("token %d: a BPE model with unused tokens is not supported; reset its vocabulary", id)
		case kind == piece.User:
			m.Keep = append(m.Keep, token.Text)
			token.Score = float64(float32(0.1 * float64(len(token.Text)-1)))
			if isBPE && (!m.Marks || !strings.Contains(token.Text, " ")) {
				a := m.Added(id)
				a.Normalized, a.Verbatim = true, true
				t.Added = append(t.Added, a)
			}
		}
	}
	if t.Normalizers, err = m.LibraryNormalizers(); err != nil {
		return nil, err
	}
	if isBPE {
		t.Model.Merges, err = derive.FromScores(m.Tokens)
	}
	return t, err
}

// decoders takes no account of Suffix, as the library takes none.
func (m *modelProto) decoders() []spec.Decoder {
	return []spec.Decoder{{Path: "decoder", Type: "SentencePiece", Pieces: spec.Pieces{
		Unmarks: m.Dummy || m.Squeeze, UnmarksAgain: m.Squeeze, ByteFallback: m.byteFallback, Denormalizer: string(m.denormalizer.Charsmap),
	}}}
}
