package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a JSON value that has been checked but not decoded, so a large file never
// exists as a tree. The nodes of a file share one report: the first error sticks, and from then on
// loops end and accessors return zero, which lets a reader be written as straight-line code.
type node struct {
	raw  jsontext.Value // nil if the member is absent
	path string
	*report
}

type report struct {
	err      error
	warnings []string
}

// readJSON checks a text, and returns its value.
func readJSON(text []byte) (node, error) {
	if err := validate(text); err != nil {
		return node{}, cmp.Or(notJSON(text), err)
	}
	return node{raw: bytes.TrimSpace(text), report: new(report)}, nil
}

// object is a node with its members at hand. A repeated name keeps its last value.
type object struct {
	node
	members map[string]jsontext.Value
}

func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
}

func (n node) failed() bool { return n.err != nil }

func (n node) failf(format string, args ...any) {
	if n.failed() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if n.path != "" {
		message = n.path + ": " + message
	}
	n.err = errors.New(message)
}

// want reports that n is not what its place calls for.
func (n node) want(what string) {
	switch n.raw.Kind() {
	case jsontext.KindInvalid:
		n.failf("missing; want %s", what)
	case '{':
		n.failf("want %s, found an object", what)
	case '[':
		n.failf("want %s, found an array", what)
	case '"':
		n.failf("want %s, found %s", what, quote(string(unquote(n.raw))))
	default:
		n.failf("want %s, found %.40s", what, []byte(n.raw))
	}
}

// quote makes a file's text short and harmless enough for a terminal.
func quote(s string) string {
	const most = 60
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}

// unquote returns the text of a valid JSON string, in place unless it has escapes.
func unquote(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // the file was validated
	return text
}

// children yields the values inside raw, a valid array or object, as slices of raw.
// An object yields names and values in turn.
func children(raw jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		for value, rest := firstValue(raw[1:]); value != nil && yield(value); {
			value, rest = firstValue(rest)
		}
	}
}

// firstValue cuts the next value from the inside of a valid array or object, or returns nil at its
// end. A decoder would check it all again, at each level.
func firstValue(s []byte) (value, rest []byte) {
	for s[0] <= ' ' || s[0] == ',' || s[0] == ':' {
		s = s[1:]
	}
	if s[0] != '"' && s[0] != '[' && s[0] != '{' {
		if end := bytes.IndexAny(s, ",]} \t\r\n"); end > 0 {
			return s[:end], s[end:]
		}
		return nil, nil
	}
	for i, depth := 0, 0; ; i++ {
		for s[i] == ' ' {
			i++
		}
		switch s[i] {
		case '"':
			for i++; s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return s[:i+1], s[i+1:]
		}
	}
}

// rawItems yields an array's elements without the cost of a path for each.
func (n node) rawItems(most int) iter.Seq2[int, jsontext.Value] {
	return func(yield func(int, jsontext.Value) bool) {
		if n.raw.Kind() != '[' {
			n.want("an array")
			return
		}
		i := 0
		for v := range children(n.raw) {
			if i == most {
				n.failf("more than the limit of %d entries", most)
			}
			if n.failed() || !yield(i, v) {
				return
			}
			i++
		}
	}
}

// rawMembers yields an object's names and values.
func (n node) rawMembers(most int) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		if n.raw.Kind() != '{' {
			n.want("an object")
			return
		}
		var name jsontext.Value
		count := 0
		for v := range children(n.raw) {
			if name == nil {
				name = v
				continue
			}
			if count++; count > most {
				n.failf("more than the limit of %d entries", most)
			}
			if n.failed() || !yield(string(unquote(name)), v) {
				return
			}
			name = nil
		}
	}
}

func (n node) item(i int, raw jsontext.Value) node {
	return node{raw, n.path + "[" + strconv.Itoa(i) + "]", n.report}
}

// entry is for a member whose name is the file's own text, such as a token.
func (n node) entry(name string, raw jsontext.Value) node {
	return node{raw, n.path + "[" + quote(name) + "]", n.report}
}

func (n node) items() iter.Seq[node] {
	return func(yield func(node) bool) {
		for i, raw := range n.rawItems(maxMembers) {
			if !yield(n.item(i, raw)) {
				return
			}
		}
	}
}

// pair returns the elements of an array of two. It is false for any other value.
func pair(raw jsontext.Value) (parts [2]jsontext.Value, ok bool) {
	if raw.Kind() != '[' {
		return parts, false
	}
	rest := raw[1:]
	for i := range parts {
		if parts[i], rest = firstValue(rest); parts[i] == nil {
			return parts, false
		}
	}
	third, _ := firstValue(rest)
	return parts, third == nil
}

func (n node) object() object {
	return object{n, maps.Collect(n.rawMembers(maxMembers))}
}

func (o object) get(name string) node {
	return node{o.members[name], strings.TrimPrefix(o.path+"."+name, "."), o.report}
}

// has reports whether all the members are there and are not null.
func (o object) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return o.get(name).null() })
}

// variant returns the one member of an object that stands for a Rust enum.
func (n node) variant(names ...string) (string, node) {
	if o := n.object(); len(o.members) == 1 {
		for _, name := range names {
			if o.members[name] != nil {
				return name, o.get(name)
			}
		}
	}
	n.failf("want one member, named %s", strings.Join(names, " or "))
	return "", node{report: n.report}
}

// null reports whether n is absent or null.
func (n node) null() bool { return n.raw == nil || n.raw.Kind() == 'n' }

// optional reads n, or returns fallback if n is absent or null.
func optional[T any](n node, read func(node) T, fallback T) T {
	if n.null() {
		return fallback
	}
	return read(n)
}

func (n node) text() string {
	if n.raw.Kind() != '"' {
		n.want("a string")
		return ""
	}
	return string(unquote(n.raw))
}

func (n node) char() rune {
	s := n.text()
	r, size := utf8.DecodeRuneInString(s)
	if size == 0 || size != len(s) {
		n.want("one character")
	}
	return r
}

func (n node) oneOf(choices ...string) string {
	if n.raw.Kind() == '"' && slices.Contains(choices, n.text()) {
		return n.text()
	}
	n.want(strings.Join(choices, " or "))
	return ""
}

func (n node) flag() bool {
	kind := n.raw.Kind()
	if kind != 't' && kind != 'f' {
		n.want("true or false")
	}
	return kind == 't'
}

// upTo reads a whole number from 0 to most.
func (n node) upTo(most uint32) uint32 {
	v, err := strconv.ParseUint(string(n.raw), 10, 32)
	if err != nil || v > uint64(most) {
		n.want(fmt.Sprintf("a whole number from 0 to %d", most))
		return 0
	}
	return uint32(v)
}

func (n node) id() uint32 { return n.upTo(MaxID) }

// count reads a length. It saturates, so that generated code builds where int has 32 bits.
func (n node) count() int {
	v, err := strconv.ParseUint(string(n.raw), 10, 64)
	if err != nil {
		n.want("a whole number that is not negative")
	}
	return int(min(v, math.MaxInt32))
}

func (n node) pattern() Pattern {
	kind, value := n.variant("String", "Regex")
	return Pattern{Text: value.text(), Regex: kind == "Regex"}
}
