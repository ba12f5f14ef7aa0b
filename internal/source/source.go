// Package source gets from the name of a tokenizer to its bytes.
package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/internal/source/hub"
	"github.com/tokgen/tokgen/internal/spec"
)

// Read reads a file, the tokenizer.json in a folder, or hf://org/model[@revision].
func Read(ctx context.Context, location string, log io.Writer) ([]byte, error) {
	if strings.HasPrefix(location, hub.Scheme) {
		ref, err := hub.ParseRef(location)
		if err != nil {
			return nil, err
		}
		return hub.FromEnv(spec.MaxFileSize, log).Fetch(ctx, ref)
	}
	if strings.Contains(location, "://") {
		return nil, errors.New("only hf://org/model[@revision] is downloaded; save any other address to a file first")
	}
	missing := "no such file or folder; a model on Hugging Face is spelled hf://org/model"
	if info, err := os.Stat(location); err == nil && info.IsDir() {
		location = filepath.Join(location, "tokenizer.json")
		missing = "the folder holds no tokenizer.json; Python's transformers writes one with AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)"
	}
	data, err := readFile(location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New(missing)
	}
	return data, err
}

// readFile holds pipes to the size limit too.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > spec.MaxFileSize {
		return nil, spec.ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, spec.MaxFileSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > spec.MaxFileSize {
		return nil, spec.ErrTooLarge
	}
	return data.Bytes(), nil
}
