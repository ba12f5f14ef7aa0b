package reply

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// Kinds is a set of JSON's types.
type Kinds uint8

// The kinds.
const (
	String Kinds = 1 << iota
	Integer
	Fraction
	Boolean
	Null
	Array
	Object

	Number = Integer | Fraction
	Any    = Object<<1 - 1
)

// Convert returns an argument's raw text as JSON, or false if it stands for a string. Where a
// string is allowed, only the exact spelling of another allowed kind is not one.
func (k Kinds) Convert(text []byte) (string, bool) {
	if k == String || len(text) == 0 {
		return "", false
	}
	converted, kind := ParseLiteral(text)
	if k&String == 0 {
		return converted, kind != 0
	}
	padded := IsSpace(text[0]) || IsSpace(text[len(text)-1])
	return converted, kind&k&^String != 0 && !padded && text[0] != '('
}

// Tools has the schema of each tool's parameters, by the tool's name.
type Tools map[string]jinja.Value

// Has reports whether a tool has this name.
func (t Tools) Has(name string) bool {
	_, ok := t[name]
	return ok
}

func (t Tools) hasPrefix(start string) bool {
	for name := range t {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	return false
}

// Parameter returns what a tool's schema says of an argument.
func (t Tools) Parameter(tool, key string) Schema {
	return Schema{root: t[tool], choices: []jinja.Value{t[tool]}}.Member(key)
}

// A Schema is what a tool's schema says of one value.
type Schema struct {
	root    jinja.Value
	choices []jinja.Value // the value meets one of these
	named   bool
}

// IsDeclared reports whether the value is a member that the schema names.
func (s Schema) IsDeclared() bool { return s.named }

// Member returns the schema of a member of the value.
func (s Schema) Member(key string) Schema {
	member := s.within(func(schema jinja.Value) jinja.Value { return schema.Get("properties").Get(key) })
	if len(member.choices) == 0 {
		return s.within(func(schema jinja.Value) jinja.Value { return schema.Get("additionalProperties") })
	}
	member.named = true
	return member
}

// Item returns the schema of each item of the value.
func (s Schema) Item() Schema {
	return s.within(func(schema jinja.Value) jinja.Value { return schema.Get("items") })
}

func (s Schema) within(part func(jinja.Value) jinja.Value) Schema {
	inner := Schema{root: s.root}
	w := walk{root: s.root}
	for _, choice := range s.choices {
		inner.choices = w.appendParts(inner.choices, choice, part)
	}
	return inner
}

// Kinds returns what the value may be. Where the schema is silent, that is anything.
func (s Schema) Kinds() Kinds {
	w := walk{root: s.root}
	return cmp.Or(union(s.choices, w.kinds), Any)
}

// maxVisits bounds the parts of a schema that one look-up goes through. References may form cycles.
const maxVisits = 256

// A walk is one look-up in a schema.
type walk struct {
	root   jinja.Value
	visits int
}

// appendParts appends a part of a schema, or else that of each schema which it refers to or combines.
func (w *walk) appendParts(dst []jinja.Value, schema jinja.Value, part func(jinja.Value) jinja.Value) []jinja.Value {
	if !w.visit() || schema.Kind() != jinja.Dict {
		return dst
	}
	if found := part(schema); found.Kind() != jinja.Undefined {
		return append(dst, found)
	}
	dst = w.appendParts(dst, w.referent(schema), part)
	for _, name := range [...]string{"allOf", "anyOf", "oneOf"} {
		for _, other := range limited(schema.Get(name)) {
			dst = w.appendParts(dst, other, part)
		}
	}
	return dst
}

func (w *walk) visit() bool {
	w.visits++
	return w.visits <= maxVisits
}

func limited(list jinja.Value) []jinja.Value {
	items := list.Items()
	return items[:min(len(items), maxVisits)]
}

// referent returns what a schema's $ref points to within the same schema.
func (w *walk) referent(schema jinja.Value) jinja.Value {
	path, ok := strings.CutPrefix(schema.Get("$ref").Text(), "#")
	if !ok || len(path) > maxField {
		return jinja.Value{}
	}
	v := w.root
	for _, name := range strings.Split(path, "/")[1:] {
		v = v.Get(strings.ReplaceAll(strings.ReplaceAll(name, "~1", "/"), "~0", "~"))
	}
	return v
}

func (w *walk) kinds(schema jinja.Value) Kinds {
	if schema.Kind() != jinja.Dict {
		return Any
	}
	if !w.visit() {
		return 0
	}
	kinds := w.kinds(w.referent(schema)) & namedKinds(schema.Get("type"))
	for _, part := range limited(schema.Get("allOf")) {
		kinds &= w.kinds(part)
	}
	for _, name := range [...]string{"anyOf", "oneOf"} {
		kinds &= union(limited(schema.Get(name)), w.kinds)
	}
	if kinds == Any {
		kinds = union(limited(schema.Get("enum")), kindOf) & kindOf(schema.Get("const"))
	}
	if schema.Get("nullable").Truth() {
		kinds |= Null
	}
	return kinds
}

// union returns Any for no items.
func union(items []jinja.Value, kindsOf func(jinja.Value) Kinds) Kinds {
	if len(items) == 0 {
		return Any
	}
	var kinds Kinds
	for _, item := range items {
		kinds |= kindsOf(item)
	}
	return kinds
}

// namedKinds reads a schema's type, which may be a list. Clients also write Python's names.
func namedKinds(name jinja.Value) Kinds {
	if name.Kind() == jinja.List {
		return union(slices.DeleteFunc(slices.Clone(limited(name)), func(v jinja.Value) bool { return v.Kind() == jinja.List }), namedKinds)
	}
	text := name.Text()
	switch strings.ToLower(text[:min(len(text), 16)]) {
	case "string", "str":
		return String
	case "integer", "int":
		return Integer
	case "number", "float":
		return Number
	case "boolean", "bool":
		return Boolean
	case "null":
		return Null
	case "array", "list":
		return Array
	case "object", "dict":
		return Object
	}
	return Any
}

func kindOf(v jinja.Value) Kinds {
	switch v.Kind() {
	case jinja.String:
		return String
	case jinja.Int, jinja.Float:
		return Number
	case jinja.Bool:
		return Boolean
	case jinja.None:
		return Null
	case jinja.List:
		return Array
	case jinja.Dict:
		return Object
	}
	return Any
}
