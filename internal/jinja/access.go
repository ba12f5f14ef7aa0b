package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The methods that Python's types have. The sandbox hides those that change a value.
const (
	stringMethods = " capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii" +
		" isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans partition" +
		" removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title" +
		" translate upper zfill "
	changers = " append clear extend insert pop popitem remove reverse setdefault sort update "
)

func listed(names, name string) bool {
	return len(name) < 16 && !strings.Contains(name, " ") && strings.Contains(names, " "+name+" ")
}

// kindsWith returns a bit for each kind that has a method of this name.
func kindsWith(name string) uint16 {
	if listed(stringMethods, name) {
		return containersWith(name) | 1<<String
	}
	return containersWith(name)
}

func containersWith(name string) (kinds uint16) {
	switch name {
	case "get", "items", "keys", "values", "fromkeys", "popitem", "setdefault", "update":
		kinds = 1 << Dict
	case "copy", "clear", "pop":
		kinds = 1<<Dict | 1<<List
	case "append", "extend", "insert", "remove", "reverse", "sort":
		kinds = 1 << List
	case "count", "index":
		kinds = 1<<List | 1<<Tuple
	case "cycle", "changed":
		kinds = 1 << Loop
	}
	return kinds
}

// kindsWith is for a name that is known only at run time, and has at least the bit of v's kind.
func (s *meter) kindsWith(v Value, name string) uint16 {
	if v.Kind() != String {
		return containersWith(name)
	}
	s.step(12)
	return kindsWith(name)
}

func bound(receiver Value, name string) Value {
	return Value{s: name, o: &object{kind: Func, items: []Value{receiver}}}
}

func (m *machine) method(v Value, name string) Value {
	m.step(4)
	if listed(changers, name) {
		return undefined(name)
	}
	m.buildItems(1)
	return bound(v, name)
}

// attr is v.name, where a method comes before a member.
func (m *machine) attr(v Value, name string, methodOf uint16) Value {
	switch kind := v.Kind(); {
	case methodOf>>kind&1 != 0:
		return m.method(v, name)
	case kind == Dict || kind == Namespace:
		if v.o.origin != nil {
			m.lastRecord, m.lastMember = v, name
		}
		if i := v.o.findName(name); i >= 0 {
			return v.o.items[i+1]
		}
	case kind == Loop:
		return m.loopAttr(v.o.loop, name)
	case kind == Undefined:
		fail("cannot read " + brief(name) + " of " + v.describe())
	case v.o == &builtin && v.s == "dict" && name == "fromkeys":
		return m.method(v, name)
	case v.s == "group" && kind == Tuple && (name == "grouper" || name == "list"):
		return v.Items()[strings.Count(name, "list")]
	}
	return undefined(name)
}

// index is v[key], where a member comes before a method.
func (m *machine) index(v, key Value) Value {
	switch kind := v.Kind(); {
	case key.Kind() == String:
		m.scan(key.s)
		found := m.attr(v, key.s, 0)
		if found.o == nil && m.kindsWith(v, key.s)>>kind&1 != 0 {
			return m.method(v, key.s)
		}
		return found
	case kind == Undefined:
		fail("cannot index " + v.describe())
	case kind == Dict && key.Kind() != List && key.Kind() != Dict:
		if i := m.findKey(v.o, key, 0); i >= 0 {
			return v.o.items[i+1]
		}
	case !key.isInt():
	case kind == String:
		if i, ok := m.charOffset(v.s, key.small()); ok && i < len(v.s) {
			_, size := utf8.DecodeRuneInString(v.s[i:])
			return v.cut(i, i+size)
		}
	case kind == List || kind == Tuple:
		if i := key.n; i >= -v.n && i < v.n {
			return v.o.items[(i+v.n)%v.n]
		}
	}
	return Value{}
}

// charOffset returns where character i starts, counting from the end if i is negative, or else
// the nearest end of s and false.
func (m *machine) charOffset(s string, i int) (offset int, ok bool) {
	m.step(min(max(i, -i), len(s)) / 4)
	offset = len(s)
	for ; i < 0 && offset > 0; i++ {
		_, size := utf8.DecodeLastRuneInString(s[:offset])
		offset -= size
		if i == -1 {
			return offset, true
		}
	}
	if i < 0 {
		return 0, false
	}
	for offset = range s {
		i--
		if i < 0 {
			return offset, true
		}
	}
	return len(s), i == 0
}

// sliceBound reads a start or a stop, of which zero Value and none mean that it is left out.
func sliceBound(v Value, fallback int) int {
	if v.Kind() <= None && v.s == "" {
		return fallback
	}
	return args{list: []Value{v}}.int(0, "a slice's bound", fallback)
}

// substring is v[start:stop] for a string.
func (m *machine) substring(v, start, stop Value) Value {
	from, to := 0, len(v.s)
	if i := sliceBound(start, 0); i != 0 {
		from, _ = m.charOffset(v.s, i)
	}
	if i := sliceBound(stop, len(v.s)); i < len(v.s) {
		to, _ = m.charOffset(v.s, i)
	}
	return v.cut(from, max(from, to))
}

func (m *machine) slice(v, start, stop, by Value) Value {
	kind := v.Kind()
	step := sliceBound(by, 1)
	if kind == String && step == 1 {
		return m.substring(v, start, stop)
	}
	if kind != String && kind != List && kind != Tuple {
		fail("cannot slice " + v.describe())
	}
	items := m.iterate(v)
	least, most := 0, len(items)
	ends := [2]int{least, most}
	if step < 0 {
		least, most = -1, len(items)-1
		ends = [2]int{most, least}
	}
	for side, bound := range [2]Value{start, stop} {
		if bound.Kind() > None || bound.s != "" {
			i := sliceBound(bound, 0)
			if i < 0 {
				i += len(items)
			}
			ends[side] = min(max(i, least), most)
		}
	}
	if v.o.bounds != nil {
		return m.sliceRange(v, ends[0], ends[1], step, start.isUntrusted() || stop.isUntrusted() || by.isUntrusted())
	}
	n := int(stepsBetween(int64(ends[0]), int64(ends[1]), int64(step)))
	if step == 1 {
		m.buildItems(0)
		return sequence(kind, items[ends[0]:][:n:n])
	}
	m.buildItems(n)
	picked := make([]Value, n)
	for i := range picked {
		picked[i] = items[ends[0]+i*step]
	}
	if kind == String {
		return m.joinAll(picked, Value{}).markupIf(v.isMarkup())
	}
	return sequence(kind, picked)
}

// iterate returns what a for loop would get, which must not be changed.
func (m *machine) iterate(v Value) (items []Value) {
	switch v.Kind() {
	case Undefined:
	case List, Tuple:
		return v.Items()
	case Iterator:
		items = v.o.items
		v.o.items = nil
	case Dict:
		m.buildItems(len(v.o.items) / 2)
		items = make([]Value, 0, len(v.o.items)/2)
		for pair := range slices.Chunk(v.o.items, 2) {
			items = append(items, pair[0])
		}
	case String:
		n := m.length(v)
		m.buildItems(n)
		items = make([]Value, 0, n)
		v = v.markupIf(false)
		for i := 0; i < len(v.s); {
			_, size := utf8.DecodeRuneInString(v.s[i:])
			items = append(items, v.cut(i, i+size))
			i += size
		}
	default:
		fail("cannot loop over " + v.describe())
	}
	return items
}

// each is iterate for a caller that does some work on every item and may make a list.
func (m *machine) each(v Value) []Value {
	items := m.iterate(v)
	m.step(len(items))
	return items
}

func (m *machine) list(kind Kind, items []Value) Value {
	m.buildItems(len(items))
	return sequence(kind, items)
}

// clone returns a copy of items for a new list.
func (m *machine) clone(items []Value) []Value {
	m.buildItems(len(items))
	return slices.Clone(items)
}

// push adds an item to a list whose length is not known yet.
func (m *machine) push(items []Value, item Value) []Value {
	m.addItems(1, len(items))
	return appendDoubling(items, item)
}

// appendDoubling is append, which would leave four times a long list behind as garbage.
func appendDoubling(items []Value, item Value) []Value {
	if len(items) == cap(items) {
		items = append(make([]Value, 0, max(2*len(items), 4)), items...)
	}
	return append(items, item)
}

// view returns a list that stands for another of Python's sequences.
func view(name string, items []Value) Value {
	v := NewList(items)
	v.s = name
	return v
}

func (m *machine) mapping(v Value) []Value {
	if v.Kind() != Dict {
		fail("want a dict, not " + v.describe())
	}
	return v.o.items
}

// pairs returns a dict's items as tuples.
func (m *machine) pairs(v Value) []Value {
	flat := m.mapping(v)
	m.buildItems(len(flat) / 2)
	m.spend(objectSize * (len(flat) / 2))
	objects := make([]object, len(flat)/2)
	items := make([]Value, len(flat)/2)
	for i := range items {
		objects[i] = object{kind: Tuple, items: flat[2*i:]}
		items[i] = Value{n: 2, o: &objects[i]}
	}
	return items
}

func (m *machine) length(v Value) int {
	switch v.Kind() {
	case Undefined:
		return 0
	case String:
		m.scan(v.s)
		return utf8.RuneCountInString(v.s)
	case List, Tuple:
		return int(v.n)
	case Dict:
		return len(v.o.items) / 2
	case Loop:
		return m.loopLength(v.o.loop)
	}
	fail(v.describe() + " has no length")
	return 0
}

func (m *machine) callMethod(v Value, name string, a args) Value {
	switch v.Kind() {
	case String:
		method := stringMethod(name)
		if method == nil {
			fail("the method " + name + " of a str is not supported")
		}
		return method(m, v, a)
	case Namespace:
		return m.helperMethod(v.o, name)
	}
	switch name {
	case "get":
		key := a.get(0, "key")
		if v.o.origin != nil && key.Kind() == String {
			m.lastRecord, m.lastMember = v, key.s
		}
		if i := m.findKey(v.o, key, 0); i >= 0 {
			return v.o.items[i+1]
		}
		return a.get(1, "default")
	case "items":
		return view("dict_items", m.pairs(v))
	case "keys":
		return view("dict_keys", m.iterate(v))
	case "values":
		values := m.iterate(v)
		for i := range values {
			values[i] = v.o.items[2*i+1]
		}
		return view("dict_values", values)
	case "fromkeys":
		return m.fromKeys(a)
	case "copy":
		return v
	case "count", "index":
		return m.searchList(v.Items(), a.get(0, "value"), name == "count")
	case "cycle":
		if len(a.list) == 0 {
			fail("loop.cycle needs an item")
		}
		return a.list[v.o.loop.at%len(a.list)]
	case "changed":
		before := v.o.loop.changed
		v.o.loop.changed = tuple(m.clone(a.list)...)
		return Boolean(!m.equal(before, v.o.loop.changed, 0))
	}
	fail("a template may not call " + name + " on a " + v.describe())
	return Value{}
}

func (m *machine) searchList(items []Value, item Value, all bool) Value {
	count := 0
	for i := range items {
		if m.equal(items[i], item, 0) {
			if !all {
				return integer(i)
			}
			count++
		}
	}
	if !all {
		fail("the value is not in the list")
	}
	return integer(count)
}
