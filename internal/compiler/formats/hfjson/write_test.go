package hfjson

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func TestWrittenFilesReadAsTheirSource(t *testing.T) {
	files := map[string][]byte{}
	for _, name := range answers.Testdata().Names() {
		files[name], _ = answers.Testdata().Tokenizer(name)
	}
	for name, c := range recorded(t).Spellings {
		files[name] = c.Saved
	}
	for name, data := range files {
		want := mustParse(t, data)
		written, warnings, err := Write(want)
		require.NoError(t, err)
		assert.Empty(t, warnings)
		withoutPaths := regexp.MustCompile(`Path:"[^"]*"`)
		spell := func(t *spec.Tokenizer) string {
			return withoutPaths.ReplaceAllString(fmt.Sprintf("%#v", []any{
				t.Added, t.Normalizers, t.PreTokenizers, t.Model, t.PostProcessors, t.Decoders, t.HasDecoder,
			}), "")
		}
		got := mustParse(t, written)
		assert.Equal(t, spell(want), spell(got), name)
		assert.Equal(t, []any{want.Truncation, want.Padding}, []any{got.Truncation, got.Padding}, name)
	}
}
