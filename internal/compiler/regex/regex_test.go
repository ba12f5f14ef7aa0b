package regex

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/tables/ucd"
)

const cl100k = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

// The checksums are of the runs of scalar values that the reference matches.
func TestClassesEqualReferenceOnEveryCodePoint(t *testing.T) {
	data, err := os.ReadFile("testdata/classes.tsv")
	require.NoError(t, err)
	require.NotEmpty(t, data)
	for line := range strings.Lines(string(data)) {
		pattern, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		n, err := parse(pattern, nil, &budget{})
		require.NoError(t, err)
		n = flatten(nil, n)[0]
		require.Equal(t, opClass, n.op, pattern)

		// With the surrogates closed up, a run may continue across them.
		var runs ucd.Set
		const hole, size = 0xD800, 0x800
		for lo, hi := range n.set.Intersect(ucd.Range(hole, hole+size-1).Complement()).Ranges() {
			if lo == hole+size && runs.Contains(hole-1) {
				lo = hole
			}
			runs = runs.Extend(lo, hi)
		}
		sum := crc32.NewIEEE()
		for lo, hi := range runs.Ranges() {
			fmt.Fprintf(sum, "%d-%d ", lo, hi)
		}
		assert.Equal(t, want, fmt.Sprintf("%08x", sum.Sum32()), pattern)
	}
}

func TestEqualIgnoresSpelling(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{cl100k, `'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{Letter}++|(?>\p{N}{1,3})| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s*[\r\n]|\s+(?!\S)|\s`, true},
		{cl100k, strings.Replace(cl100k, `{1,3}`, `{1,3}+`, 1), false},
		{cl100k, strings.Replace(cl100k, `(?i:`, `(?:`, 1), false},
		{cl100k, strings.Replace(cl100k, `\s*[\r\n]+`, `\s++\z|\s*[\r\n]+`, 1), false},
		{`\d|[a-c]+`, `(?:c|[ab])[abc]*|\p{Nd}`, true},
		{`a|ab`, `a`, true},
		{`ab|a`, `ab?`, true},
		{`a(?=b)b`, `ab`, true},
		{`(?<=a)b|b`, `b`, true},
		{`\s+$`, `\s+\z`, false},
		{`a`, `b`, false},
	} {
		assert.Equal(t, c.equal, MustCompile(c.a).Equal(MustCompile(c.b)), "%s and %s", c.a, c.b)
	}
}

func TestShapeOfCl100k(t *testing.T) {
	a := MustCompile(cl100k)
	assert.Equal(t, 16, a.States())
	assert.Len(t, a.Atoms, 11)
	assert.Nil(t, a.Earlier)
	assert.Equal(t, a.AtomOf('s'), a.AtomOf('ſ'))
	assert.Equal(t, a.AtomOf(0xFFFD), a.AtomOf(0xD800))
}

func TestTiles(t *testing.T) {
	for pattern, want := range map[string]bool{
		cl100k: true, `\O`: true, `\s+|\S`: true, `.`: false, `\O*`: false, `\O\O`: false, `\b\O`: false,
	} {
		assert.Equal(t, want, MustCompile(pattern).Tiles(), pattern)
	}
}

func TestCompileWithNamesFurtherSets(t *testing.T) {
	a, err := CompileWith(`\p{Mine}+|[^\p{Mine}]`, map[string]func() ucd.Set{"Mine": func() ucd.Set { return ucd.Of('a', 'c', 'e') }})
	require.NoError(t, err)
	assert.True(t, a.Equal(MustCompile(`[ace]+|[^ace]`)))
}

func TestRefusalsGiveThePosition(t *testing.T) {
	for _, c := range []struct {
		pattern  string
		position int
		problem  string
	}{
		{`é(a`, 2, "missing )"},
		{`ab)`, 3, "unmatched )"},
		{`a[b`, 2, "missing ]"},
		{`a|*`, 3, "nothing to repeat"},
		{`a\`, 2, "backslash"},
		{`(a)\1`, 4, "back-references"},
		{`a\K`, 2, `\K is not supported`},
		{`a(?s:.)`, 2, "unsupported group"},
		{`(?~a)`, 1, "unsupported group"},
		{`a(?<=bc)`, 2, "one character of lookbehind"},
		{`(a?)+`, 5, "can be empty"},
		{`a\b+`, 4, "assertion"},
		{`a{1001}`, 2, "above 1000"},
		{`[a\p{Klingon}]`, 3, `unknown property "Klingon"`},
		{`[[:lettre:]]`, 2, "POSIX"},
		{`[az-a]`, 3, "backwards"},
		{`[\d-a]`, 2, "start with a set"},
		{`\x{110000}`, 1, "code point"},
		{`\xE9`, 1, "UTF-8"},
		{`a(?=\G)`, 5, `\G`},
		{`(?:a\G)++`, 5, `\G`},
		{`(?i)(?:.s)s`, 9, "written together"},
		{`(?i)ff{1}(?:i)`, 6, "written together"},
		{`a|\G`, 3, `\G`},
		{strings.Repeat("(", 100), 65, "nested"},
		{strings.Repeat("[", 100), 65, "nested"},
		{"a" + strings.Repeat("{1}", 100), 194, "nested"},
	} {
		_, err := Compile(c.pattern)
		var syntax *SyntaxError
		if assert.ErrorAs(t, err, &syntax, c.pattern) {
			assert.Equal(t, c.position, syntax.Position, c.pattern)
			assert.Contains(t, syntax.Problem, c.problem)
		}
	}
}

func TestLimits(t *testing.T) {
	var distinct strings.Builder
	for r := range rune(MaxAtoms) {
		distinct.WriteRune('一' + r)
	}
	for pattern, problem := range map[string]string{
		`[ab]*a[ab]{20}`:      "automaton states",
		`(?=[ab]{20}a)`:       "automaton states",
		`a{1000}{1000}{1000}`: "parts",
		strings.Repeat("(?>", 60) + "a" + strings.Repeat(")", 60): "parts",
		distinct.String():                 "classes of characters",
		strings.Repeat(`\w`, 3000):        "too complex",
		strings.Repeat("a", maxPattern+1): "bytes",
		"\xff":                            "UTF-8",
	} {
		_, err := Compile(pattern)
		assert.ErrorContains(t, err, problem, "%.30s", pattern)
	}
}
