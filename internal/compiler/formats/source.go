// Package formats recognises a tokenizer's file by its content, and has the package for that
// format read it into a spec.Tokenizer.
package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/formats/sentencepiece"
	"github.com/tokgen/tokgen/internal/compiler/formats/tekken"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/formats/vocabfiles"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// A Source is a tokenizer as it was published, and what the user adds to that.
type Source struct {
	Data     []byte
	Name     string             // of Data's file, if it was chosen from a folder
	Beside   map[string][]byte  // other files of its folder, by name; empty for a file that stands alone
	Encoding *tiktoken.Encoding // for a rank file

	Template       []byte // replaces the chat templates, unless it is nil
	TemplateOrigin string
	NoChat         bool
	BOS, EOS       string // replace the configured ones, unless they are empty
	FileIDs        bool   // the folder's settings give templates, roles and stop ids, and change no id
}

// Parse reads a source of one file, in the format that its content shows. An error about a
// part of a JSON file starts with that part's path.
func Parse(data []byte) (*spec.Tokenizer, error) { return Source{Data: data}.Parse() }

// Parse reads a source in any format, with its settings.
func (s Source) Parse() (*spec.Tokenizer, error) {
	folder, err := transformers.Open(s.Beside)
	if err != nil {
		return nil, err
	}
	t, err := s.read(folder)
	if err != nil {
		if s.Name != "" && !errors.As(err, new(*textfile.NamedError)) {
			err = fmt.Errorf("%s: %w", s.Name, err)
		}
		return nil, err
	}
	if err := folder.Settle(&t.Settings, s.Template == nil && !s.NoChat); err != nil {
		return nil, err
	}
	return t, s.give(t)
}

func (s Source) read(folder *transformers.Folder) (*spec.Tokenizer, error) {
	switch {
	case s.Encoding != nil && (gguf.Is(s.Data) || sentencepiece.Is(s.Data)):
		return nil, tiktoken.ErrNotRanks
	case s.Encoding != nil:
		return tiktoken.Parse(s.Data, *s.Encoding)
	case gguf.Is(s.Data):
		return gguf.Parse(s.Data)
	case sentencepiece.Is(s.Data) && folder.ConvertsPieces() && !s.FileIDs:
		pieces, err := sentencepiece.ReadPieces(s.Data)
		if err != nil {
			return nil, err
		}
		return folder.FromPieces(pieces)
	case sentencepiece.Is(s.Data):
		return sentencepiece.Parse(s.Data)
	}
	text, err := textfile.Decode(s.Data)
	if err != nil {
		return nil, err
	}
	if bytes.TrimSpace(text)[0] != '{' && (s.Beside[vocabfiles.WordListFile] != nil || vocabfiles.IsWordList(text)) {
		return vocabfiles.ParseWordList(text, folder)
	}
	root, err := jsondoc.Read(text)
	if err != nil {
		return nil, err
	}
	if root.Raw.Kind() != '{' {
		root.Want("a tokenizer.json, which is a JSON object")
		return nil, root.Err
	}
	var t *spec.Tokenizer
	o := root.Object()
	switch {
	case hfjson.Is(o):
		t = hfjson.Read(o)
	case tekken.Is(o):
		t = tekken.Read(o)
	case s.Beside[vocabfiles.MergesFile] != nil:
		return vocabfiles.ReadVocabAndMerges(root, s.Beside[vocabfiles.MergesFile], folder)
	default:
		return nil, cmp.Or(root.Err, errors.New(notTokenizer(o)))
	}
	if root.Failed() {
		return nil, root.Err
	}
	t.Warnings = root.Warnings
	if hfjson.Is(o) && len(s.Beside) > 0 && !s.FileIDs {
		return folder.FromJSON(t, o)
	}
	return t, nil
}
