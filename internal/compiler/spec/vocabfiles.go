package spec

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The files of a tokenizer that was saved without a tokenizer.json.
const (
	WordListFile = "vocab.txt"
	VocabFile    = "vocab.json"
	MergesFile   = "merges.txt"
	modelFile    = "config.json"
	addedFile    = "added_tokens.json"
)

// ClassFiles lists the files besides SettingsFiles that say how such a tokenizer works.
func ClassFiles() []string { return []string{modelFile, addedFile} }

var unknownLine = regexp.MustCompile(`(?:\A|[\r\n])\[UNK\][ \t]*(?:[\r\n]|\z)`)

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
		switch lines[i] = strings.TrimRight(line, "\r"); {
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as that, or download it again", i+1)
		case len(line) > maxTokenBytes:
			return nil, fmt.Errorf("line %d: %s", i+1, tooLong(line))
		}
	}
	return lines, nil
}

// parseWordList reads a vocab.txt as transformers does.
func parseWordList(text []byte, beside map[string][]byte) (*Tokenizer, error) {
	lines, err := textLines(text, MaxID)
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, len(lines))
	for i, line := range lines {
		tokens[i] = Token{Text: strings.TrimRightFunc(line, unicode.IsSpace), ID: uint32(i)}
	}
	vocab := index(tokens)
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return vocab[t.Text] != t.ID })
	return classify(Model{Type: "WordPiece", Vocab: tokens, Prefix: "##", MaxWordChars: 100}, vocab, beside)
}

// readVocabAndMerges reads a vocab.json and its merges.txt as transformers does.
func readVocabAndMerges(root node, beside map[string][]byte) (*Tokenizer, error) {
	m := Model{Type: "BPE"}
	var vocab vocabulary
	if m.Vocab, vocab = readVocab(root); root.failed() {
		return nil, root.err
	}
	var err error
	if m.Merges, err = readMergeLines(beside[MergesFile], vocab); err != nil {
		return nil, besideError{fmt.Errorf("%s: %w", MergesFile, err)}
	}
	if _, ok := vocab["Ġ"]; !ok {
		return nil, errors.New("the vocabulary is not byte-level, which is the only kind supported without a tokenizer.json")
	}
	t, err := classify(m, vocab, beside)
	if err == nil && len(m.Vocab) > len(m.Merges)+len(m.Merges)/50+len(t.Added)+2*256 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s has only %d merges for %d tokens; is it cut off?", MergesFile, len(m.Merges), len(m.Vocab)))
	}
	return t, err
}

func readMergeLines(data []byte, vocab vocabulary) (merges []Merge, err error) {
	if data, err = toText(data); err != nil {
		return nil, err
	}
	lines, err := textLines(data, maxMerges)
	for i, line := range lines {
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		left, right, ok := strings.Cut(line, " ")
		if !ok || strings.Contains(right, " ") {
			return nil, fmt.Errorf("line %d: want two tokens and a space between them, found %s; is the file cut off?", i+1, quote(line))
		}
		m, err := resolve(vocab, left, right, left+right)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		merges = append(merges, m)
	}
	return lastOfEachPair(merges), err
}
