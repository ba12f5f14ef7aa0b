package parse

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/jinja"
)

// maxName lets the machine look a name up in one step.
const maxName = 255

type tokenKind int

const (
	endOfTemplate tokenKind = iota
	data                    // text outside tags
	mark                    // an operator, or a tag's start or end without its sign
	name
	quoted
	number
)

type token struct {
	kind tokenKind
	text string
	line int
}

// A lexer follows Jinja's with trim_blocks and lstrip_blocks.
type lexer struct {
	rest      string
	line      int
	lineStart bool // what has been read ends with a line
	tokens    []token
}

var (
	tagStart     = regexp.MustCompile(`\{[{%#][-+]?`)
	rawStart     = regexp.MustCompile(`^\s*raw\s*(-?)%\}`)
	rawEnd       = regexp.MustCompile(`\{%([-+]?)\s*endraw\s*([-+]?)%\}`)
	numberSyntax = regexp.MustCompile(`^(?i:0b(_?[01])+|0o(_?[0-7])+|0x(_?[\da-f])+|\d(_?\d)*(\.\d(_?\d)*)?(e[-+]?\d(_?\d)*)?)`)
	indexSyntax  = regexp.MustCompile(`^\d+`)
	markSyntax   = regexp.MustCompile(`^(//|\*\*|[=!<>]=|[-+*/%~\[\](){}<>=.:|,])`)
)

func lex(source string) []token {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
	l := lexer{rest: strings.TrimSuffix(source, "\n"), line: 1, lineStart: true}
	for at := tagStart.FindStringIndex(l.rest); at != nil; at = tagStart.FindStringIndex(l.rest) {
		opener := l.rest[at[0]:at[1]]
		l.data(at[0], opener[2:], opener[1] != '{')
		l.skip(len(opener))
		switch raw := rawStart.FindStringSubmatch(l.rest); {
		case opener[1] == '#':
			l.comment()
		case opener[1] == '%' && raw != nil:
			l.raw(len(raw[0]), raw[1])
		default:
			l.tag(opener[:2])
		}
	}
	l.data(len(l.rest), "", false)
	return append(l.tokens, token{endOfTemplate, "", l.line})
}

func (l *lexer) skip(n int) {
	if n > 0 {
		l.line += strings.Count(l.rest[:n], "\n")
		l.lineStart = l.rest[n-1] == '\n'
		l.rest = l.rest[n:]
	}
}

func (l *lexer) skipSpace() { l.skip(len(l.rest) - len(strings.TrimLeftFunc(l.rest, jinja.IsSpace))) }

func (l *lexer) emit(kind tokenKind, text string, size int) {
	l.tokens = append(l.tokens, token{kind, text, l.line})
	l.skip(size)
}

// data takes the n bytes before a tag that has this sign.
func (l *lexer) data(n int, sign string, block bool) {
	text := l.rest[:n]
	lastLine := strings.LastIndexByte(text, '\n') + 1
	if sign == "-" {
		text = strings.TrimRightFunc(text, jinja.IsSpace)
	} else if sign == "" && block && (lastLine > 0 || l.lineStart) && strings.TrimFunc(text[lastLine:], jinja.IsSpace) == "" {
		text = text[:lastLine]
	}
	if text != "" {
		l.emit(data, text, 0)
	}
	l.skip(n)
}

// trim drops what follows the end of a tag that has this sign.
func (l *lexer) trim(sign string, block bool) {
	if sign == "-" {
		l.skipSpace()
	} else if sign != "+" && block && strings.HasPrefix(l.rest, "\n") {
		l.skip(1)
	}
}

func (l *lexer) comment() {
	text, _, closed := strings.Cut(l.rest, "#}")
	if !closed {
		failf(l.line, "the comment has no end")
	}
	l.skip(len(text) + 2)
	l.trim(text[max(len(text)-1, 0):], true)
}

func (l *lexer) raw(size int, sign string) {
	l.skip(size)
	l.trim(sign, false)
	at := rawEnd.FindStringSubmatchIndex(l.rest)
	if at == nil {
		failf(l.line, "raw has no endraw")
	}
	sign = l.rest[at[4]:at[5]]
	l.data(at[0], l.rest[at[2]:at[3]], true)
	l.skip(at[1] - at[0])
	l.trim(sign, true)
}

func (l *lexer) tag(opener string) {
	closer := strings.Replace(opener[1:], "{", "}", 1) + "}"
	l.emit(mark, opener, 0)
	depth := 0 // of brackets, in which the tag cannot end
	for {
		l.skipSpace()
		for _, sign := range []string{"", "-", "+"} {
			if depth == 0 && strings.HasPrefix(l.rest, sign+closer) {
				l.emit(mark, closer, len(sign+closer))
				l.trim(sign, closer == "%}")
				return
			}
		}
		l.word()
		if t := l.tokens[len(l.tokens)-1]; t.kind == mark {
			depth += strings.Count("([{", t.text) - strings.Count(")]}", t.text)
		}
	}
}

func (l *lexer) word() {
	before := l.tokens[len(l.tokens)-1]
	switch r, _ := utf8.DecodeRuneInString(l.rest); {
	case l.rest == "":
		failf(l.line, "the template ends inside a tag")
	case r == '"' || r == '\'':
		l.quoted()
	case r >= '0' && r <= '9':
		digits := numberSyntax.FindString(l.rest)
		if before.kind == mark && before.text == "." {
			digits = indexSyntax.FindString(l.rest)
		}
		l.emit(number, digits, len(digits))
	case r == '_' || unicode.IsLetter(r):
		n := len(l.rest) - len(strings.TrimLeftFunc(l.rest, func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.M) }))
		if n > maxName {
			failf(l.line, "a name is longer than the limit of %d bytes", maxName)
		}
		l.emit(name, l.rest[:n], n)
	default:
		op := markSyntax.FindString(l.rest)
		if op == "" {
			failf(l.line, "unexpected character %q", r)
		}
		l.emit(mark, op, len(op))
	}
}

// quoted reads a string with Python's escapes. One that it does not know keeps its backslash.
func (l *lexer) quoted() {
	var text []byte
	s := l.rest[1:]
	for s != "" && s[0] != l.rest[0] {
		if s[0] != '\\' || len(s) < 2 {
			text = append(text, s[0])
			s = s[1:]
			continue
		}
		octal := s[1:][:min(len(s)-1-len(strings.TrimLeft(s[1:], "01234567")), 3)]
		switch r, _, rest, err := strconv.UnquoteChar(s, s[1]); {
		case s[1] == '\n':
			s = s[2:]
		case octal != "":
			n, _ := strconv.ParseInt(octal, 8, 32) // three digits at most
			text = utf8.AppendRune(text, rune(n))
			s = s[1+len(octal):]
		case err == nil:
			text = utf8.AppendRune(text, r)
			s = rest
		case strings.ContainsAny(s[1:2], "xuUN"):
			failf(l.line, "the escape %.6q is not supported", s)
		default:
			text = append(text, '\\')
			s = s[1:]
		}
	}
	if s == "" {
		failf(l.line, "the string has no end")
	}
	l.emit(quoted, string(text), len(l.rest)-len(s)+1)
}
