package spec

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	useSibling = "use the tokenizer.json beside it"
	convert    = "use the model's tokenizer.json, or write one with Python's transformers: " +
		"AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)"
)

// signatures know the files that people take for a tokenizer by their first bytes.
var signatures = []struct {
	start   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^version https://git-lfs`), `this is a Git LFS pointer, not the file itself; run "git lfs pull", or use hf://org/model`},
	{regexp.MustCompile(`(?i)^\s*<(!doctype|html|head|body|\?xml|!--)`), "this is an HTML page; download the raw file (/resolve/ in its address, not /blob/), or use hf://org/model"},
	{regexp.MustCompile(`^(Entry not found|Repository not found|Invalid username or password|Access to model )`), "this is a server's error message, saved by a failed download; download the file again, or use hf://org/model"},
	{regexp.MustCompile(`^#version`), "this is a merges.txt, which is only a part of a tokenizer; " + convert},
	{regexp.MustCompile(`^\[(PAD|UNK)\]\r?\n`), "this is a vocab.txt, which is only a part of a tokenizer; " + convert},
	{regexp.MustCompile(`^\x1f.\x08`), "this is a gzip archive; unpack it first"},
	{regexp.MustCompile(`^PK\x03\x04`), "this is a zip archive; unpack it, and use the tokenizer.json in it"},
	{regexp.MustCompile(`^GGUF`), "this is a GGUF model; use the tokenizer.json of the model that it was converted from"},
	// A protocol buffer: the first piece, its text, and the tag of its score.
	{regexp.MustCompile(`(?s)^\n[\x08-\x1f]\n[\x01-\x18].{1,24}\x15`), "this is a SentencePiece .model file; " + convert},
}

// wrongFile names data if it is known to be neither JSON nor a rank file.
func wrongFile(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the file is empty; download it again")
	}
	for _, s := range signatures {
		if s.start.Match(head(data)) {
			return errors.New(s.message)
		}
	}
	return nil
}

func head(data []byte) []byte { return data[:min(len(data), 512)] }

var rankLine = regexp.MustCompile(`^[A-Za-z0-9+/]{2,}=* \d+\r?\n`)

// notJSON explains data that failed to parse, if there is more to say than where.
func notJSON(data []byte) error {
	switch {
	case rankLine.Match(head(data)):
		return errors.New("this is a tiktoken rank file, which holds no pattern; add -encoding NAME, or -pattern and -special")
	case bytes.IndexByte(head(data), 0) >= 0:
		return errors.New("this is a binary file, not a tokenizer.json")
	}
	return nil
}

// notTokenizer explains a JSON object that holds no model.
func notTokenizer(o object) string {
	numbers := 0
	for _, v := range o.members {
		if v.Kind() == jsontext.KindNumber {
			numbers++
		}
	}
	switch {
	case numbers > 0 && numbers == len(o.members) && !o.has("model_max_length"):
		return "this is a vocab.json or added_tokens.json, which is only a part of a tokenizer; " + convert
	case o.has("tokenizer_class") || o.has("added_tokens_decoder") || o.has("model_max_length") || o.has("do_lower_case") || o.has("chat_template"):
		return "this is a tokenizer_config.json, which holds settings but no vocabulary; " + useSibling
	case o.has("model_type") || o.has("architectures"):
		return "this is a model's config.json; " + useSibling
	case o.has("unk_token") || o.has("eos_token") || o.has("cls_token"):
		return "this is a special_tokens_map.json; " + useSibling
	case o.has("config", "vocab"):
		return "this is Mistral's tekken.json; " + convert
	case o.has("error"):
		return "this is a server's error message, saved by a failed download; download the file again, or use hf://org/model"
	}
	return `model: missing or not an object; a tokenizer.json holds its vocabulary under "model"`
}
