package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A backtracker is the slow and obvious twin of an Automaton.
type backtracker struct {
	text   []rune
	origin int
	steps  int
}

const maxSteps = 100_000

// match tries each way that n can match at i, best first, until then accepts one.
func (b *backtracker) match(n *node, i int, then func(int) bool) bool {
	if b.steps++; b.steps > maxSteps {
		return false
	}
	switch n.op {
	case opClass:
		return i < len(b.text) && n.set.Contains(b.text[i]) && then(i+1)
	case opBehind:
		return i > 0 && n.set.Contains(b.text[i-1]) && then(i)
	case opOrigin:
		return i == b.origin && then(i)
	case opAhead:
		return b.first(n.subs[0], i) >= 0 != n.negated && then(i)
	case opAtomic:
		end := b.first(n.subs[0], i)
		return end >= 0 && then(end)
	case opAlternate:
		return slices.ContainsFunc(n.subs, func(sub *node) bool { return b.match(sub, i, then) })
	case opRepeat:
		return b.repeat(n, 0, i, then)
	}
	if len(n.subs) == 0 {
		return then(i)
	}
	return b.match(n.subs[0], i, func(j int) bool { return b.match(concat(n.subs[1:]...), j, then) })
}

func (b *backtracker) repeat(n *node, count, i int, then func(int) bool) bool {
	stop := func() bool { return count >= n.min && then(i) }
	again := func() bool {
		return count != n.max && b.match(n.subs[0], i, func(j int) bool { return b.repeat(n, count+1, j, then) })
	}
	if n.lazy {
		return stop() || again()
	}
	return again() || stop()
}

// first returns the end of the best match at i, or -1.
func (b *backtracker) first(n *node, i int) int {
	end := -1
	b.match(n, i, func(j int) bool { end = j; return true })
	return end
}

// symbolsOf returns the symbol of each character and of the end of the text.
func symbolsOf(a *Automaton, text []rune) []int {
	symbols := mapped(text, a.AtomOf)
	state := 0
	for i := len(text) - 1; i >= 0 && a.Earlier != nil; i-- {
		state = a.Earlier[state][symbols[i]]
		symbols[i] = a.Symbol[state]
	}
	return append(symbols, a.End())
}

// runAt returns the end of the automaton's match at start, or -1.
func runAt(a *Automaton, starts, symbols []int, start int) int {
	end := -1
	for i, state := start, starts[symbols[(start+len(symbols)-1)%len(symbols)]]; state != Dead; i++ {
		e := a.Next[state][symbols[i]]
		if state = e.To; e.Accept {
			end = i
		}
	}
	return end
}

func requireTwinsAgree(t *testing.T, a *Automaton, text string) {
	tree, err := parse(a.Pattern, nil, &budget{})
	require.NoError(t, err)
	b := &backtracker{text: []rune(text)}
	symbols := symbolsOf(a, b.text)
	for start := range symbols {
		for back, starts := range [][]int{a.Starts, a.Retries} {
			b.origin = max(start-back, 0)
			want := b.first(tree, start)
			if b.steps > maxSteps {
				return
			}
			if got := runAt(a, starts, symbols, start); got != want {
				require.Equal(t, want, got, "%q on %q at %d, from %d", a.Pattern, text, start, b.origin)
			}
		}
	}
}

func oneOf(rng *rand.Rand, choices string) string {
	fields := strings.Fields(choices)
	return fields[rng.IntN(len(fields))]
}

func randomPattern(rng *rand.Rand, depth int) string {
	var pattern strings.Builder
	for i := range 1 + rng.IntN(4) {
		if i > 0 && rng.IntN(4) == 0 {
			pattern.WriteString("|")
		}
		switch kind := rng.IntN(10); {
		case kind == 0:
			pattern.WriteString(oneOf(rng, `^ $ \b \B \A \z \Z \G (?<=a) (?<![b\n])`))
			continue
		case kind == 1 && depth > 0:
			pattern.WriteString(oneOf(rng, `(?= (?!`) + randomPattern(rng, depth-1) + ")")
			continue
		case kind < 5 && depth > 0:
			pattern.WriteString(oneOf(rng, `(?: (?>`) + randomPattern(rng, depth-1) + ")")
		default:
			pattern.WriteString(oneOf(rng, `a a b b é \n . [ab] [^a] \s`))
		}
		if rng.IntN(5) < 2 {
			pattern.WriteString(oneOf(rng, `? * + ?? *? +? ?+ *+ ++ {2} {1,3} {2,} {,2}? {3,1}`))
		}
	}
	return pattern.String()
}

func TestAutomatonEqualsBacktracker(t *testing.T) {
	const patterns = 1000
	rng := rand.New(rand.NewPCG(1, 2))
	compiled := 0
	for range patterns {
		a, err := Compile(randomPattern(rng, 2))
		if err != nil {
			continue
		}
		compiled++
		for range 10 {
			text := make([]rune, rng.IntN(12))
			for i := range text {
				text[i] = []rune("aaabbé\n ")[rng.IntN(8)]
			}
			requireTwinsAgree(t, a, string(text))
		}
	}
	require.Greater(t, compiled, patterns/2)
}

func FuzzCompile(f *testing.F) {
	for _, pattern := range []string{
		`(?i:'s|'re)| ?[a-z]+|\s+(?!\S)`, `1{1,3}(?=(?:1{3})*$)|\G2`, `(?i)[ß-ÿ&&[^\x{41}]]ss`, `(?<n>\xC3\xA9|\141)*?`,
		"(?x: a{,2}? # b\n(?#c) )", `(?<!^|\s)(?>a|ab)++\R\Z`, `[[:^xdigit:]]\p{Zs}`,
	} {
		f.Add(pattern, "It's 1234  ßSsé\r\nab")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if len(pattern) > 40 || len(text) > 40 { // which keeps a run short
			return
		}
		if a, err := Compile(pattern); err == nil {
			requireTwinsAgree(t, a, text)
		}
	})
}
