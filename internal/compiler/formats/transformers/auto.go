package transformers

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// backend is the class that takes a tokenizer.json as it is.
const backend = "TokenizersBackend"

// registryText has facts about transformers, from conformance/record_folders.py. A line is a
// table's name, a key and its value.
//
//go:embed registry.tsv
var registryText string

var registry = sync.OnceValue(func() map[[2]string]string {
	values := map[[2]string]string{}
	for line := range strings.Lines(registryText) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		values[[2]string(cells)] = cells[2]
	}
	return values
})

func lookUp(table, key string) string { return registry()[[2]string{table, key}] }

// resolve returns the class that a name stands for, or "" if transformers knows none.
func resolve(name string) string {
	return cmp.Or(lookUp("class", name), lookUp("class", withoutFast(name)))
}

func withoutFast(name string) string { return strings.TrimSuffix(name, "Fast") }

// repositoryMark is among a folder's files if transformers distrusts the class that its repository names.
const repositoryMark = "(repository with a wrong class)"

// NoteRepository marks a folder's files if the name of their repository has a say in the class.
func NoteRepository(files map[string][]byte, name string) {
	for pattern := range strings.FieldsSeq(lookUp("repositories", backend)) {
		if ok, _ := path.Match(pattern, strings.ToLower(name)); ok { // the patterns are well formed
			files[repositoryMark] = []byte{}
		}
	}
}

func (f *Folder) declaredClass() string {
	return cmp.Or(f.config.Get("tokenizer_class").TextOr(""), f.about.class)
}

// hasOwnCode reports whether the configuration points to a class in the repository.
func (f *Folder) hasOwnCode() bool {
	n := f.config.Get("auto_map")
	return n.Raw.Kind() == '[' || n.Raw.Kind() == '{' && n.Object().Has("AutoTokenizer")
}

// chooseClass returns the name of the class that AutoTokenizer takes.
func (f *Folder) chooseClass(isByteLevel bool) (string, error) {
	declared := f.declaredClass()
	registered := lookUp("model", f.about.kind)
	distrusted := lookUp("distrusted", f.about.kind) != ""
	if f.hasOwnCode() {
		if resolve(declared) == "" && lookUp("default", f.about.kind) == "" && !distrusted {
			return "", fmt.Errorf("auto_map: the tokenizer %s is the model's own Python code, which is not supported", spec.Quote(declared))
		}
		registered = ""
	}
	distrusted = distrusted || lookUp("distrusted", f.about.name) != ""
	switch {
	case f.hasOwnCode():
	case f.has(repositoryMark) && f.about.kind != "":
		return backend, nil
	case withoutFast(declared) == "LlamaTokenizer" && isByteLevel && !distrusted:
		return backend, nil
	}
	switch {
	case declared == "":
		return cmp.Or(lookUp("default", cmp.Or(f.about.encoderKind, f.about.kind)), backend), nil
	case registered == "" || registered == withoutFast(declared):
		declared = withoutFast(declared)
	case registered == backend || distrusted:
		declared = registered
	}
	return cmp.Or(resolve(declared), backend), nil
}

// refuseUnsupported names a setting that changes ids in a way that no class here follows.
func (f *Folder) refuseUnsupported() error {
	if f.config.Get("split_special_tokens").FlagOr(false) {
		return errors.New("split_special_tokens: true is not supported, since it takes a chat's own tokens apart too; " +
			"remove it, for Encode splits special tokens anyway")
	}
	for name := range strings.FieldsSeq("fast_tokenizer_files init_inputs vocab merges post_processor tokenizer_object gguf_file") {
		if n := f.config.Get(name); !n.Null() && !slices.Contains([]string{"[]", "{}"}, string(n.Raw)) {
			return fmt.Errorf("%s: this setting is not supported; remove it, or name the tokenizer's file itself", name)
		}
	}
	return nil
}
