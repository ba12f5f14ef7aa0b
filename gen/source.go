package gen

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/tokgen/tokgen/internal/source"
	"github.com/tokgen/tokgen/internal/spec"
)

// Source is a tokenizer as it was published.
type Source struct {
	Data []byte // a tokenizer.json, or a tiktoken rank file
	Tiktoken
	// Beside has the other files of its folder by name, such as tokenizer_config.json.
	Beside map[string][]byte
}

// Tiktoken holds what a rank file leaves unsaid. It is zero for a tokenizer.json.
type Tiktoken struct {
	Encoding string            // one of [Encodings]
	Pattern  string            // instead of Encoding: the split regex, in tiktoken's dialect
	Special  map[string]uint32 // special tokens and their ids, in addition to Encoding's
}

// Encodings lists the names of tiktoken's own encodings.
func Encodings() []string { return spec.EncodingNames() }

// Validate reports settings that cannot work with any file.
func (t Tiktoken) Validate() error {
	_, err := t.encoding()
	return err
}

// encoding returns nil if t is zero.
func (t Tiktoken) encoding() (*spec.Encoding, error) {
	switch {
	case t.Encoding != "" && t.Pattern != "":
		return nil, errors.New("give -encoding or -pattern, not both")
	case t.Pattern != "":
		return &spec.Encoding{Pattern: t.Pattern, Special: t.Special}, nil
	case t.Encoding == "" && len(t.Special) > 0:
		return nil, errors.New("-special needs -encoding or -pattern")
	case t.Encoding == "":
		return nil, nil
	}
	e, err := spec.NamedEncoding(t.Encoding)
	if err != nil {
		return nil, err
	}
	maps.Copy(e.Special, t.Special)
	return &e, nil
}

// SHA256 returns the hash of the source's bytes, in hex, as sha256sum prints it.
func (s Source) SHA256() string { return fmt.Sprintf("%x", sha256.Sum256(s.Data)) }

// OpenOptions control [Open].
type OpenOptions struct {
	SHA256 string    // if set, the hash in hex that the source must have
	Log    io.Writer // receives notes on a download, and its progress if it is a terminal
}

// Open reads any source that the command takes.
// Downloads obey the environment variables of Hugging Face's client and share its cache.
func Open(ctx context.Context, location string, o OpenOptions) (Source, error) {
	if o.Log == nil {
		o.Log = io.Discard
	}
	read, err := source.Read(ctx, location, o.Log)
	if err != nil {
		return Source{}, err
	}
	s := Source{Data: read.Data, Beside: read.Beside}
	if o.SHA256 != "" && !strings.EqualFold(s.SHA256(), o.SHA256) {
		return Source{}, fmt.Errorf("SHA-256 mismatch: the source has %s, but -sha256 pins %s", s.SHA256(), o.SHA256)
	}
	return s, nil
}
