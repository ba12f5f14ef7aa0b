package tekken_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
)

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
