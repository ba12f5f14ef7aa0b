// Package check compares a tokenizer with the reference's recorded answers.
package check

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/simd"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Arguments returns those that make [Main] compare the tokenizer of a key with the named answers.
// Unless kernels is empty, it names those that the program must be running.
func Arguments(key string, suite answers.Suite, name, kernels string) []string {
	return []string{key, name, suite.Answers, suite.Corpus, kernels}
}

// Main is the body of a program that links generated packages. It takes [Arguments], prints the
// differences, and exits 1 if there are any.
func Main(tokenizers map[string]*tok.Tokenizer) {
	key, name := os.Args[1], os.Args[2]
	suite := answers.Suite{Answers: os.Args[3], Corpus: os.Args[4]}
	err := Tokenizer(tokenizers[key], suite, name)
	if want := os.Args[5]; want != "" && want != simd.Name() {
		err = errors.Join(err, fmt.Errorf("the kernels are %s, want %s", simd.Name(), want))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Tokenizer returns how t differs from the named answers of a suite, or nil.
func Tokenizer(t *tok.Tokenizer, suite answers.Suite, name string) error {
	cases, err := suite.Cases(name)
	if err != nil {
		return err
	}
	digests, err := suite.Digests(name)
	if err != nil {
		return err
	}
	faults := []error{Cases(t, cases)}
	for _, want := range digests {
		documents, err := suite.Documents(want.Corpus)
		if err != nil {
			return err
		}
		documents = documents[:min(want.Documents, len(documents))]
		got := digest(t.Encode, want.Corpus, documents)
		if got != want && t.Impl.Engine().SpellsControls {
			got = digest(spelling(t), want.Corpus, documents)
		}
		if got != want {
			faults = append(faults, fmt.Errorf("corpus digest:\n\t got %+v\n\twant %+v", got, want))
		}
	}
	return errors.Join(faults...)
}

// spelling returns Encode, except for a text in which the model spells a control token. There it
// gives that token, as the reference does, and as a digest that was recorded from it may have.
func spelling(t *tok.Tokenizer) func(string) []tok.ID {
	m := t.Impl.Engine()
	unchecked := &tok.Tokenizer{Impl: &engine.Model{
		Added:           m.Added,
		Normalizers:     m.Normalizers,
		NormalizedAdded: m.NormalizedAdded,
		PreTokenizers:   m.PreTokenizers,
		Algorithm:       m.Algorithm,
		Vocabulary:      m.Vocabulary,
		AlignFirst:      m.AlignFirst,
	}}
	return func(text string) []tok.ID {
		if ids := unchecked.Encode(text); slices.ContainsFunc(ids, barredBy(t)) {
			return ids
		}
		return t.Encode(text)
	}
}

func digest(encode func(string) []tok.ID, corpus string, documents []string) answers.Digest {
	var ids []tok.ID
	for _, document := range documents {
		ids = append(ids, encode(document)...)
	}
	data := make([]byte, 0, 4*len(ids))
	for _, id := range ids {
		data = binary.LittleEndian.AppendUint32(data, id)
	}
	sum := sha256.Sum256(data)
	return answers.Digest{Corpus: corpus, Documents: len(documents), Tokens: len(ids), SHA256: hex.EncodeToString(sum[:])}
}
