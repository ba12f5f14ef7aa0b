package matcher

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
)

// Often says in how many of the texts around a seam something holds.
type Often int

// Sometimes is also the answer where neither of the others is proven.
const (
	Sometimes Often = iota
	Never
	Always
)

func often(never, always bool) Often {
	switch {
	case never:
		return Never
	case always:
		return Always
	}
	return Sometimes
}

// A Cut is what the matches do at a seam.
type Cut struct {
	// Independent says that, in every text, the matches are those of the two sides
	// searched apart, and that none is empty at the seam. The rest is set only then.
	Independent bool
	// Ends and Starts say whether a match ends at the seam, and whether one starts there.
	Ends, Starts Often
}

// Seam tells what the matches do between two characters, whatever surrounds them.
func (m *Matcher) Seam(s unit.Seam) Cut {
	if m.Automaton == nil {
		return literalCut(m.literal, string(s.Left), string(s.Right))
	}
	if m.seams == nil {
		m.seams = newSeams(m.Automaton)
	}
	return m.seams.cut(int(m.Classifier.Atom(s.Left)), int(m.Classifier.Atom(s.Right)))
}

func literalCut(literal, left, right string) Cut {
	if strings.Contains(literal, left+right) {
		return Cut{}
	}
	return Cut{
		Independent: true,
		Ends:        often(!strings.HasSuffix(literal, left), literal == left),
		Starts:      often(!strings.HasPrefix(literal, right), literal == right),
	}
}

// seams proves cuts between the atoms of one automaton, each pair once.
type seams struct {
	*regex.Automaton
	mayFail []bool
	known   []*Cut
}

func newSeams(a *regex.Automaton) *seams {
	return &seams{Automaton: a, mayFail: a.MayFail(), known: make([]*Cut, len(a.Atoms)*len(a.Atoms))}
}

func (s *seams) cut(left, right int) Cut {
	known := &s.known[left*len(s.Atoms)+right]
	if *known == nil {
		*known = new(s.prove(left, right))
	}
	return **known
}

// symbols returns the symbol of the left atom and those that the right one can have. It
// fails if the right side can change any symbol on the left.
func (s *seams) symbols(left, right int) (before int, after []int, ok bool) {
	if s.Earlier == nil {
		return left, []int{right}, true
	}
	alone := s.Earlier[0][left]
	for _, row := range s.Earlier {
		if s.Earlier[row[right]][left] != alone {
			return 0, nil, false
		}
		after = append(after, s.Symbol[row[right]])
	}
	slices.Sort(after)
	return s.Symbol[alone], slices.Compact(after), true
}

func (s *seams) prove(left, right int) Cut {
	before, after, ok := s.symbols(left, right)
	if !ok {
		return Cut{}
	}
	// Every run that reaches the seam must stop there as it would at the end of the text.
	neverEnds := true
	for _, row := range s.Next {
		arrived := s.Next[row[before].To]
		atEnd := arrived[s.End()]
		if slices.ContainsFunc(after, func(symbol int) bool { return arrived[symbol] != atEnd }) {
			return Cut{}
		}
		neverEnds = neverEnds && !atEnd.Accept
	}
	// A run from the seam must go as it would from the start of the text.
	first := s.Next[s.First()]
	neverStarts, alwaysStarts := true, true
	for _, symbol := range after {
		e := first[symbol]
		for _, inside := range [][]regex.Edge{s.Next[s.Starts[before]], s.Next[s.Retries[before]]} {
			if e != inside[symbol] || e.Accept || inside[s.End()].Accept {
				return Cut{}
			}
		}
		neverStarts = neverStarts && e.To == regex.Dead
		alwaysStarts = alwaysStarts && !s.mayFail[e.To]
	}
	// Unless an earlier match takes the left character, a run starts with it.
	alwaysEnds := !slices.ContainsFunc(slices.Concat(s.Starts, s.Retries), func(start int) bool {
		return !s.Next[s.Next[start][before].To][s.End()].Accept
	})
	return Cut{Independent: true, Ends: often(neverEnds, alwaysEnds), Starts: often(neverStarts, alwaysStarts)}
}
