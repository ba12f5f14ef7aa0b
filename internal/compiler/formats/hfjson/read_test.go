package hfjson

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// loading is what conformance/record_loading.py recorded from the reference.
type loading struct {
	Spellings map[string]struct{ File, Saved json.RawMessage }
	Scores    map[string]string
}

func recorded(tb testing.TB) (l loading) {
	data, err := os.ReadFile("testdata/loading.json")
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(data, &l))
	return l
}

func mustParse(tb testing.TB, data []byte) *spec.Tokenizer {
	root, err := jsondoc.Read(data)
	require.NoError(tb, err)
	parsed := Read(root.Object())
	require.NoError(tb, root.Err)
	parsed.Warnings = root.Warnings
	return parsed
}

// The reference saves a file with every type, default and id spelled out.
func TestSpellingsLoadAsTheReferenceSavesThem(t *testing.T) {
	for name, c := range recorded(t).Spellings {
		t.Run(name, func(t *testing.T) {
			got, want := mustParse(t, c.File), mustParse(t, c.Saved)
			var saved struct {
				Model struct{ Type string }
				Post  struct{ Type string } `json:"post_processor"`
				Added []struct {
					ID             uint32
					Content        string
					LStrip, RStrip bool
				} `json:"added_tokens"`
			}
			require.NoError(t, json.Unmarshal(c.Saved, &saved))
			assert.Equal(t, saved.Model.Type, got.Model.Type)
			for _, p := range got.PostProcessors {
				assert.Equal(t, saved.Post.Type, p.Type)
			}
			require.Len(t, got.Added, len(saved.Added))
			for i, a := range saved.Added {
				assert.Equal(t, spec.AddedToken{Path: got.Added[i].Path, ID: a.ID, Content: a.Content, LStrip: a.LStrip, RStrip: a.RStrip}, got.Added[i])
			}
			assert.Equal(t, name == "unknown types", len(got.Warnings) > 0)
			got.Added, want.Added = nil, nil
			got.Warnings = nil
			assert.Equal(t, want, got)
		})
	}
}

func TestRepeats(t *testing.T) {
	flags := `"single_word":false,"lstrip":false,"rstrip":false,"normalized":false`
	got := mustParse(t, []byte(`{"model":{"vocab":{"a":7,"b":1,"a":0,"b":1},"merges":[]},"added_tokens":[
		{"id":0,"content":"X","special":true,`+flags+`},{"id":0,"content":"X","special":false,`+flags+`}]}`))
	assert.Equal(t, []spec.Token{{Text: "a", ID: 0}, {Text: "b", ID: 1}}, got.Model.Vocab)
	assert.Equal(t, []spec.AddedToken{{Path: "added_tokens[1]", ID: 2, Content: "X", Special: true}}, got.Added)
}
