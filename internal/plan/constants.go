package plan

import (
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/spec"
)

// A Constant names a special token in the generated package.
type Constant struct {
	Name, Text string
	ID         uint32
}

// nameConstants names the special tokens after their ASCII letters and digits. Every name is
// Token and then a capital or a digit, which no other name in the package is.
func nameConstants(t *spec.Tokenizer) []Constant {
	var all []Constant
	stems := map[string]int{}
	for _, a := range t.Added {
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
