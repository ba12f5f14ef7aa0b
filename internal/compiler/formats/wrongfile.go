package formats

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
)

// isVocabulary reports whether o gives numbers for texts, and nothing else.
func isVocabulary(o jsondoc.Object) bool {
	numbers := 0
	for _, v := range o.Members {
		if v.Kind() == jsontext.KindNumber {
			numbers++
		}
	}
	return numbers > 0 && numbers == len(o.Members)
}

// notTokenizer explains a JSON object that holds no model.
func notTokenizer(o jsondoc.Object) string {
	switch {
	case isVocabulary(o) && !o.Has("model_max_length"):
		return "this is a vocab.json or added_tokens.json, which is only a part of a tokenizer; give a folder that has merges.txt too"
	case o.Has("tokenizer_class") || o.Has("added_tokens_decoder") || o.Has("model_max_length") || o.Has("do_lower_case") || o.Has("chat_template"):
		return "this is a tokenizer_config.json, which holds settings but no vocabulary; " + textfile.GiveFolder
	case o.Has("model_type") || o.Has("architectures"):
		return "this is a model's config.json; " + textfile.GiveFolder
	case o.Has("unk_token") || o.Has("eos_token") || o.Has("cls_token"):
		return "this is a special_tokens_map.json; " + textfile.GiveFolder
	case o.Has("error"):
		return "this is a server's error message, saved by a failed download; download the file again, or use hf://org/model"
	}
	return `model: missing or not an object; a tokenizer.json holds its vocabulary under "model"`
}
