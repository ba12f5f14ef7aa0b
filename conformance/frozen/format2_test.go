package frozen

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/conformance/frozen/v2/aliased"
	"github.com/tokgen/tokgen/conformance/frozen/v2/aligned"
	"github.com/tokgen/tokgen/conformance/frozen/v2/chains"
	"github.com/tokgen/tokgen/conformance/frozen/v2/fallback"
	"github.com/tokgen/tokgen/conformance/frozen/v2/families"
	"github.com/tokgen/tokgen/conformance/frozen/v2/fixed"
	"github.com/tokgen/tokgen/conformance/frozen/v2/gemma"
	"github.com/tokgen/tokgen/conformance/frozen/v2/lookahead"
	"github.com/tokgen/tokgen/conformance/frozen/v2/mapped"
	"github.com/tokgen/tokgen/conformance/frozen/v2/pieces"
	"github.com/tokgen/tokgen/conformance/frozen/v2/prefix"
	"github.com/tokgen/tokgen/conformance/frozen/v2/repeated"
	"github.com/tokgen/tokgen/conformance/frozen/v2/suffix"
	"github.com/tokgen/tokgen/conformance/frozen/v2/t5"
	"github.com/tokgen/tokgen/conformance/frozen/v2/verbatim"
	"github.com/tokgen/tokgen/conformance/frozen/v2/wrapped"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

func TestFormat2(t *testing.T) {
	checkFolder(t, "v2", map[string]*tok.Tokenizer{
		"aligned": aligned.Tokenizer, "chains": chains.Tokenizer, "fallback": fallback.Tokenizer, "families": families.Tokenizer,
		"fixed": fixed.Tokenizer, "gemma": gemma.Tokenizer, "mapped": mapped.Tokenizer,
		"prefix": prefix.Tokenizer, "t5": t5.Tokenizer, "verbatim": verbatim.Tokenizer,
		"wrapped": wrapped.Tokenizer,
	})
	// These have short cases alone.
	for name, tokenizer := range map[string]*tok.Tokenizer{
		"aliased": aliased.Tokenizer, "lookahead": lookahead.Tokenizer, "suffix": suffix.Tokenizer,
		"pieces": pieces.Tokenizer, "repeated": repeated.Tokenizer,
	} {
		cases, err := answers.Folder("v2").Cases(name)
		require.NoError(t, err)
		assert.NoError(t, check.Cases(tokenizer, cases), name)
	}
}

// The template has every kind of node.
func TestFormat2Chat(t *testing.T) {
	cases, err := answers.ReadLines[struct {
		Request chat.Request
		Text    string
		IDs     []tok.ID
	}]("v2/chat.jsonl")
	require.NoError(t, err)
	text, err := gemma.Chat.Render(&cases[0].Request)
	require.NoError(t, err)
	assert.Equal(t, cases[0].Text, text)
	ids, err := gemma.Chat.AppendEncode(nil, &cases[0].Request)
	require.NoError(t, err)
	assert.Equal(t, cases[0].IDs, ids)
	assert.Equal(t, []tok.ID{2, 5}, gemma.Tokenizer.StopIDs())
}
