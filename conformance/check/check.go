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
