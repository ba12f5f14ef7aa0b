package transformers

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// WrittenFiles lists the files that WriteSettings makes. They are the same for every tokenizer, so
// that none of an earlier one outlasts it in a folder.
func WrittenFiles() []string { return []string{ConfigFile, generationFile} }

// A Renumbering gives the id that a source's token has in a tokenizer made from it, if it has one.
type Renumbering func(old uint32) (uint32, bool)

// WriteSettings returns the files that go beside t's tokenizer.json. source has the files beside
// the tokenizer that t was made from, and renumber is nil if t keeps its ids.
func WriteSettings(t *spec.Tokenizer, source map[string][]byte, renumber Renumbering) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, members := range map[string]map[string]any{
		ConfigFile:     tokenizerConfig(t, membersOf(source[ConfigFile])),
		generationFile: generationConfig(t, membersOf(source[generationFile]), renumber),
	} {
		data, err := json.Marshal(members, json.Deterministic(true), jsontext.WithIndent("  "))
		if err != nil {
			return nil, err
		}
		files[name] = append(data, '\n')
	}
	return files, nil
}

// membersOf returns an object's members that are strict JSON, which Python's Infinity is not.
func membersOf(data []byte) map[string]jsontext.Value {
	var members map[string]jsontext.Value
	_ = readObject(data, func(o jsondoc.Object) { members = o.Members }) // Open or Settle has judged the file
	maps.DeleteFunc(members, func(_ string, v jsontext.Value) bool {
		return v.Kind() != '"' && (bytes.Contains(v, []byte(notANumber)) || bytes.Contains(v, []byte(infinity)))
	})
	return members
}

func tokenizerConfig(t *spec.Tokenizer, source map[string]jsontext.Value) map[string]any {
	// Any other class would put its own pipeline in place of the file's.
	config := map[string]any{"tokenizer_class": "PreTrainedTokenizerFast"}
	for _, name := range []string{
		"model_max_length", "model_input_names", "padding_side", "truncation_side", "clean_up_tokenization_spaces",
		"response_schema",
	} {
		if value, ok := source[name]; ok {
			config[name] = value
		}
	}
	if t.Settings.Response != "" {
		config["response_template"] = jsontext.Value(t.Settings.Response)
	}
	for role, text := range t.Settings.Tokens {
		config[role] = text
	}
	if len(t.Controls) > 0 || t.Settings.Controls != nil {
		config["chat_control_tokens"] = t.Controls
	}
	switch templates := t.Settings.Templates; len(templates) {
	case 1:
		config["chat_template"] = templates[0].Text
	case 2:
		config["chat_template"] = []map[string]string{
			{"name": "default", "template": templates[0].Text},
			{"name": "tool_use", "template": templates[1].Text},
		}
	}
	return config
}

func generationConfig(t *spec.Tokenizer, source map[string]jsontext.Value, renumber Renumbering) map[string]any {
	config := map[string]any{}
	for name, value := range source {
		switch {
		case renumber == nil:
			config[name] = value
		case value.Kind() == '[' || value.Kind() == '{': // such as suppress_tokens, which holds old ids
		case strings.HasSuffix(name, "_id"):
			old, err := strconv.ParseUint(string(value), 10, 32)
			if id, ok := renumber(uint32(old)); ok && err == nil {
				config[name] = id
			}
		default:
			config[name] = value
		}
	}
	stops := t.Settings.Stops
	for _, a := range t.Added {
		if a.Content == t.Settings.Tokens["eos_token"] && !slices.Contains(stops, a.ID) {
			stops = slices.Concat([]uint32{a.ID}, stops)
		}
	}
	if len(stops) > 0 {
		config["eos_token_id"] = stops
	}
	return config
}
