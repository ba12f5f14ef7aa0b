// Package textfile decodes the text files of a tokenizer, and says what a wrong file is.
package textfile

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Decode returns data as UTF-8 without a byte order mark. It also refuses what is no
// source in any format.
func Decode(data []byte) ([]byte, error) {
	if len(data) > spec.MaxFileSize {
		return nil, spec.ErrTooLarge
	}
	if bytes.HasPrefix(data, []byte("{")) { // spares a large file the copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decode text: %w", err)
	}
	return text, WrongFile(text)
}

// A NamedError is about another file of a folder than the main one, and names it.
type NamedError struct {
	Name string
	Err  error
}

func (e *NamedError) Error() string { return e.Name + ": " + e.Err.Error() }
