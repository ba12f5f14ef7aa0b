package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Constant names a control token in the generated package.
type Constant struct {
	Name, Text string
	ID         uint32
}

// nameConstants gives each control token one name, made of its ASCII letters and digits, with End
// for a closing tag and Start for the tag that it closes. Every name is Token and then a capital or
// a digit, which no other name in the package is. On a clash a special token keeps the name, or
// else the one with the lowest id, and the others get their id after an underscore.
func nameConstants(tokens []addedToken) []Constant {
	texts := map[string]bool{}
	for _, a := range tokens {
		texts[a.Content] = true
	}
	var constants []Constant
	taken := map[string]bool{}
	for _, a := range tokens {
		if tagSuffix(a.Content, texts) != "" {
			taken["Token"+camelCase(a.Content)] = true // it would be mistaken for the tag
		}
	}
	named := map[uint32]bool{}
	for _, special := range []bool{true, false} {
		for _, a := range tokens {
			if !a.control || a.Special != special || named[a.ID] {
				continue
			}
			id := strconv.Itoa(int(a.ID))
			name := "Token" + cmp.Or(camelCase(a.Content), "ID"+id) + tagSuffix(a.Content, texts)
			if taken[name] {
				name += "_" + id
			}
			taken[name] = true
			named[a.ID] = true
			constants = append(constants, Constant{name, a.Content, a.ID})
		}
	}
	slices.SortFunc(constants, func(a, b Constant) int { return cmp.Compare(a.ID, b.ID) })
	return constants
}

// tagSuffix says whether text is a closing tag, or one that another of texts closes.
func tagSuffix(text string, texts map[string]bool) string {
	name := strings.TrimLeft(text, "<[|｜")
	bracket := text[:len(text)-len(name)]
	switch {
	case strings.HasPrefix(name, "/"):
		return "End"
	case texts[bracket+"/"+name]:
		return "Start"
	}
	return ""
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

func camelCase(text string) string {
	var b strings.Builder
	for _, word := range words(text) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}
