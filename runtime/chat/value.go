package chat

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/internal/jinja"
)

// A Value is JSON that keeps the order of its members and the digits of its numbers. It never
// changes. The zero Value is null.
type Value struct {
	v jinja.Value
	// calls is v with the arguments of its tool calls parsed, if it is a list that has such.
	calls jinja.Value
	// fromBody marks a variable that a request's JSON has set, and not the program.
	fromBody bool
}

// A Member is a named value.
type Member struct {
	Name  string
	Value Value
}

// Text returns a string as a Value.
func Text(s string) Value { return Value{v: jinja.Untrusted(s)} }

// JSON parses a Value.
func JSON(text string) (Value, error) {
	var p parser
	v, err := p.parse(text)
	if err != nil {
		return Value{}, err
	}
	parsed := p.withCalls(v)
	if err := p.exceeded(); err != nil {
		return Value{}, err
	}
	return parsed, nil
}

// A parser reads a text, and the arguments of the tool calls in it, within one limit.
type parser struct{ json jinja.JSONReader }

func (p *parser) parse(text string, members ...string) (jinja.Value, error) {
	return withPrefix(p.json.Parse(text, members...))
}

func (p *parser) parseBytes(data []byte, members ...string) (jinja.Value, error) {
	return withPrefix(p.json.ParseBytes(data, members...))
}

func withPrefix(v jinja.Value, err error) (jinja.Value, error) {
	if err != nil {
		return v, errors.New("chat: " + err.Error())
	}
	return v, nil
}

// exceeded tells of arguments that passed a limit. Leaving them a string would change the prompt.
func (p *parser) exceeded() error {
	if p.json.Exceeded == nil {
		return nil
	}
	return errors.New("chat: the arguments of a tool call: " + p.json.Exceeded.Error())
}

func (p *parser) withCalls(v jinja.Value) Value {
	if v.Kind() != jinja.List {
		return Value{v: v}
	}
	var calls []jinja.Value
	for i, item := range v.Items() {
		if call, ok := p.parseArguments(item); ok {
			if calls == nil {
				calls = slices.Clone(v.Items())
			}
			calls[i] = call
		}
	}
	if calls == nil {
		return Value{v: v}
	}
	return Value{v: v, calls: v.WithItems(calls)}
}

func (p *parser) parseArguments(call jinja.Value) (jinja.Value, bool) {
	if function := call.Get("function"); function.Kind() == jinja.Dict {
		function, ok := p.parseArguments(function)
		return call.With("function", function), ok
	}
	if text := call.Get("arguments"); text.Kind() == jinja.String {
		if arguments, err := p.json.Parse(cmp.Or(text.Text(), "{}")); err == nil {
			return call.With("arguments", arguments), true
		}
	}
	return call, false
}

// IsNull reports whether v is null, as what is not there is too.
func (v Value) IsNull() bool { return v.v.Kind() <= jinja.None }

// Text returns the text of a string, and "" for any other kind.
func (v Value) Text() string { return stringOf(v.v) }

// Bool reports whether v is true.
func (v Value) Bool() bool { return v.v.Kind() == jinja.Bool && v.v.Truth() }

// Int returns an integer, if v is one that fits.
func (v Value) Int() (n int, ok bool) {
	if v.v.Kind() != jinja.Int {
		return 0, false
	}
	n, err := strconv.Atoi(v.String())
	if err != nil {
		return 0, false
	}
	return n, true
}

// Float returns a number, if v is one.
func (v Value) Float() (f float64, ok bool) {
	if kind := v.v.Kind(); kind != jinja.Int && kind != jinja.Float {
		return 0, false
	}
	f, _ = strconv.ParseFloat(v.String(), 64) // at worst infinity
	return f, true
}

// Get returns a member of an object.
func (v Value) Get(name string) Value { return Value{v: v.v.Get(name)} }

// Items returns the elements of an array, and nil for any other kind.
func (v Value) Items() []Value { return values(v.v) }

// Members returns those of an object in their order, and nil for any other kind.
func (v Value) Members() []Member {
	if v.v.Kind() != jinja.Dict {
		return nil
	}
	all := make([]Member, 0, len(v.v.Items())/2)
	for pair := range slices.Chunk(v.v.Items(), 2) {
		all = append(all, Member{pair[0].Text(), Value{v: pair[1]}})
	}
	return all
}

// String returns v as JSON.
func (v Value) String() string {
	data, _ := v.MarshalJSON()
	return string(data)
}

func (v Value) value() jinja.Value {
	if v.IsNull() {
		return jinja.Null()
	}
	return v.v
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = JSON(string(data))
	return err
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	data, ok := v.value().AppendJSON(nil)
	if !ok {
		return nil, errors.New("chat: the value is too large for JSON")
	}
	return data, nil
}

func variables(object jinja.Value) (list []Member) {
	for pair := range slices.Chunk(object.Items(), 2) {
		list = append(list, Member{pair[0].Text(), Value{v: pair[1], fromBody: true}})
	}
	return list
}

func object(list []Member) jinja.Value {
	var pairs []jinja.Value
	for _, m := range list {
		pairs = append(pairs, jinja.Untrusted(m.Name), m.Value.value())
	}
	return jinja.NewDict(pairs)
}

// values returns nil for what is no list, and never for a list.
func values(list jinja.Value) []Value {
	if list.Kind() != jinja.List {
		return nil
	}
	all := make([]Value, len(list.Items()))
	for i, item := range list.Items() {
		all[i] = Value{v: item}
	}
	return all
}

// array returns none for a nil list.
func array(list []Value) jinja.Value {
	if list == nil {
		return jinja.Null()
	}
	items := make([]jinja.Value, len(list))
	for i, v := range list {
		items[i] = v.value()
	}
	return jinja.NewList(items)
}
