package jinja

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlainRunEqualsItsTwin(t *testing.T) {
	for first := range 256 {
		for second := range 256 {
			text := []byte("words, and more words")
			text[first%9] = byte(first)
			text[first%9+1+second%2] = byte(second)
			if plainRun(string(text)) != plainRunByBytes(string(text)) {
				t.Fatalf("%q", text)
			}
		}
	}
}

func TestStringsAreThoseOfEncodingJSON(t *testing.T) {
	pieces := []string{
		"a", "some words ", "é", `\n`, `\\`, `\"`, `\/`, `\b\f\r\t`, `\u00e9`, `\uABcd`, `\ud83d`, `\ude42`, `\u0000`,
		`\`, `"`, "\n", `\u12`, `\u00g0`, `\u:000`, "\\u`000", `\x`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var inside strings.Builder
		for range random.IntN(8) {
			inside.WriteString(pieces[random.IntN(1+random.IntN(len(pieces)))])
		}
		text := `"` + inside.String() + `"`
		var want string
		wantErr := json.Unmarshal([]byte(text), &want)
		got, err := ParseJSON(text)
		require.Equal(t, wantErr == nil, err == nil, text)
		require.Equal(t, want, got.Text(), text)

		var r JSONReader
		data := []byte(`{"\tskipped": ` + text + `, "read": [` + text + `, ` + text + `]}`)
		if got, err = r.ParseBytes(data, "read"); wantErr == nil {
			require.NoError(t, err, text)
			clear(data)
			require.Equal(t, []Value{Untrusted(want), Untrusted(want)}, got.Get("read").Items(), text)
			require.Equal(t, []string{`"\tskipped": ` + text}, r.Skipped)
		}
	}
}
