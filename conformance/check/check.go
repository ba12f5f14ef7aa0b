// Package check compares a tokenizer with the reference's recorded answers.
package check

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Main is the body of a program that links generated packages. Its arguments are a tokenizer's
// name and the three folders of a suite. It prints the differences and exits 1 if there are any.
func Main(tokenizers map[string]*tok.Tokenizer) {
	name, suite := os.Args[1], answers.Suite{Models: os.Args[2], Answers: os.Args[3], Corpus: os.Args[4]}
	if err := Tokenizer(tokenizers[name], suite, name); err != nil {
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
		if got := digest(t, want.Corpus, documents[:min(want.Documents, len(documents))]); got != want {
			faults = append(faults, fmt.Errorf("corpus digest:\n\t got %+v\n\twant %+v", got, want))
		}
	}
	return errors.Join(faults...)
}

func digest(t *tok.Tokenizer, corpus string, documents []string) answers.Digest {
	var ids []tok.ID
	for _, document := range documents {
		ids = t.AppendEncode(ids, document)
	}
	data := make([]byte, 0, 4*len(ids))
	for _, id := range ids {
		data = binary.LittleEndian.AppendUint32(data, id)
	}
	sum := sha256.Sum256(data)
	return answers.Digest{Corpus: corpus, Documents: len(documents), Tokens: len(ids), SHA256: hex.EncodeToString(sum[:])}
}
