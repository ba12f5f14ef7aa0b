package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads a source of one file, in the format that its content shows. An error about a
// part of a JSON file starts with that part's path.
func Parse(data []byte) (*Tokenizer, error) { return Source{Data: data}.read() }

// toText returns data as UTF-8 without a byte order mark. It also refuses what is no
// source in any format.
func toText(data []byte) ([]byte, error) {
	if len(data) > MaxFileSize {
		return nil, ErrTooLarge
	}
	if bytes.HasPrefix(data, []byte("{")) { // spares a large file the copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decode text: %w", err)
	}
	return text, wrongFile(text)
}

// validate checks that data is one JSON value within the depth limit, so that later
// passes over it cannot fail.
func validate(data []byte) error {
	d := newDecoder(data)
	for {
		if _, err := d.ReadToken(); err != nil {
			return syntaxError(data, err)
		}
		if d.StackDepth() > maxDepth {
			return fmt.Errorf("%s: nested deeper than the limit of %d levels", position(data, d.InputOffset()-1), maxDepth)
		}
		if d.StackDepth() == 0 {
			break
		}
	}
	if rest := bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fmt.Errorf("%s: not valid JSON: more text follows the end of the value", position(data, int64(len(data)-len(rest))))
	}
	return nil
}

func syntaxError(data []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	where := position(data, syntax.ByteOffset)
	if path := pathOf(syntax.JSONPointer); path != "" {
		where = path + ": " + where
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the file is cut off after %d bytes; download it again", where, len(data))
	}
	return fmt.Errorf("%s: not valid JSON: %w", where, syntax.Err)
}

// pathOf spells a JSON pointer as the other messages spell paths.
func pathOf(pointer jsontext.Pointer) string {
	path, parent := "", ""
	for name := range pointer.Tokens() {
		switch word := name != "" && len(name) < 40; {
		case word && consistsOf(name, "0123456789"):
			path += "[" + name + "]"
		case !word || parent == "vocab" || !consistsOf(name, "abcdefghijklmnopqrstuvwxyz_"):
			path += "[" + quote(name) + "]"
		case path == "":
			path = name
		default:
			path += "." + name
		}
		parent = name
	}
	return path
}

func consistsOf(s, chars string) bool { return len(bytes.Trim([]byte(s), chars)) == 0 }

func position(data []byte, offset int64) string {
	before := data[:min(offset, int64(len(data)))]
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
}

func readTokenizer(root object) *Tokenizer {
	if version := root.get("version"); version.raw != nil && version.text() != "1.0" {
		version.want(`"1.0"`)
	}
	t := &Tokenizer{
		Normalizers:    normalizers.read(root.get("normalizer")),
		PreTokenizers:  preTokenizers.read(root.get("pre_tokenizer")),
		PostProcessors: postProcessors.read(root.get("post_processor")),
		Decoders:       decoders.read(root.get("decoder")),
		HasDecoder:     root.has("decoder"),
		Truncation:     optional(root.get("truncation"), readTruncation, nil),
		Padding:        optional(root.get("padding"), readPadding, nil),
	}
	var vocab vocabulary
	t.Model, vocab = readModel(root.get("model").object())
	if root.has("added_tokens") {
		t.Added = readAdded(root.get("added_tokens"), vocab, len(t.Model.Vocab))
	}
	return t
}

func readAdded(list node, vocab vocabulary, size int) []AddedToken {
	var tokens []AddedToken
	for n := range list.items() {
		o := n.object()
		o.get("id").upTo(math.MaxUint32)
		tokens = append(tokens, AddedToken{
			Path:       n.path,
			Content:    o.get("content").text(),
			Special:    o.get("special").flag(),
			Normalized: o.get("normalized").flag(),
			SingleWord: o.get("single_word").flag(),
			LStrip:     o.get("lstrip").flag(),
			RStrip:     o.get("rstrip").flag(),
		})
	}
	tokens, err := numberAdded(tokens, vocab, size)
	list.err = cmp.Or(list.err, err)
	return tokens
}

// numberAdded numbers the added tokens as the reference does. It ignores the file's ids:
// a text outside the vocabulary takes the next number from the vocabulary's size on, even
// if gaps have left that id in use, and then the later token displaces the earlier.
func numberAdded(tokens []AddedToken, vocab vocabulary, size int) ([]AddedToken, error) {
	byID := map[uint32]AddedToken{}
	newIDs := vocabulary{}
	special := map[string]bool{} // a repeat replaces every flag but this one
	for _, t := range tokens {
		if t.Content == "" {
			continue
		}
		if len(t.Content) > maxTokenBytes {
			return nil, fmt.Errorf("%s: %s", t.Path, tooLong(t.Content))
		}
		id, ok := vocab[t.Content]
		if !ok {
			if id, ok = newIDs[t.Content]; !ok {
				id = uint32(size + len(newIDs))
				newIDs[t.Content] = id
			}
		}
		if id > MaxID {
			return nil, fmt.Errorf("%s: %s would take id %d, past the limit of %d", t.Path, quote(t.Content), id, MaxID)
		}
		t.ID, t.Special = id, t.Special || special[t.Content]
		byID[id], special[t.Content] = t, t.Special
	}
	return sortedByID(byID), nil
}

func sortedByID(byID map[uint32]AddedToken) []AddedToken {
	return slices.SortedFunc(maps.Values(byID), func(a, b AddedToken) int { return cmp.Compare(a.ID, b.ID) })
}

func isLeft(direction node) bool { return direction.oneOf("Left", "Right") == "Left" }

func readTruncation(n node) *Truncation {
	o := n.object()
	return &Truncation{
		MaxLength: o.get("max_length").count(),
		Stride:    o.get("stride").count(),
		Strategy:  o.get("strategy").oneOf("LongestFirst", "OnlyFirst", "OnlySecond"),
		Left:      optional(o.get("direction"), isLeft, false),
	}
}

func readPadding(n node) *Padding {
	o := n.object()
	length := func(n node) int { return int(n.upTo(maxPadding)) }
	p := &Padding{
		MultipleOf: optional(o.get("pad_to_multiple_of"), length, 0),
		Left:       isLeft(o.get("direction")),
		ID:         o.get("pad_id").id(),
		TypeID:     o.get("pad_type_id").upTo(math.MaxUint32),
	}
	if strategy := o.get("strategy"); strategy.raw.Kind() == '{' {
		_, value := strategy.variant("Fixed")
		p.Fixed, p.Length = true, length(value)
	} else if strategy.raw.Kind() != '"' || strategy.text() != "BatchLongest" {
		strategy.want(`"BatchLongest" or {"Fixed": N}`)
	}
	return p
}
