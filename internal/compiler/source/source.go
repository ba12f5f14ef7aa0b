// Package source gets from the name of a tokenizer to its bytes.
package source

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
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
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return formats.Source{}, errors.New("no such file or folder; a model on Hugging Face is spelled hf://org/model")
	case err == nil && info.IsDir():
		return readFolder(inFolder(location), mainFiles...)
	case needsFolder(filepath.Base(location)):
		return readFolder(inFolder(filepath.Dir(location)), filepath.Base(location))
	}
	data, err := ReadFile(location)
	return formats.Source{Data: data}, err
}

// inFolder does not take a broken link for a file that is absent. A copy of a snapshot from the
// Hub's cache has such links.
func inFolder(dir string) getter {
	return func(name string) ([]byte, error) {
		path := filepath.Join(dir, name)
		data, err := ReadFile(path)
		if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is a link to %s, which is not there; copy the files themselves, as cp -L does", name, target)
		}
		return data, err
	}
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

// IsSHA256 reports whether text is a hash in hex.
func IsSHA256(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == sha256.Size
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
