// Package tiktoken reads tiktoken's rank files and patterns, and knows its named encodings.
package tiktoken

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format"
)

// IsRankFile reports whether data starts like one.
func IsRankFile(data []byte) bool { return textfile.IsRankFile(data) }

// Parse reads a tiktoken rank file as the byte-level BPE that gives tiktoken's ids.
func Parse(data []byte, e Encoding) (*spec.Tokenizer, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	tokens, err := readRanks(data)
	if err != nil {
		return nil, err
	}
	if err := e.checkSize(len(tokens)); err != nil {
		return nil, err
	}
	t, err := FromRanks(tokens, e, "-pattern")
	if err != nil {
		return nil, err
	}
	return t, e.checkCover(t.PreTokenizers[0].Pattern.Text)
}

// ErrNotRanks refuses an encoding that was given with a file of another format.
var ErrNotRanks = errors.New("this is not a tiktoken rank file; leave out -encoding, -pattern and -special")

// FromRanks takes tokens as raw bytes, in order of rank. path says where the pattern is from.
func FromRanks(tokens []spec.Token, e Encoding, path string) (*spec.Tokenizer, error) {
	added, err := readSpecial(e.Special, tokens)
	if err != nil {
		return nil, err
	}
	merges, allMerge := derive.FromRanks(tokens)
	pattern := e.Pattern
	if pattern == cl100kPattern && allMerge && !slices.ContainsFunc(tokens, joinsIndent) {
		pattern = cl100kClassic
	}
	if pattern, err = translate(pattern); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range tokens {
		tokens[i].Text = format.ToAlphabet(tokens[i].Text)
	}
	return &spec.Tokenizer{
		Added:         added,
		PreTokenizers: []spec.PreTokenizer{step.KeepMatches(path, pattern), {Path: path, Type: "ByteLevel"}},
		Model:         spec.Model{Type: "BPE", Vocab: tokens, Merges: merges, IgnoreMerges: true},
		Decoders:      step.ByteLevelDecoder(),
		HasDecoder:    true,
	}, nil
}

// readRanks returns the tokens, as raw bytes, in order of rank.
func readRanks(data []byte) ([]spec.Token, error) {
	if bytes.TrimSpace(data)[0] == '{' {
		return nil, errors.New("this is JSON, not a tiktoken rank file; leave out -encoding, -pattern and -special")
	}
	if bytes.IndexByte(data, '\n') < 0 { // tiktoken takes a lone CR for a line end too
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	var tokens []spec.Token
	texts, ranks := map[string]int{}, map[uint32]int{} // to the line that holds each
	var number int
	var work int64
	for line := range bytes.Lines(data) {
		number++
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		t, err := readRank(line)
		work += int64(len(t.Text)) * int64(len(t.Text))
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", number, err)
		case texts[t.Text] != 0:
			return nil, fmt.Errorf("line %d: the token %s is also on line %d", number, spec.Quote(t.Text), texts[t.Text])
		case ranks[t.ID] != 0:
			return nil, fmt.Errorf("line %d: rank %d is also on line %d", number, t.ID, ranks[t.ID])
		case work > derive.MaxWork:
			return nil, fmt.Errorf("line %d: %w", number, derive.ErrWork)
		}
		texts[t.Text], ranks[t.ID] = number, number
		tokens = append(tokens, t)
	}
	slices.SortFunc(tokens, spec.ByID)
	return tokens, CheckBytes(texts)
}

// CheckBytes refuses tokens, as raw bytes, that leave a byte out.
func CheckBytes[T any](tokens map[string]T) error {
	for b := range 256 {
		if _, ok := tokens[string([]byte{byte(b)})]; !ok {
			return fmt.Errorf("the byte 0x%02X has no rank, so some texts could not be encoded; is the file cut off?", b)
		}
	}
	return nil
}

func readRank(line []byte) (spec.Token, error) {
	space := bytes.IndexAny(line, " \t")
	encoded, number := string(line[:max(space, 0)]), string(bytes.TrimSpace(line[space+1:]))
	if encoded == "=" { // Whisper's spelling of an empty token
		encoded = ""
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	if space < 0 || err != nil {
		return spec.Token{}, fmt.Errorf("want a base64 token and its rank, found %s", spec.Quote(string(line)))
	}
	rank, err := strconv.ParseUint(number, 10, 32)
	if err != nil || rank > spec.MaxID {
		return spec.Token{}, fmt.Errorf("want a rank from 0 to %d, found %s", spec.MaxID, spec.Quote(number))
	}
	return spec.Token{Text: string(text), ID: uint32(rank)}, nil
}

func readSpecial(special map[string]uint32, tokens []spec.Token) ([]spec.AddedToken, error) {
	tokenOf := map[uint32]spec.AddedToken{}
	for _, text := range slices.Sorted(maps.Keys(special)) {
		id := special[text]
		i, ranked := slices.BinarySearchFunc(tokens, id, func(t spec.Token, id uint32) int { return cmp.Compare(t.ID, id) })
		decoded, _ := format.FromAlphabet(text)
		other, taken := tokenOf[id]
		switch {
		case text == "" || len(text) > spec.MaxTokenBytes || !utf8.ValidString(text):
			return nil, fmt.Errorf("special token %s: want 1 to %d bytes of UTF-8", spec.Quote(text), spec.MaxTokenBytes)
		case id > spec.MaxID:
			return nil, fmt.Errorf("special token %s: id %d is past the limit of %d", spec.Quote(text), id, spec.MaxID)
		case ranked:
			return nil, fmt.Errorf("special token %s: id %d is the rank of %s; is this the right file for the encoding?", spec.Quote(text), id, spec.Quote(tokens[i].Text))
		case taken:
			return nil, fmt.Errorf("special token %s: id %d already belongs to %s", spec.Quote(text), id, spec.Quote(other.Content))
		case decoded != text:
			return nil, fmt.Errorf("special token %s: its letters also spell bytes in the byte-level alphabet, so it would not decode to itself", spec.Quote(text))
		}
		tokenOf[id] = spec.AddedToken{Path: "-special", ID: id, Content: text, Special: true}
	}
	return spec.SortedByID(tokenOf), nil
}
