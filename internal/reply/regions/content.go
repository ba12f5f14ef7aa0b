package regions

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
)

// A translator turns a region's text into JSON, as early as it can.
type translator interface {
	write(text []byte)
	// inString reports whether a closer that came now would be part of a string.
	inString() bool
	// finish reports whether the text was one value. whole is false if it may be cut off.
	finish(whole bool) bool
}

func newTranslator(c *responsefmt.Content, out *reply.Text) translator {
	switch {
	case c.Kind == responsefmt.ContentJSON && !c.OrText:
		return &literal{out: out, lexer: lexer{quotes: c.Quotes}}
	case c.Kind == responsefmt.ContentPython:
		return &callList{out: out}
	case c.Kind == responsefmt.ContentTags:
		return newTags(c, out)
	}
	return &atOnce{content: c, out: out}
}

// parse returns a whole text as JSON. Without c, that is the text as it is.
func parse(c *responsefmt.Content, text []byte) (string, bool) {
	if c == nil {
		return quoted(text), true
	}
	var out reply.Text
	t := newTranslator(c, &out)
	t.write(text)
	ok := t.finish(true)
	return out.String(), ok
}

// atOnce is for the kinds of which nothing is known before their end.
type atOnce struct {
	content *responsefmt.Content
	out     *reply.Text
	text    []byte
}

func (a *atOnce) write(text []byte) { a.text = append(a.text, text...) }

func (a *atOnce) inString() bool { return false }

func (a *atOnce) finish(whole bool) bool {
	c := a.content
	text := stripped(c, a.text)
	var value string
	switch c.Kind {
	case responsefmt.ContentInt:
		value = integer(string(text))
	case responsefmt.ContentFloat:
		value = fraction(string(text))
	case responsefmt.ContentBool:
		value = strconv.FormatBool(string(text) == "1" || strings.EqualFold(string(text), "true"))
	case responsefmt.ContentLines:
		value = lines(c, a.text)
	case responsefmt.ContentJSON:
		if value = strictJSON(c, a.text); value == "" {
			value = quoted(text)
		}
	default:
		value = quoted(text)
	}
	a.out.AddString(value)
	return value != "" && (whole || c.Kind == responsefmt.ContentJSON && value[0] != '"')
}

func stripped(c *responsefmt.Content, text []byte) []byte {
	if c.Strip {
		return bytes.TrimFunc(text, isSpace)
	}
	return text
}

// strictJSON returns "" for a text that only leniency would take for JSON.
func strictJSON(c *responsefmt.Content, text []byte) string {
	var out reply.Text
	l := literal{out: &out, lexer: lexer{quotes: c.Quotes}}
	l.write(text)
	if !l.finish(true) {
		return ""
	}
	if c.BareKeys && strings.IndexByte("[{", out.String()[0]) >= 0 {
		return out.String()
	}
	if _, err := jinja.ParseJSON(string(l.in.Bytes)); err != nil {
		return ""
	}
	return out.String()
}

func lines(c *responsefmt.Content, text []byte) string {
	var members []string
	for line := range bytes.SplitSeq(text, []byte(c.LineBreak)) {
		key, raw, found := bytes.Cut(stripped(c, line), []byte(c.Colon))
		if !found {
			continue
		}
		value, ok := parse(c.Value, stripped(c, raw))
		if !ok {
			return ""
		}
		members = append(members, quoted(stripped(c, key))+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// maxDigits is the most that Python's int takes, and that a request may have.
const maxDigits = 4300

// numeral returns a number as Python takes it without its white space and underscores, or "" if
// it has a byte that no decimal one has.
func numeral(text string) string {
	text = strings.TrimSpace(text) // unlike strip, they leave the separators below 0x20
	if len(text) > maxDigits || strings.Trim(text, "0123456789+-.eE_") != "" {
		return ""
	}
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !isDigit(text[i-1]) || !isDigit(text[i+1])) {
			return ""
		}
	}
	return strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// integer is Python's int, or "" where that fails.
func integer(text string) string {
	digits, negative := strings.CutPrefix(numeral(text), "-")
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return ""
	}
	switch digits = strings.TrimLeft(digits, "0"); {
	case digits == "":
		return "0"
	case negative:
		return "-" + digits
	}
	return digits
}

// fraction is Python's float, or "" where that fails or JSON has no such number.
func fraction(text string) string {
	text = numeral(text)
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return ""
	}
	if _, kind := reply.ParseLiteral([]byte(text)); kind != 0 {
		return text
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// coerce gives a JSON string a kind that the schema allows, if its text spells one, as
// transformers does. It does the same to a list's strings where the schema wants no list.
func coerce(value string, kinds reply.Kinds) string {
	if value[0] == '[' && kinds&reply.Array == 0 {
		var items []string
		for _, item := range children(value) {
			items = append(items, coerceString(item, kinds))
		}
		return list(items)
	}
	return coerceString(value, kinds)
}

func coerceString(value string, kinds reply.Kinds) string {
	if value[0] != '"' {
		return value
	}
	text := unquoted(value)
	word := strings.TrimFunc(text, isSpace)
	if number := coerceNumber(text, kinds); number != "" {
		return number
	}
	switch lower := strings.ToLower(word); {
	case kinds&reply.Boolean != 0 && (lower == "true" || lower == "1"):
		return "true"
	case kinds&reply.Boolean != 0 && (lower == "false" || lower == "0"):
		return "false"
	case kinds&reply.Null != 0 && (word == "null" || word == "None"):
		return "null"
	case kinds&reply.Object != 0 && strings.HasPrefix(word, "{"), kinds&reply.Array != 0 && strings.HasPrefix(word, "["):
		if container := strictJSON(new(responsefmt.Content), []byte(text)); container != "" {
			return container
		}
	}
	return value
}

func coerceNumber(text string, kinds reply.Kinds) string {
	if kinds&reply.Number == 0 {
		return ""
	}
	if digits := integer(text); digits != "" {
		return digits
	}
	number := fraction(text)
	if kinds&reply.Fraction != 0 {
		return number
	}
	if f, err := strconv.ParseFloat(number, 64); err == nil && f == math.Trunc(f) {
		return strconv.FormatFloat(f, 'f', 0, 64)
	}
	return ""
}
