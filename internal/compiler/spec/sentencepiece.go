package spec

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// isSentencePiece looks for the first piece of a ModelProto: its text, and the tag of its score.
func isSentencePiece(data []byte) bool {
	if len(data) < 4 || data[0] != '\n' || data[2] != '\n' {
		return false
	}
	end := 4 + int(data[3])
	return end < len(data) && end < 2+int(data[1]) && data[end] == 0x15
}

// eachField visits the fields of a protocol buffer, each with its number or its bytes.
func eachField(message []byte, visit func(field protowire.Number, number uint64, data []byte) error) error {
	for len(message) > 0 {
		field, typ, size := protowire.ConsumeField(message)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tag := protowire.ConsumeTag(message)
		var number uint64
		var data []byte
		switch value := message[tag:size]; typ {
		case protowire.VarintType:
			number, _ = protowire.ConsumeVarint(value)
		case protowire.Fixed32Type:
			bits, _ := protowire.ConsumeFixed32(value)
			number = uint64(bits)
		case protowire.BytesType:
			data, _ = protowire.ConsumeBytes(value)
		default:
		}
		if err := visit(field, number, data); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

// spacing is what SentencePiece does to a text before the model.
type spacing struct {
	charsmap                      []byte
	keep                          []string
	dummy, suffix, squeeze, marks bool
}

// modelProto is what matters of a .model file.
type modelProto struct {
	pieces
	spacing
	algorithm    uint64
	byteFallback bool
	roles        map[string]string
	specs        int
}

const unigramAlgorithm, bpeAlgorithm = 1, 2

func (m *modelProto) field(field protowire.Number, _ uint64, data []byte) error {
	switch field {
	case 1:
		return m.readPiece(data)
	case 2:
		m.specs |= 1
		return eachField(data, m.trainerField)
	case 3:
		m.specs |= 2
		return eachField(data, m.normalizerField)
	}
	return nil
}

func (m *modelProto) readPiece(message []byte) error {
	if len(m.tokens) > MaxID {
		return fmt.Errorf("it has more than the limit of %d tokens", MaxID+1)
	}
	text, score, kind := "", float32(0), normalPiece
	err := eachField(message, func(field protowire.Number, number uint64, data []byte) error {
		switch field {
		case 1:
			text = string(data)
		case 2:
			score = math.Float32frombits(uint32(number))
		case 3:
			kind = pieceKind(number)
		}
		return nil
	})
	m.add(text, score, kind)
	return err
}

func (m *modelProto) trainerField(field protowire.Number, number uint64, data []byte) error {
	switch field {
	case 3:
		m.algorithm = number
	case 24:
		m.suffix = number != 0
	case 35:
		m.byteFallback = number != 0
	case 46, 47, 48:
		m.roles[RoleNames()[field-46]] = string(data)
	}
	return nil
}

func (m *modelProto) normalizerField(field protowire.Number, number uint64, data []byte) error {
	switch field {
	case 2:
		m.charsmap = data
	case 3:
		m.dummy = number != 0
	case 4:
		m.squeeze = number != 0
	case 5:
		m.marks = number != 0
	}
	return nil
}

// parseSentencePiece reads a .model file as the tokenizer that gives the ids of that library.
func parseSentencePiece(data []byte) (*Tokenizer, error) {
	m := modelProto{
		spacing: spacing{dummy: true, squeeze: true, marks: true}, algorithm: unigramAlgorithm,
		roles: map[string]string{"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"},
	}
	err := eachField(data, m.field)
	switch {
	case len(data) > MaxFileSize:
		return nil, ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF) || err == nil && m.specs != 3:
		return nil, fmt.Errorf("the SentencePiece model is cut off after %d bytes; download it again", len(data))
	case err != nil:
		return nil, fmt.Errorf("the SentencePiece model cannot be read: %w", err)
	case m.algorithm != unigramAlgorithm && m.algorithm != bpeAlgorithm:
		return nil, errors.New("only SentencePiece models of the types unigram and bpe are supported, not word or char")
	case !slices.Contains(m.kinds, unknownPiece):
		return nil, errors.New("the SentencePiece model has no unknown token")
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.tokenizer()
}

func (m *modelProto) tokenizer() (t *Tokenizer, err error) {
	t = &Tokenizer{
		Model:    Model{Type: "Unigram", Vocab: m.tokens, FuseUnk: true, ByteFallback: m.byteFallback, Narrow: true},
		Decoders: markerDecoder(m.dummy && !m.suffix), HasDecoder: true, Settings: Settings{Tokens: m.roles},
	}
	isBPE := m.algorithm == bpeAlgorithm
	if isBPE {
		t.Model.Type, t.Model.Narrow = "BPE", false
	}
	for id, kind := range m.kinds {
		token := &m.tokens[id]
		token.Hidden = kind != normalPiece && (kind != userPiece || isBPE)
		switch {
		case kind == unknownPiece:
			t.Model.setUnknown(*token)
			m.roles["unk_token"] = token.Text
			fallthrough
		case kind == controlPiece:
			t.Added = append(t.Added, m.added(id))
		case kind == unusedPiece && isBPE:
			return nil, fmt.Errorf("token %d: a BPE model with unused tokens is not supported; reset its vocabulary", id)
		case kind == userPiece:
			m.keep, token.Score = append(m.keep, token.Text), float64(float32(0.1*float64(len(token.Text)-1)))
			if isBPE && (!m.marks || !strings.Contains(token.Text, " ")) {
				a := m.added(id)
				a.Normalized, a.Verbatim = true, true
				t.Added = append(t.Added, a)
			}
		}
	}
	if t.Normalizers = m.normalizers(`[ ▁]+\z`); isBPE {
		t.Model.Merges, err = scoredMerges(m.tokens)
	}
	return t, err
}

// normalizers takes the pattern of what is dropped at the end, when spaces are squeezed.
func (s spacing) normalizers(trailing string) (steps []Normalizer) {
	if s.dummy && !s.suffix {
		steps = append(steps, prepend(" "))
	}
	if len(s.charsmap) > 0 {
		steps = append(steps, Normalizer{Path: "normalizer_spec", Type: "SentencePiece", Charsmap: s.charsmap, Keep: s.keep})
	}
	if s.squeeze {
		if steps = append(steps, replaceMatches(" {2,}", " "), replaceMatches(trailing, "")); !s.dummy || s.suffix {
			steps = append(steps, replaceMatches(`\A `, ""))
		}
	}
	if s.dummy && s.suffix {
		steps = append(steps, replaceMatches(`\z`, " "))
	}
	if s.marks {
		steps = append(steps, replaceText(" ", marker))
	}
	return steps
}
