package hfjson

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// IsFile knows a tokenizer.json by its outline, even one with steps that tokgen does not support.
func IsFile(r io.Reader) bool {
	var file struct {
		Model struct {
			Vocab jsontext.Value `json:"vocab"`
		} `json:"model"`
	}
	text := transform.NewReader(io.LimitReader(r, spec.MaxFileSize), unicode.BOMOverride(transform.Nop))
	err := json.UnmarshalRead(text, &file, jsontext.AllowDuplicateNames(true))
	return err == nil && (file.Model.Vocab.Kind() == '{' || file.Model.Vocab.Kind() == '[')
}
