package sentencepiece

import (
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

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
		value := message[tag:size]
		switch typ {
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

// modelProto is what matters of a .model file.
type modelProto struct {
	piece.List
	piece.Spacing
	denormalizer piece.Spacing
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
		return readNormalizer(data, &m.Spacing)
	case 5:
		return readNormalizer(data, &m.denormalizer)
	}
	return nil
}

func (m *modelProto) readPiece(message []byte) error {
	if len(m.Tokens) > spec.MaxID {
		return fmt.Errorf("it has more than the limit of %d tokens", spec.MaxID+1)
	}
	var text string
	var score float32
	kind := piece.Normal
	err := eachField(message, func(field protowire.Number, number uint64, data []byte) error {
		switch field {
		case 1:
			text = string(data)
		case 2:
			score = math.Float32frombits(uint32(number))
		case 3:
			kind = piece.Kind(number)
		}
		return nil
	})
	m.Add(text, score, kind)
	return err
}

func (m *modelProto) trainerField(field protowire.Number, number uint64, data []byte) error {
	switch field {
	case 3:
		m.algorithm = number
	case 24:
		m.Suffix = number != 0
	case 35:
		m.byteFallback = number != 0
	case 46, 47, 48:
		m.roles[spec.RoleNames()[field-46]] = string(data)
	}
	return nil
}

func readNormalizer(message []byte, s *piece.Spacing) error {
	return eachField(message, func(field protowire.Number, number uint64, data []byte) error {
		switch field {
		case 2:
			s.Charsmap = data
		case 3:
			s.Dummy = number != 0
		case 4:
			s.Squeeze = number != 0
		case 5:
			s.Marks = number != 0
		}
		return nil
	})
}
