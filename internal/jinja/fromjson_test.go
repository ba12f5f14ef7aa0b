package jinja_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja"
)

func FuzzParseJSON(f *testing.F) {
	f.Add(`{"a": [1, -0.5e+3, "\ud83d\ud83d\ude00\n\/", true, null], "a": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jinja.ParseJSON(text)
		if _, skipErr := new(jinja.JSONReader).Parse(text, "read"); err == nil || !strings.Contains(err.Error(), "limit") {
			require.Equal(t, err, skipErr, "what is skipped is checked alike")
		}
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
