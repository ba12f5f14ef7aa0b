package tekken_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
)

func TestSpecialTokensHaveTheirRanks(t *testing.T) {
	file := formattest.File(t, "tekken.json")
	listing := func(ranks ...any) []byte {
		const list = `{"special_tokens":[{"rank":%d,"token_str":"</s>"},{"rank":%d,"token_str":"[INST]"},{"rank":%d,"token_str":"<s>"}],`
		return append(fmt.Appendf(nil, list, ranks...), file[1:]...)
	}
	// The ids are those of mistral-common's get_special_token.
	for _, inst := range []uint32{0, 9} {
		parsed, err := formats.Parse(listing(2, inst, 1))
		require.NoError(t, err)
		ids := map[string]uint32{}
		for _, a := range parsed.Added {
			ids[a.Content] = a.ID
		}
		assert.Len(t, ids, 30)
		assert.Subset(t, ids, map[string]uint32{"<s>": 1, "</s>": 2, "[INST]": inst, "<SPECIAL_3>": 3})
	}
	for want, data := range map[string][]byte{
		"no other special token":     listing(2, 2, 1),
		"with ranks below":           listing(2, 30, 1),
		"version v11 must list them": bytes.Replace(file, []byte(`"v3"`), []byte(`"v11"`), 1),
	} {
		_, err := formats.Parse(data)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzTekken(f *testing.F) {
	var letters strings.Builder
	for b := range 256 {
		fmt.Fprintf(&letters, `{"rank":%d,"token_bytes":"%s"},`, b, base64.StdEncoding.EncodeToString([]byte{byte(b)}))
	}
	f.Add(`"config":{"pattern":"\\pL+|.","default_vocab_size":259,"default_num_special_tokens":2},"special_tokens":[{"rank":0,"token_str":"<s>"}]`,
		`{"rank":256,"token_bytes":"YWI="}`)
	f.Fuzz(func(t *testing.T, head, tokens string) {
		parsed, err := formats.Source{Data: []byte(`{` + head + `,"vocab":[` + letters.String() + tokens + `]}`)}.Parse()
		formattest.RequireOutcome(t, parsed, err)
	})
}
