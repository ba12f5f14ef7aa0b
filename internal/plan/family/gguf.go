package family

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/ucd"
)

// asGGUF returns f as llama.cpp has it, where only ASCII has case and o200k's words take no
// marks. That needs only other atoms.
func (f family) asGGUF() family {
	letters := property("L").Intersect(ucd.Range(0x80, unicode.MaxRune))
	first := []class{{letters, bitsplit.Letter}}
	if strings.Contains(f.patterns[0], `\p{Ll}`) {
		first = []class{{letters, bitsplit.Letter | roleCaseless}, {property("M"), bitsplit.Punct}}
	}
	f.name, f.classes = f.name+" as llama.cpp spells it", slices.Concat(first, f.classes)
	f.patterns = []string{strings.NewReplacer(
		contractionPattern, `(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])`,
		`\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}`, `\p{L}&&[^a-z]`,
		`\p{Ll}\p{Lm}\p{Lo}\p{M}`, `\p{L}&&[^A-Z]`,
	).Replace(f.patterns[0])}
	return f
}
