package chats

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/chat"
)

var plainRecords = []string{
	`[{"role":"user","content":"Hi"}]`,
	` {"id": [1, {"a": "\n"}], "messages": [{"content": "é\"\ud83d\ude42\ud83d", "role": "user"} , {"role": "assistant", "content": ""}], "tools": null} `,
	`{"messages": [{"role": "user", "content": "` + strings.Repeat(`a line\n`, 20) + `"}], "system": null, "n": -1.5e3}`,
}

// checkPlain reports whether the fast path took the record.
func checkPlain(t *testing.T, p *plainReader, record string) bool {
	messages := p.read([]byte(record), "messages")
	if messages == nil {
		return false
	}
	e := encoder{body: body{field: "messages"}}
	require.NoError(t, e.readAny([]byte(record)), record)
	want, err := e.request.MarshalJSON()
	require.NoError(t, err)
	got, err := chat.Request{Messages: messages, NoGenerationPrompt: true}.MarshalJSON()
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), record)
	return true
}

func TestThePlainReaderEqualsItsTwin(t *testing.T) {
	p := newPlainReader()
	pieces := []string{"", " ", ",", "}", "]", "{", "[", `"`, `\`, ":", "null", "1", `"role": "x", `, `"tools": [{}], `, `"messages": [], `, `"system": "s", `}
	random := rand.New(rand.NewPCG(1, 2))
	taken := 0
	for _, record := range plainRecords {
		assert.True(t, checkPlain(t, &p, record), record)
		for range 4000 {
			at := random.IntN(len(record))
			changed := record[:at] + pieces[random.IntN(len(pieces))] + record[at+random.IntN(2):]
			if utf8.ValidString(changed) && checkPlain(t, &p, changed) {
				taken++
			}
		}
	}
	assert.Greater(t, taken, 1000)
}

func FuzzPlainReader(f *testing.F) {
	for _, record := range plainRecords {
		f.Add(record)
	}
	f.Fuzz(func(t *testing.T, record string) { checkPlain(t, new(newPlainReader()), record) })
}
