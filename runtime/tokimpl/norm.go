package tokimpl

import "github.com/tokgen/tokgen/internal/engine/norm"

// The normalizers and their tables.
type (
	CharMap        = norm.CharMap
	CharTrie       = norm.CharTrie
	NormSequence   = norm.NormSequence
	Precompiled    = norm.Precompiled
	Prepend        = norm.Prepend
	Sieve          = norm.Sieve
	SpaceRuns      = norm.SpaceRuns
	SpellBytes     = norm.SpellBytes
	ReplaceMatches = norm.ReplaceMatches
	TrimSpace      = norm.TrimSpace
	UnicodeForm    = norm.UnicodeForm
)
