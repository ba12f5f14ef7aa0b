package dataset

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAManifestIsReadAsToolsSaveIt(t *testing.T) {
	read := func(content string) (*Manifest, error) {
		return ReadManifest(filepath.Join(restore(t, map[string]string{"m.json": content}), "m.json"))
	}
	want := &Manifest{Inputs: []Input{{Path: "a", Skipped: 2}}, Shards: []Shard{{Files: []string{"m.bin"}, Tokens: 7}}}
	var members map[string]any
	require.NoError(t, json.Unmarshal(want.Encode(), &members))
	sorted, err := json.Marshal(members)
	require.NoError(t, err)
	for _, content := range []string{string(want.Encode()), "\uFEFF" + string(sorted)} {
		got, err := read(content)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for content, message := range map[string]string{
		`{"complete": true}`:     "not the manifest",
		`{"tokgen_dataset": 2}`:  "a later tokgen",
		`{"tokgen_dataset": 1, `: "damaged",
		`{"tokgen_dataset": 1, "shards": [{"end": {"input": 3}}]}`: "outside the inputs",
	} {
		_, err := read(content)
		assert.ErrorContains(t, err, message)
	}
}
