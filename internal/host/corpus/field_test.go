package corpus

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzRecord holds the fast parser to encoding/json.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{`{"text":"a\n\"é\u00e9"}`, `{"text":"\ud800 \ud83d\ude42","n":[-1.5e3,true,null]}`, `{"text":"\ud83d\ud83d\ude00"}`, `{"text":"a"}x`, `{}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if !utf8.Valid(line) {
			return
		}
		var record map[string]json.RawMessage
		var want *string
		valid := json.Unmarshal(line, &record) == nil && json.Unmarshal(record["text"], &want) == nil && want != nil
		if !valid && (bytes.Contains(line, []byte("NaN")) || bytes.Contains(line, []byte("Infinity"))) {
			return // Python's, which encoding/json does not know
		}
		got, err := (&recordParser{field: "text"}).text(bytes.Clone(line))
		require.Equal(t, valid, err == nil, "%q: %v", line, err)
		if valid {
			require.Equal(t, *want, string(got))
		}
	})
}
