package tiktoken

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// translate respells a pattern of tiktoken's (Rust's fancy-regex) in Oniguruma's Ruby
// syntax. What has no exact counterpart is refused with its offset.
func translate(pattern string) (string, error) {
	t := translator{pattern: pattern, rest: pattern}
	if !utf8.ValidString(pattern) || pattern == "" {
		t.refuse(pattern, "want a pattern in UTF-8")
	}
	out := t.alternatives(regexFlags{}, 0)
	if t.rest != "" {
		t.refuse(t.rest, "unmatched )")
	}
	return out, t.err
}

type translator struct {
	pattern, rest string
	err           error
}

// regexFlags are applied to each atom as it is written, because a flag's reach and the
// meanings of i and m all differ between the dialects.
type regexFlags struct{ fold, lines, dotAll bool }

// refuse records the first fault, found where at was the rest, and ends the input.
func (t *translator) refuse(at, why string) {
	if t.err == nil {
		t.err = fmt.Errorf("%s at offset %d (%s)", why, len(t.pattern)-len(at), spec.Quote(at))
	}
	t.rest = ""
}

func (t *translator) eat(prefix string) bool {
	var ok bool
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

// match consumes re, which is anchored, and returns its groups.
func (t *translator) match(re *regexp.Regexp) []string {
	m := re.FindStringSubmatch(t.rest)
	if m != nil {
		t.rest = t.rest[len(m[0]):]
	}
	return m
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

var (
	flagSwitch = regexp.MustCompile(`^\(\?([a-zA-Z-]+)\)`)
	groupStart = regexp.MustCompile(`^\((?:(\?(?:[=!>]|<[=!]))|\?P?<\w+>|\?([a-zA-Z-]*):)?`)
	quantifier = regexp.MustCompile(`^([*+?]|\{\d+,\d*\}|\{,\d+\}|(\{\d+\}))(\??)(\+?)`)
)

// alternatives translates up to the end of the enclosing group.
func (t *translator) alternatives(f regexFlags, depth int) string {
	var out strings.Builder
	for t.rest != "" && t.rest[0] != ')' {
		at := t.rest
		if t.eat("|") {
			out.WriteByte('|')
		} else if m := t.match(flagSwitch); m != nil {
			f = t.withFlags(f, m[1], at)
		} else {
			out.WriteString(t.repeated(t.atom(f, depth)))
		}
	}
	return out.String()
}

func (t *translator) withFlags(f regexFlags, letters, at string) regexFlags {
	on := true
	for _, c := range letters {
		switch {
		case c == '-':
			on = false
		case c == 'i':
			f.fold = on
		case c == 'm':
			f.lines = on
		case c == 's':
			f.dotAll = on
		case c != 'u' || !on:
			t.refuse(at, fmt.Sprintf("unsupported flag %c", c))
		}
	}
	return f
}

func (t *translator) repeated(atom string) string {
	at := t.rest
	m := t.match(quantifier)
	if m == nil {
		return atom
	}
	count := m[1]
	exact := m[2] != ""
	lazy := m[3]
	possessive := m[4] != ""
	if quantifier.MatchString(t.rest) {
		t.refuse(at, "a repeat of a repeat")
	}
	if exact {
		lazy = "" // Oniguruma reads {2}? as optional
	}
	switch {
	case !possessive:
		return atom + count + lazy
	case len(count) == 1 && lazy == "":
		return atom + count + "+"
	}
	return "(?>" + atom + count + lazy + ")" // Oniguruma reads {1,3}+ as a repeat of a repeat
}

func (t *translator) atom(f regexFlags, depth int) string {
	at := t.rest
	switch {
	case t.rest[0] == '(':
		return t.group(f, depth+1)
	case t.eat("["):
		return t.class(f, depth+1)
	case t.eat("."):
		return choose(f.dotAll, `(?m:.)`, `.`)
	case t.eat("^"):
		return choose(f.lines, `^`, `\A`)
	case t.eat("$"):
		return choose(f.lines, `$`, `\z`)
	case t.eat(`\A`), t.eat(`\z`):
		return at[:2]
	case t.eat(`\b`):
		return fmt.Sprintf(`(?:(?<=%s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))`, shorthands['w'])
	case t.eat(`\B`):
		return fmt.Sprintf(`(?:(?<=%s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))`, shorthands['w'])
	case strings.IndexByte("*+?", t.rest[0]) >= 0:
		t.refuse(at, "nothing to repeat")
	}
	r, set := t.member(f)
	if set != "" {
		return set
	}
	if others := t.otherCases(f, r, r, at); others != "" {
		return "[" + literal(r) + others + "]"
	}
	return literal(r)
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (t *translator) group(f regexFlags, depth int) string {
	at := t.rest
	m := t.match(groupStart)
	if depth > spec.MaxDepth {
		t.refuse(at, fmt.Sprintf("nested deeper than the limit of %d levels", spec.MaxDepth))
	}
	if strings.HasPrefix(t.rest, "?") {
		t.refuse(at, "unsupported group")
	}
	body := t.alternatives(t.withFlags(f, m[2], at), depth)
	if !t.eat(")") {
		t.refuse(at, "unclosed group")
	}
	return "(" + choose(m[1] != "", m[1], "?:") + body + ")"
}
