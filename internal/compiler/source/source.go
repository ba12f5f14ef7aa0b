// Package source gets from the name of a tokenizer to its bytes.
package source

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/source/hub"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Read reads a file, a folder, hf://org/model[@revision][/path] or openai://name. Notes go to log.
func Read(ctx context.Context, location string, log io.Writer) (formats.Source, error) {
	switch {
	case strings.HasPrefix(location, hub.Scheme):
		return readHub(ctx, location, log)
	case strings.HasPrefix(location, openAIScheme):
		return readOpenAI(ctx, strings.TrimPrefix(location, openAIScheme), log)
	case strings.Contains(location, "://"):
		return formats.Source{}, errors.New("only hf://org/model and openai://name are downloaded; save any other address to a file first")
	}
	in := func(dir string) getter {
		return func(name string) ([]byte, error) { return ReadFile(filepath.Join(dir, name)) }
	}
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return formats.Source{}, errors.New("no such file or folder; a model on Hugging Face is spelled hf://org/model")
	case err == nil && info.IsDir():
		return readFolder(log, in(location), mainFiles...)
	case needsFolder(filepath.Base(location)):
		return readFolder(log, in(filepath.Dir(location)), filepath.Base(location))
	}
	data, err := ReadFile(location)
	return formats.Source{Data: data}, err
}

// ReadPinned is Read for a source whose Data must have a SHA-256, unless that is empty.
func ReadPinned(ctx context.Context, location, pinned string, log io.Writer) (formats.Source, error) {
	s, err := Read(ctx, location, log)
	if err == nil {
		err = CheckPin(s.Data, pinned)
	}
	return s, err
}

// CheckPin fails unless pinned is empty or is data's SHA-256.
func CheckPin(data []byte, pinned string) error {
	if pinned != "" && !strings.EqualFold(SHA256(data), pinned) {
		return fmt.Errorf("SHA-256 mismatch: the source has %s, but -sha256 pins %s", SHA256(data), pinned)
	}
	return nil
}

// SHA256 returns data's hash as sha256sum prints it.
func SHA256(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// ReadFile holds a file, or a pipe, to the size limit. Of GGUF it reads only the metadata.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readLimited(f, info.Size())
}

func readLimited(from io.Reader, size int64) ([]byte, error) {
	r := bufio.NewReader(from)
	if start, _ := r.Peek(8); gguf.Is(start) { // an error comes again
		return gguf.Metadata(r)
	}
	if size > spec.MaxFileSize {
		return nil, spec.ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, spec.MaxFileSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > spec.MaxFileSize {
		return nil, spec.ErrTooLarge
	}
	return data.Bytes(), nil
}
