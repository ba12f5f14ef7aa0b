// Package vocabfiles reads a tokenizer that was saved as a vocab.txt, or as a vocab.json and a
// merges.txt.
package vocabfiles

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// The files of a tokenizer that was saved without a tokenizer.json.
const (
	WordListFile = "vocab.txt"
	VocabFile    = "vocab.json"
	MergesFile   = "merges.txt"
)

var unknownLine = regexp.MustCompile(`(?:\A|[\r\n])\[UNK\][ \t]*(?:[\r\n]|\z)`)

// IsWordList reports whether text has the line [UNK], as a vocab.txt does.
func IsWordList(text []byte) bool { return unknownLine.Match(text) }

// textLines takes a lone CR for a line end only in a text that has no others.
func textLines(text []byte, most int) ([]string, error) {
	end := "\n"
	if bytes.IndexByte(text, '\n') < 0 {
		end = "\r"
	}
	if bytes.Count(text, []byte(end)) > most {
		return nil, fmt.Errorf("more than the limit of %d lines", most)
	}
	lines := strings.Split(strings.TrimRight(string(text), "\r\n"), end)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r")
		switch {
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as that, or download it again", i+1)
		case len(line) > spec.MaxTokenBytes:
			return nil, fmt.Errorf("line %d: %s", i+1, spec.TooLong(line))
		}
	}
	return lines, nil
}

// ParseWordList reads a vocab.txt as transformers does.
func ParseWordList(text []byte, folder *transformers.Folder) (*spec.Tokenizer, error) {
	lines, err := textLines(text, spec.MaxID)
	if err != nil {
		return nil, err
	}
	tokens := make([]spec.Token, len(lines))
	for i, line := range lines {
		tokens[i] = spec.Token{Text: strings.TrimRightFunc(line, unicode.IsSpace), ID: uint32(i)}
	}
	vocab := spec.Index(tokens)
	tokens = slices.DeleteFunc(tokens, func(t spec.Token) bool { return vocab[t.Text] != t.ID })
	return folder.FromVocabulary(spec.Model{Type: "WordPiece", Vocab: tokens})
}

// ReadVocabAndMerges reads a vocab.json and its merges.txt as transformers does.
func ReadVocabAndMerges(root jsondoc.Node, merges []byte, folder *transformers.Folder) (*spec.Tokenizer, error) {
	m := spec.Model{Type: "BPE"}
	var vocab spec.Vocabulary
	m.Vocab, vocab = hfjson.ReadVocab(root)
	if root.Failed() {
		return nil, root.Err
	}
	var err error
	if m.Merges, err = readMergeLines(merges, vocab); err != nil {
		return nil, &textfile.NamedError{Name: MergesFile, Err: err}
	}
	if _, ok := vocab["Ġ"]; !ok {
		return nil, errors.New("the vocabulary is not byte-level, which is the only kind supported without a tokenizer.json")
	}
	t, err := folder.FromVocabulary(m)
	if err != nil {
		return nil, err
	}
	return t, checkMergesAreWhole(t, vocab)
}

// checkMergesAreWhole looks for a token that two others spell, and that no merge makes.
func checkMergesAreWhole(t *spec.Tokenizer, vocab spec.Vocabulary) error {
	made := map[uint32]bool{}
	for _, m := range t.Model.Merges {
		made[m.Result] = true
	}
	for _, a := range t.Added {
		made[a.ID] = true
	}
	unmade := slices.DeleteFunc(slices.Clone(t.Model.Vocab), func(token spec.Token) bool { return made[token.ID] })
	if derive.Work(unmade) > derive.MaxWork {
		return derive.ErrWork
	}
	for _, token := range unmade {
		for cut := range strings.TrimSuffix(token.Text, t.Model.Suffix) {
			_, hasLeft := vocab[token.Text[:cut]]
			_, hasRight := vocab[token.Text[cut:]]
			if hasLeft && hasRight {
				return &textfile.NamedError{Name: MergesFile, Err: fmt.Errorf(
					"none of its %d merges makes the token %s; download the file again if it is cut off, or else use a tokenizer.json",
					len(t.Model.Merges), spec.Quote(token.Text))}
			}
		}
	}
	return nil
}

func readMergeLines(data []byte, vocab spec.Vocabulary) (merges []spec.Merge, err error) {
	if data, err = textfile.Decode(data); err != nil {
		return nil, err
	}
	lines, err := textLines(data, spec.MaxMerges)
	for i, line := range lines {
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		left, right, ok := strings.Cut(line, " ")
		if !ok || strings.Contains(right, " ") {
			return nil, fmt.Errorf("line %d: want two tokens and a space between them, found %s; is the file cut off?", i+1, spec.Quote(line))
		}
		m, err := spec.Resolve(vocab, left, right, left+right)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		merges = append(merges, m)
	}
	return spec.LastOfEachPair(merges), err
}
