// Package source gets from the name of a tokenizer to its bytes.
package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/source/hub"
	"github.com/tokgen/tokgen/internal/spec"
)

// Read reads a file, a folder, or hf://org/model[@revision][/path]. Notes go to log.
func Read(ctx context.Context, location string, log io.Writer) (spec.Source, error) {
	switch {
	case strings.HasPrefix(location, hub.Scheme):
		return readHub(ctx, location, log)
	case strings.Contains(location, "://"):
		return spec.Source{}, errors.New("only hf://org/model is downloaded; save any other address to a file first")
	}
	if info, err := os.Stat(location); err == nil && info.IsDir() {
		return readFolder(log, func(name string) ([]byte, error) { return ReadFile(filepath.Join(location, name)) })
	}
	data, err := ReadFile(location)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no such file or folder; a model on Hugging Face is spelled hf://org/model")
	}
	return spec.Source{Data: data}, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, hub.ErrNoFile) || errors.Is(err, hub.ErrNotFound) || errors.Is(err, hub.ErrOffline)
}

// readFolder gets the tokenizer, and then all the files of settings at once.
func readFolder(log io.Writer, get func(name string) ([]byte, error)) (s spec.Source, err error) {
	if s.Data, err = get("tokenizer.json"); errors.Is(err, fs.ErrNotExist) {
		return s, errors.New("the folder holds no tokenizer.json")
	} else if err != nil {
		return s, err
	}
	names := spec.SettingsFiles()
	files, errs := make([][]byte, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { files[i], errs[i] = get(name) })
	}
	all.Wait()
	s.Beside = map[string][]byte{}
	for i, name := range names {
		switch err := errs[i]; {
		case err == nil:
			s.Beside[name] = files[i]
		case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
			return s, err
		case !isAbsent(err) || name == spec.ConfigFile && errors.Is(err, hub.ErrOffline):
			fmt.Fprintf(log, "warning: going on without %s, which may hold a chat template or the tokens' roles: %v\n", name, err)
		}
	}
	return s, nil
}

// ReadFile holds a file, or a pipe, to the size limit.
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
