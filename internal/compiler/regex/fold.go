package regex

import (
	"slices"
	"sync"

	"github.com/tokgen/tokgen/tables/ucd"
)

// caseTable groups the characters that are equal when case is ignored.
type caseTable struct {
	folded    map[rune]string   // of the characters that folding changes
	spellings map[string][]rune // the single characters that fold to a string
	long      []string          // the foldings of two characters, then those of three
}

var foldings = sync.OnceValue(func() *caseTable {
	t := &caseTable{folded: map[rune]string{}, spellings: map[string][]rune{}}
	for _, f := range ucd.Folds() {
		to := string(f.To)
		switch {
		case t.spellings[to] != nil:
		case len(f.To) == 1:
			t.spellings[to] = f.To
		default:
			t.long = append(t.long, to)
		}
		t.folded[f.From] = to
		t.spellings[to] = append(t.spellings[to], f.From)
	}
	slices.SortStableFunc(t.long, func(a, b string) int { return len([]rune(a)) - len([]rune(b)) })
	return t
})

// cases returns the single characters that equal r.
func (t *caseTable) cases(r rune) ucd.Set {
	to, ok := t.folded[r]
	if !ok {
		to = string(r)
	}
	return ucd.Of(t.spellings[to]...).Union(ucd.Of(r))
}

// closure adds to set the single characters that equal a member.
func (t *caseTable) closure(set ucd.Set) ucd.Set {
	var added []rune
	for _, equal := range t.spellings {
		if slices.ContainsFunc(equal, set.Contains) {
			added = append(added, equal...)
		}
	}
	return set.Union(ucd.Of(added...))
}

// class matches a member of set in any case, or else what one expands to, as ß does to ss.
func (t *caseTable) class(set ucd.Set) *node {
	either := alternate(class(t.closure(set)))
	for _, to := range t.long {
		if slices.ContainsFunc(t.spellings[to], set.Contains) {
			either.subs = append(either.subs, t.letters(to))
		}
	}
	if len(either.subs) == 1 {
		return either.subs[0]
	}
	return either
}

func (t *caseTable) letters(s string) *node {
	n := concat()
	for _, r := range s {
		n.subs = append(n.subs, class(t.cases(r)))
	}
	return n
}

// prefix matches the start of a run of literals, and says how many it stands for. Like
// Oniguruma it takes the longest group that one character folds to, and tries no other
// grouping: sss matches ßs but not sß.
func (t *caseTable) prefix(run []*node) (*node, int) {
	const longest = 3
	var folded []rune
	for _, n := range run[:min(longest, len(run))] {
		if n.op != opFolded {
			break
		}
		if to := []rune(t.folded[n.char]); len(to) == 1 {
			folded = append(folded, to[0])
		} else {
			folded = append(folded, n.char)
		}
	}
	for n := len(folded); n > 1; n-- {
		if to := string(folded[:n]); t.spellings[to] != nil {
			return alternate(t.letters(to), class(ucd.Of(t.spellings[to]...))), n
		}
	}
	char := run[0].char
	if to := t.folded[char]; len([]rune(to)) > 1 {
		return alternate(class(t.cases(char)), t.letters(to)), 1
	}
	return class(t.cases(char)), 1
}

// foldLiterals rewrites the literals that ignore case as classes.
func (p *parser) foldLiterals(n *node) *node {
	switch n.op {
	case opScope:
		return p.foldLiterals(n.subs[0])
	case opFolded:
		return p.foldLiterals(concat(n))
	case opConcat:
		out := concat()
		for run := flatten(nil, n); len(run) > 0; {
			sub := run[0]
			taken := 1
			if sub.op == opFolded {
				sub, taken = foldings().prefix(run)
				p.requireAdjacent(run[:taken])
			}
			out.subs = append(out.subs, p.foldLiterals(sub))
			run = run[taken:]
		}
		return out
	}
	for i, sub := range n.subs {
		n.subs[i] = p.foldLiterals(sub)
	}
	return n
}

// requireAdjacent refuses letters that fold together but are written apart, as in s(?:s).
// Whether Oniguruma joins those depends on the shape of its own tree.
func (p *parser) requireAdjacent(letters []*node) {
	for i, letter := range letters[1:] {
		if letters[i].to != letter.from {
			p.fail(letters[i].from, "letters that one character folds to must be written together")
		}
	}
}

// flatten appends the items of nested sequences.
func flatten(items []*node, n *node) []*node {
	if n.op != opConcat {
		return append(items, n)
	}
	for _, sub := range n.subs {
		items = flatten(items, sub)
	}
	return items
}
