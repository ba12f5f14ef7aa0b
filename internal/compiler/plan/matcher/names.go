package matcher

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/tables/ucd"
)

// nameSymbols returns the automaton's symbols, named for the reader of its code.
func nameSymbols(a *regex.Automaton) []Symbol {
	symbols := make([]Symbol, a.End()+1)
	for atom, set := range a.Atoms {
		if a.Earlier == nil {
			symbols[atom].set = set
		}
		has := map[int]bool{}
		for _, row := range a.Earlier {
			has[a.Symbol[row[atom]]] = true
		}
		for symbol := range has {
			symbols[symbol].set = symbols[symbol].set.Union(set)
		}
	}
	names := unit.Names{}
	for i, s := range symbols[:a.End()] {
		if len(s.set) > 0 {
			symbols[i].Name = names.Next(describe(s.set))
			symbols[i].Members = members(s.set)
		}
	}
	symbols[a.End()].Name = "End"
	return symbols
}

// landmarks name a set after the first sample that it holds all of. No name ends with a
// digit, so numbering them keeps them apart.
var landmarks = []struct{ name, sample string }{
	{"Char", "qQ0!\U0010FFFF"},
	{"Other", "\U0010FFFF"},
	{"Letter", "qQ"},
	{"Lower", "q"},
	{"Upper", "Q"},
	{"Digit", "0"},
	{"Blank", "\t"},
	{"Newline", "\n"},
	{"Space", " "},
	{"Punct", "!"},
	{"Apostrophe", "'"},
	{"Slash", "/"},
	{"Han", "中"},
	{"Script", "א"},
	{"Mark", "\u0301"},
	{"Letter", "я"},
	{"Punct", "。"},
}

// describe returns a word for a set that is not empty.
func describe(set ucd.Set) string {
	for _, l := range landmarks {
		if !strings.ContainsFunc(l.sample, func(r rune) bool { return !set.Contains(r) }) {
			return l.name
		}
	}
	switch r := set[0]; {
	case r >= 'a' && r <= 'z':
		return "Lower" + string(unicode.ToUpper(r))
	case r >= 'A' && r <= 'Z' && set.Contains(unicode.ToLower(r)):
		return "Letter" + string(r)
	case r >= 'A' && r <= 'Z':
		return "Upper" + string(r)
	}
	return "Class"
}

// members lists the first few runs of a set.
func members(set ucd.Set) string {
	const most = 5
	var runs []string
	for lo, hi := range set.Ranges() {
		if len(runs) == most {
			runs = append(runs, "and more")
			break
		}
		run := fmt.Sprintf("%+q", lo)
		if hi > lo {
			run += fmt.Sprintf("-%+q", hi)
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, " ")
}
