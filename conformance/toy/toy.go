// Package toy makes small tokenizers for tests of chat templates.
package toy

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Config is the tokenizer_config.json that goes with a Tokenizer.
const Config = `{"bos_token": "<s>", "eos_token": "</s>"}`

var tag = regexp.MustCompile(`<\|"\|>|<[|｜/]*[\pL_][\pL\d_:▁|｜-]*>|\[/?[A-Z][A-Z_]{2,}\]`)

// Tags returns what looks like a control token in a template.
func Tags(template string) []string { return tag.FindAllString(template, -1) }

// Tokenizer returns a tokenizer.json with a token for each byte, whose id is its value. <s>, </s>
// and controls are its special tokens.
func Tokenizer(tb testing.TB, controls ...string) []byte {
	type object = map[string]any
	vocab := object{}
	for b := range 256 {
		vocab[string(format.ByteChar(byte(b)))] = b
	}
	controls = slices.Concat(controls, []string{"<s>", "</s>"})
	slices.Sort(controls)
	var added []object
	for i, text := range slices.Compact(controls) {
		added = append(added, object{
			"id": 256 + i, "content": text, "special": true,
			"single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
		})
	}
	bytes := object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false}
	data, err := json.Marshal(object{
		"version":       "1.0",
		"added_tokens":  added,
		"pre_tokenizer": bytes,
		"decoder":       bytes,
		"model":         object{"type": "BPE", "vocab": vocab, "merges": []string{}},
	})
	require.NoError(tb, err)
	return data
}

// Plan compiles a tokenizer.json with a template and Config.
func Plan(tokenizer []byte, template string) (*plan.Plan, error) {
	return plan.CompileSource(formats.Source{
		Data:           tokenizer,
		Template:       []byte(template),
		TemplateOrigin: "template",
		Beside:         map[string][]byte{transformers.ConfigFile: []byte(Config)},
	}, false)
}

// Chat compiles a template with a Tokenizer in which its Tags are control tokens.
func Chat(tb testing.TB, template string) *chat.Template {
	return ChatOn(tb, Tokenizer(tb, Tags(template)...), template)
}

// ChatOn compiles a template with a tokenizer.json.
func ChatOn(tb testing.TB, tokenizer []byte, template string) *chat.Template {
	p, err := Plan(tokenizer, template)
	require.NoError(tb, err, strings.SplitN(template, "\n", 2)[0])
	return &chat.Template{Tokenizer: &tok.Tokenizer{Impl: p.Pipeline()}}
}
