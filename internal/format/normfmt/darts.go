package normfmt

// The fields of a unit in a darts-clone trie, which SentencePiece stores its rules in.
const (
	DartsLabel   = 1<<31 | 0xFF
	DartsHasLeaf = 1 << 8
	DartsValue   = 1<<31 - 1
)

// MaxDartsKey bounds a walk, since a damaged trie can have cycles.
const MaxDartsKey = 256

// DartsOffset returns what leads from a unit's place to its children, by exclusive or.
func DartsOffset(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
