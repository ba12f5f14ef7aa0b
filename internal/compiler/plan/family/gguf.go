package family

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/ucd"
)

// asGGUF returns f as llama.cpp has it, where only ASCII has case and Unicode is older. That needs
// only other atoms.
func (f family) asGGUF() family {
	letters := property("L").Intersect(ucd.Range(0x80, unicode.MaxRune))
	first := []class{{letters, bitsplit.Letter}}
	if strings.Contains(f.patterns[0], `\p{Ll}`) {
		first = []class{{letters, bitsplit.Letter | roleCaseless}}
	}
	f.name += " as llama.cpp spells it"
	f.classes = slices.Concat([]class{{unicode16(), bitsplit.Punct}}, first, f.classes)
	f.patterns = []string{gguf.Pattern(strings.NewReplacer(
		contractionPattern, `(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])`,
		`\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}`, `\p{L}\p{M}&&[^a-z]`,
		`\p{Ll}\p{Lm}\p{Lo}\p{M}`, `\p{L}\p{M}&&[^A-Z]`,
	).Replace(f.patterns[0]))}
	return f
}

var unicode16 = sync.OnceValue(func() ucd.Set {
	atoms := pretokenizer.MustCompile(gguf.Unicode16).Atoms
	return atoms[slices.IndexFunc(atoms, func(s ucd.Set) bool { return !s.Contains('a') })]
})
