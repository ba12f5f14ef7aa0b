package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
)

// publish has save write files called name, and return their base names. An object store cannot
// seek, so its files are made on the worker's disk and then uploaded. It shows an upload only once
// that is whole, so none is renamed.
func publish(ctx context.Context, name string, save func(local string) ([]string, error)) error {
	if !strings.Contains(name, "://") {
		_, err := save(name)
		return err
	}
	spool, err := os.MkdirTemp("", "shard-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(spool)
	folder, base := path.Split(name)
	files, err := save(filepath.Join(spool, base))
	if err != nil {
		return err
	}
	// The ids come last, so whoever finds them finds their index too.
	for _, file := range slices.Backward(files) {
		if err := upload(ctx, filepath.Join(spool, file), folder+file); err != nil {
			return err
		}
	}
	return nil
}

func upload(ctx context.Context, from, to string) error {
	content, err := os.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	fs, err := filesystem.New(ctx, to)
	if err != nil {
		return err
	}
	defer fs.Close()
	return write(ctx, fs, to, content)
}

func write(ctx context.Context, fs filesystem.Interface, path string, content io.Reader) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w, err := fs.OpenWrite(ctx, path)
	if err != nil {
		return err
	}
	if _, err = io.Copy(w, content); err != nil {
		abandon() // or Close would complete the upload
	}
	return errors.Join(err, w.Close())
}
