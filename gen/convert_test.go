package gen_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/gen/gentest"
)

func TestConvertKeepsATokenThatOnlyTheTemplateMakesAControlToken(t *testing.T) {
	source := gen.Source{Data: []byte(`{
		"added_tokens": [{"id": 2, "content": "USER", "special": false, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false}],
		"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "a": 1}}}`)}
	source.Beside = map[string][]byte{"chat_template.jinja": []byte("USER{{ messages[0].content }}")}
	converted, err := gen.Convert(source, gen.Options{})
	require.NoError(t, err)
	assert.True(t, gentest.Load(t, converted).IsControl(2))
}
