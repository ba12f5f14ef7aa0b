package jinja_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
)

func FuzzRender(f *testing.F) {
	snippets, err := os.ReadFile("../../runtime/chat/testdata/snippets.txt")
	require.NoError(f, err)
	for line := range strings.Lines(string(snippets)) {
		f.Add(line)
	}
	variables, err := jinja.ParseJSON(`{"s": "Héllo", "w": " a b ", "l": [3, 1, 2], "d": {"z": 1.0, "a": [null]}, "p": [{"name": "a", "age": 1}]}`)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, source string) {
		tree, err := parse.Template(source)
		if err != nil {
			return
		}
		jinja.Render(jinja.Decode(tree.Encode()), variables.Get, time.Time{}, func(out *jinja.Text) {
			require.IsIncreasing(t, append(append([]int{-1}, out.Doubted...), len(out.Bytes)+1))
		})
	})
}

func FuzzParseJSON(f *testing.F) {
	f.Add(`{"a": [1, -0.5e+3, "\ud83d\ud83d\ude00\n\/", true, null], "a": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jinja.ParseJSON(text)
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil || strings.Count(text, "[")+strings.Count(text, "{") >= jinja.MaxDepth {
			// Python also reads NaN and Infinity, and numbers of any size.
			require.True(t, err != nil || json.Valid([]byte(text)) || strings.ContainsAny(text, "NI"))
			return
		}
		require.NoError(t, err)
		again, _ := v.AppendJSON(nil)
		require.NoError(t, json.Unmarshal(again, &got))
		require.Equal(t, want, got)
	})
}
