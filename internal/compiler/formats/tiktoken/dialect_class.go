package tiktoken

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

var (
	property   = regexp.MustCompile(`^\\([pP])(?:([A-Za-z])|\{(?i:(?:gc|general_?category|sc|script)[=:])?([\w -]+)\})`)
	codePoint  = regexp.MustCompile(`^\\(?:[xuU]\{([[:xdigit:]]{1,8})\}|x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|U([[:xdigit:]]{8}))`)
	posixClass = regexp.MustCompile(`^\[:(\^?)([a-z]+):\]`)
)

// shorthands are the escapes for sets. Rust's \w has the two joiners and no fractions.
var shorthands = map[rune]string{
	'd': `\d`, 'D': `\D`, 's': `\s`, 'S': `\S`, 'h': `\h`, 'H': `\H`,
	'w': `[\w\x{200C}\x{200D}]`, 'W': `[^\w\x{200C}\x{200D}]`,
}

var controls = map[rune]rune{'a': '\a', 'e': 0x1B, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

// posixSets are ASCII in Rust and all of Unicode in Oniguruma.
var posixSets = map[string]string{
	"alnum": `0-9A-Za-z`, "alpha": `A-Za-z`, "ascii": `\x00-\x7F`, "blank": `\t `, "cntrl": `\x00-\x1F\x7F`,
	"digit": `0-9`, "graph": `!-~`, "lower": `a-z`, "print": ` -~`, "punct": "!-/:-@\\[-`{-~",
	"space": `\t-\r `, "upper": `A-Z`, "word": `0-9A-Z_a-z`, "xdigit": `0-9A-Fa-f`,
}

// class translates a bracketed class whose [ has been read.
func (t *translator) class(f regexFlags, depth int) string {
	start := t.pattern[len(t.pattern)-len(t.rest)-1:]
	if depth > spec.MaxDepth {
		t.refuse(start, fmt.Sprintf("nested deeper than the limit of %d levels", spec.MaxDepth))
	}
	var out strings.Builder
	out.WriteString(choose(t.eat("^"), "[^", "["))
	for first := true; first || !t.eat("]"); first = false {
		at := t.rest
		if m := t.match(posixClass); m != nil {
			if posixSets[m[2]] == "" || f.fold {
				t.refuse(at, "unsupported POSIX class")
			}
			out.WriteString("[" + m[1] + posixSets[m[2]] + "]")
			continue
		}
		switch {
		case at == "":
			t.refuse(start, "unclosed class")
			return ""
		case t.eat("["):
			out.WriteString(t.class(f, depth+1))
		case t.eat("&&"):
			out.WriteString("&&")
		case t.eat("--"), t.eat("~~"):
			t.refuse(at, "unsupported class operator")
		default:
			out.WriteString(t.span(f))
		}
	}
	return out.String() + "]"
}

// span translates a set, a character or a range inside a class.
func (t *translator) span(f regexFlags) string {
	at := t.rest
	lo, set := t.member(f)
	if set != "" {
		return set
	}
	if strings.HasPrefix(t.rest, "-]") || strings.HasPrefix(t.rest, "--") || !t.eat("-") {
		return literal(lo) + t.otherCases(f, lo, lo, at)
	}
	hi, set := t.member(f)
	if set != "" || hi < lo {
		t.refuse(at, "invalid range")
	}
	return literal(lo) + "-" + literal(hi) + t.otherCases(f, lo, hi, at)
}

// member reads one character, or an escape that stands for a set.
func (t *translator) member(f regexFlags) (r rune, set string) {
	at := t.rest
	if m := t.match(property); m != nil {
		if f.fold {
			t.refuse(at, "unsupported property under (?i)")
		}
		return 0, `\` + m[1] + "{" + m[2] + m[3] + "}"
	}
	if m := t.match(codePoint); m != nil {
		n, _ := strconv.ParseUint(m[1]+m[2]+m[3]+m[4], 16, 32)
		if !utf8.ValidRune(rune(n)) {
			t.refuse(at, "invalid code point")
		}
		return rune(n), ""
	}
	if !t.eat(`\`) {
		return t.next(), ""
	}
	r = t.next()
	if c, ok := controls[r]; ok {
		return c, ""
	}
	if set = shorthands[r]; set == "" && !strings.ContainsRune(" !\"#$%&'()*+,-./:;=?@[\\]^_`{|}~", r) {
		t.refuse(at, "unsupported escape")
	}
	return r, set
}

// otherCases returns the class members that (?i) adds to a range. Spelling them out avoids
// Oniguruma's folds to several characters, which Rust does not have.
func (t *translator) otherCases(f regexFlags, lo, hi rune, at string) string {
	var out strings.Builder
	for r := lo; f.fold && r <= hi; r++ {
		if r >= utf8.RuneSelf {
			t.refuse(at, "unsupported character outside ASCII under (?i)")
			break
		}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			out.WriteString(literal(other))
		}
	}
	return out.String()
}

// literal spells r so that it means itself inside a class and outside.
func literal(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r < ' ' || r > '~':
		return fmt.Sprintf(`\x{%X}`, r)
	case strings.ContainsRune(`\.+*?()|[]{}^$-&:`, r):
		return `\` + string(r)
	}
	return string(r)
}
