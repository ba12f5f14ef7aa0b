package gen

import (
	"context"
	"io"

	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/source"
)

// Source is a tokenizer as it was published.
type Source struct {
	Data []byte // a tokenizer.json or any other main file; of GGUF, the metadata is enough
	Tiktoken
	// Beside has the other files of its folder by name, such as tokenizer_config.json.
	Beside map[string][]byte
}

// Tiktoken holds what a rank file leaves unsaid. It is zero for any other source, and may be
// for one of OpenAI's own files, which are known by their hashes.
type Tiktoken struct {
	Encoding string            // one of [Encodings]
	Pattern  string            // instead of Encoding: the split regex, in tiktoken's dialect
	Special  map[string]uint32 // special tokens and their ids, in addition to Encoding's
}

// Encodings lists the names of tiktoken's own encodings.
func Encodings() []string { return tiktoken.EncodingNames() }

// Validate reports settings that cannot work with any file.
func (t Tiktoken) Validate() error {
	_, err := tiktoken.ChooseEncoding(t.Encoding, t.Pattern, nil)
	return err
}

// SHA256 returns the hash of the source's bytes, in hex, as sha256sum prints it.
func (s Source) SHA256() string { return source.SHA256(s.Data) }

// OpenOptions control [Open].
type OpenOptions struct {
	SHA256 string    // if set, the hash in hex that the source must have
	Log    io.Writer // receives notes on a download, and its progress if it is a terminal
}

// Open reads any source that the command takes.
// Downloads obey the environment variables of Hugging Face's client and of tiktoken, and share their caches.
func Open(ctx context.Context, location string, o OpenOptions) (Source, error) {
	if o.Log == nil {
		o.Log = io.Discard
	}
	read, err := source.ReadPinned(ctx, location, o.SHA256, o.Log)
	if err != nil {
		return Source{}, err
	}
	s := Source{Data: read.Data, Beside: read.Beside}
	if read.Encoding != nil {
		s.Encoding = read.Encoding.Name
	}
	return s, nil
}
