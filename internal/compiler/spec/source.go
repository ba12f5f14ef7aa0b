package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
)

// A Source is a tokenizer as it was published, and what the user adds to that.
type Source struct {
	Data     []byte
	Name     string            // of Data's file, if it was chosen from a folder
	Beside   map[string][]byte // other files of its folder, by name
	Encoding *Encoding         // for a rank file

	Template       []byte // replaces the chat templates, unless it is nil
	TemplateOrigin string
	NoChat         bool
}

// A besideError is about other files of the folder than the one in Data.
type besideError struct{ error }

// Parse reads a source in any format, with its settings.
func (s Source) Parse() (*Tokenizer, error) {
	t, err := s.read()
	if err != nil {
		if s.Name != "" && !errors.As(err, new(besideError)) {
			err = fmt.Errorf("%s: %w", s.Name, err)
		}
		return nil, err
	}
	t.Warnings, t.Settings.NoChat = append(t.Warnings, t.ReadSettings(s.Beside)...), s.NoChat
	if s.Template != nil {
		err = t.Settings.GiveTemplate(s.TemplateOrigin, s.Template)
	}
	return t, err
}

func (s Source) read() (*Tokenizer, error) {
	switch {
	case s.Encoding != nil && (IsGGUF(s.Data) || isSentencePiece(s.Data)):
		return nil, errNotRanks
	case s.Encoding != nil:
		return ParseRanks(s.Data, *s.Encoding)
	case IsGGUF(s.Data):
		return parseGGUF(s.Data)
	case isSentencePiece(s.Data):
		return parseSentencePiece(s.Data)
	}
	text, err := toText(s.Data)
	if err != nil {
		return nil, err
	}
	if bytes.TrimSpace(text)[0] != '{' && (s.Beside[WordListFile] != nil || unknownLine.Match(text)) {
		return parseWordList(text, s.Beside)
	}
	root, err := readJSON(text)
	if err != nil {
		return nil, err
	}
	if root.raw.Kind() != '{' {
		root.want("a tokenizer.json, which is a JSON object")
		return nil, root.err
	}
	var t *Tokenizer
	switch o := root.object(); {
	case o.get("model").raw.Kind() == '{':
		t = readTokenizer(o)
	case o.get("config").raw.Kind() == '{' && o.get("vocab").raw.Kind() == '[':
		t = readTekken(o)
	case s.Beside[MergesFile] != nil:
		return readVocabAndMerges(root, s.Beside)
	default:
		return nil, cmp.Or(root.err, errors.New(notTokenizer(o)))
	}
	if root.failed() {
		return nil, root.err
	}
	t.Warnings = root.warnings
	return t, nil
}
