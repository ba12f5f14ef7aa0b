// Package answers reads tokenizer files and what the reference, Hugging Face
// tokenizers, was recorded to make of texts with them.
package answers

import (
	"os"
	"path/filepath"
	"strings"
)

const casesSuffix = ".jsonl.gz"

// A Case is one text and the reference's answers for it.
type Case struct {
	Text string `json:"text"`
	// IDs is the result of Encode with zero options, unless it holds a control id other than the
	// unknown token. Then the reference has no answer.
	IDs []uint32 `json:"ids"`
	// FullIDs and FullSpans are the result of EncodeSpans with ParseSpecial and AddSpecial.
	// They are nil, and the decoded texts absent, in a case that records IDs alone.
	// FullSpans is also nil where the reference's offsets lie outside the text.
	FullIDs   []uint32 `json:"full_ids"`
	FullSpans [][2]int `json:"full_spans"`
	// Decoded and DecodedSkip are the text of FullIDs, without and with SkipSpecial.
	Decoded     string `json:"decoded"`
	DecodedSkip string `json:"decoded_skip"`

	// The rest are nil where they were not recorded.
	FullWords []int `json:"full_words"` // for FullIDs
	// SplitIDs and SplitWords are the result of the full EncodeWords of Text split at spaces.
	SplitIDs   []uint32 `json:"split_ids"`
	SplitWords []int    `json:"split_words"`
}

// A Suite says in which folders a set of tokenizers and their answers lie.
type Suite struct {
	Models  string // NAME.json
	Answers string // NAME.jsonl.gz and corpus.tsv
	Corpus  string // the CORPUS.txt files that corpus.tsv names
}

// Folder returns the suite that has all its files in dir.
func Folder(dir string) Suite {
	return Suite{Models: dir, Answers: dir, Corpus: dir}
}

// packageDir is the folder of the package under test, read before any test leaves it.
var packageDir, _ = os.Getwd()

// Testdata returns the small tokenizers that are checked in, one for each family.
func Testdata() Suite {
	for dir := packageDir; ; dir = filepath.Dir(dir) {
		testdata := filepath.Join(dir, "conformance", "testdata")
		if _, err := os.Stat(testdata); err == nil || dir == filepath.Dir(dir) {
			return Folder(testdata)
		}
	}
}

// Odd returns the small tokenizers that are checked in for the steps that no family has.
func Odd() Suite {
	return Folder(filepath.Join(Testdata().Models, "odd"))
}

// Formats returns the small files in other formats that are checked in.
func Formats() Suite {
	return Folder(filepath.Join(Testdata().Models, "formats"))
}

// Shared returns the suites of the conformance data folder: real models, and random pipelines.
func Shared(dir string) (models, pipelines Suite) {
	models = Suite{
		Models:  filepath.Join(dir, "models"),
		Answers: filepath.Join(dir, "expected"),
		Corpus:  filepath.Join(dir, "corpus"),
	}
	return models, Folder(filepath.Join(dir, "pipelines"))
}

// Names lists the tokenizers that have answers, in order.
func (s Suite) Names() []string {
	paths, _ := filepath.Glob(filepath.Join(s.Answers, "*"+casesSuffix)) // a malformed folder name holds nothing
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = strings.TrimSuffix(filepath.Base(path), casesSuffix)
	}
	return names
}

// Tokenizer returns the named tokenizer.json, or the SentencePiece file if the name is of one.
func (s Suite) Tokenizer(name string) ([]byte, error) {
	if filepath.Ext(name) == ".model" {
		return ReadFile(filepath.Join(s.Models, name))
	}
	return ReadFile(filepath.Join(s.Models, name+".json"))
}

// Cases returns the named tokenizer's answers, of which there is at least one.
func (s Suite) Cases(name string) ([]Case, error) {
	return ReadLines[Case](filepath.Join(s.Answers, name+casesSuffix))
}
