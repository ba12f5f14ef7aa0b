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

// nameConstants gives each control token a name made of its ASCII letters and digits, with End for
// a closing tag and Start for the tag that it closes. Every name is Token and then a capital or a
// digit, which no other name in the package is.
func nameConstants(tokens []addedToken) []Constant {
	constants, owner, named, texts := shortNames(tokens), map[string]uint32{}, map[uint32]bool{}, map[string]bool{}
	for _, c := range constants {
		owner[c.Name], named[c.ID] = c.ID, true
	}
	for _, a := range tokens {
		texts[a.Content] = true
	}
	for _, a := range tokens {
		name, tag := "Token"+cmp.Or(camelCase(a.Content), "ID"+strconv.Itoa(int(a.ID))), ""
		if lead := len(a.Content) - len(strings.TrimLeft(a.Content, "<[|｜")); strings.HasPrefix(a.Content[lead:], "/") {
			tag = "End"
		} else if texts[a.Content[:lead]+"/"+a.Content[lead:]] {
			tag = "Start"
		}
		names := []string{name + tag}
		if tag == "Start" && !named[a.ID] {
			names = append(names, name)
		}
		for i, name := range names {
			id, taken := owner[name]
			if !a.control || tag == "" && named[a.ID] || taken && (id == a.ID || i > 0) {
				continue
			}
			if taken {
				name += "_" + strconv.Itoa(int(a.ID))
			}
			if _, taken := owner[name]; !taken {
				constants, owner[name] = append(constants, Constant{name, a.Content, a.ID}), a.ID
			}
		}
	}
	slices.SortStableFunc(constants, func(a, b Constant) int { return cmp.Compare(a.ID, b.ID) })
	return constants
}

// shortNames are those of the special tokens that are not numbered. Programs depend on them, so
// they are given out first.
func shortNames(tokens []addedToken) []Constant {
	var all []Constant
	stems := map[string]int{}
	for _, a := range tokens {
		if name := camelCase(a.Content); a.Special && name != "" {
			all = append(all, Constant{"Token" + name, a.Content, a.ID})
			if stem, numbered := cutNumber(name); numbered {
				stems[stem]++
			}
		}
	}
	var constants []Constant
	owner := map[string]uint32{}
	for _, c := range all {
		if _, taken := owner[c.Name]; !taken {
			owner[c.Name] = c.ID
		}
	}
	for _, c := range all {
		if stem, numbered := cutNumber(c.Name[len("Token"):]); numbered && (stems[stem] > 1 || isPlaceholder(c.Text)) {
			continue
		}
		if owner[c.Name] != c.ID {
			// A closing tag reads best with End. An underscore is in no other name.
			if _, taken := owner[c.Name+"End"]; !taken && strings.Contains(c.Text, "/") {
				c.Name += "End"
			} else {
				c.Name += "_" + strconv.Itoa(int(c.ID))
			}
			owner[c.Name] = c.ID
		}
		constants = append(constants, c)
	}
	return constants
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

func cutNumber(name string) (stem string, numbered bool) {
	stem = strings.TrimRight(name, "0123456789")
	return stem, stem != name
}

// isPlaceholder reports whether a token's last word is a number, as in <SPECIAL_14>.
func isPlaceholder(text string) bool {
	all := words(text)
	stem, _ := cutNumber(all[len(all)-1])
	return stem == ""
}
