package tokimpl

import "github.com/tokgen/tokgen/internal/engine/pretok"

// Pre-tokenizers.
type (
	ByteAlphabet   = pretok.ByteAlphabet
	FixedLength    = pretok.FixedLength
	KeepMatches    = pretok.KeepMatches
	MarkedWords    = pretok.MarkedWords
	Metaspace      = pretok.Metaspace
	PrefixSpace    = pretok.PrefixSpace
	SplitStretches = pretok.SplitStretches
	UnicodeScripts = pretok.UnicodeScripts
)

// ScriptRow is the row size of a UnicodeScripts table.
const ScriptRow = pretok.ScriptRow
