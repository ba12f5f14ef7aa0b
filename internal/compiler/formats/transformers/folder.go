package transformers

import (
	"cmp"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
)

// A Folder is what the files beside a tokenizer say. It serves one tokenizer.
type Folder struct {
	files  map[string][]byte
	config jsondoc.Object // a class reads its own settings from it, and leaves a fault in its report
	about  modelConfig
	arguments
}

// modelConfig is what matters of a config.json.
type modelConfig struct {
	class, kind, name, encoderKind, version string
	size                                    int // of the embedding
}

// Open reads the settings among files. Ids or prompts depend on each, so a fault in one is an error.
func Open(files map[string][]byte) (*Folder, error) {
	f := &Folder{files: files, arguments: newArguments()}
	f.config.Report = new(jsondoc.Report)
	err := cmp.Or(
		f.read(modelFile, f.about.read),
		f.read(ConfigFile, func(o jsondoc.Object) {
			f.config = o
			f.readConfig(o)
		}),
	)
	if err == nil && !f.listsAdded() {
		err = cmp.Or(f.read(tokenMapFile, f.readTokenMap), f.read(addedFile, f.readAddedFile))
	}
	return f, err
}

// listsAdded reports whether the configuration has made the older lists of added tokens obsolete.
func (f *Folder) listsAdded() bool { return f.config.Has("added_tokens_decoder") }

// ConvertsPieces reports whether transformers would take up a SentencePiece model here. Without
// any settings, it looks for one name alone.
func (f *Folder) ConvertsPieces() bool {
	return f.has("tokenizer.model") || f.has(ConfigFile) || f.has(modelFile) || f.has(tokenMapFile) || f.has(addedFile)
}

func (f *Folder) has(name string) bool {
	_, ok := f.files[name]
	return ok
}

// read passes over a file that is absent.
func (f *Folder) read(name string, with func(jsondoc.Object)) error {
	if !f.has(name) {
		return nil
	}
	return inFile(name, readObject(f.files[name], with))
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return &textfile.NamedError{Name: name, Err: err}
}

// read minds no member of another type, since the file is the model's and may be any library's.
func (m *modelConfig) read(o jsondoc.Object) {
	text := func(n jsondoc.Node) string {
		if n.Raw.Kind() != '"' {
			return ""
		}
		return n.Text()
	}
	m.class = text(o.Get("tokenizer_class"))
	m.kind = text(o.Get("model_type"))
	m.name = text(o.Get("model_name"))
	m.version = text(o.Get("transformers_version"))
	if encoder := o.Get("encoder"); m.kind == "encoder-decoder" && encoder.Raw.Kind() == '{' {
		m.encoderKind = text(encoder.Object().Get("model_type"))
	}
	size := jsondoc.Node{Raw: o.Members["vocab_size"], Report: new(jsondoc.Report)}
	m.size = size.CountOr(0)
}
