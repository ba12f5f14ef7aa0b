package jinja

import "slices"

// indexedFrom is the number of keys and values from which a dict has an index.
const indexedFrom = 32

// NewDict returns a dict that keeps pairs, which are keys and values in turn. The keys are
// strings. As in Python, a repeated key has its first place and its last value.
func NewDict(pairs []Value) Value {
	o := new(object)
	o.setPairs(pairs)
	return Value{o: o}
}

// setPairs makes a new object such a dict.
func (o *object) setPairs(pairs []Value) {
	o.kind, o.items = Dict, pairs[:0]
	for i := 0; i < len(pairs); i += 2 {
		o.put(o.findName(pairs[i].s), pairs[i], pairs[i+1])
	}
}

// dict is NewDict for a template, whose keys may be of any kind.
func (m *machine) dict(pairs []Value) Value {
	o := &object{kind: Dict, made: true, items: pairs[:0]}
	for i := 0; i < len(pairs); i += 2 {
		m.set(o, pairs[i], pairs[i+1])
	}
	return Value{o: o}
}

func (o *object) findName(name string) int {
	if o.index != nil {
		return o.index[name] - 1
	}
	for i := 0; i < len(o.items); i += 2 {
		if key := &o.items[i]; key.s == name && key.Kind() == String {
			return i
		}
	}
	return -1
}

// findKey returns the place of a key among a dict's items, or -1. Only strings are indexed.
func (s *meter) findKey(o *object, key Value, depth int) int {
	switch key.Kind() {
	case String:
		s.step(2 + len(key.s)/8)
		return o.findName(key.s)
	case List, Dict:
		fail("a " + key.Kind().String() + " cannot be a key")
	}
	for i := 0; i < len(o.items); i += 2 {
		if s.equal(key, o.items[i], depth) {
			return i
		}
	}
	return -1
}

func (m *machine) set(o *object, key, value Value) {
	at := m.findKey(o, key, 0)
	if at < 0 && o.index != nil {
		m.step(8)
		m.spend(indexSize)
	}
	o.put(at, key, value)
}

// put gives the key at a place another value, or adds it if the place is -1.
func (o *object) put(at int, key, value Value) {
	if at >= 0 {
		o.items[at+1] = value
		return
	}
	o.items = appendDoubling(appendDoubling(o.items, key), value)
	o.indexLast()
}

// indexLast puts the last key into the index, or all of them if the dict now needs one.
func (o *object) indexLast() {
	if len(o.items) < indexedFrom {
		return
	}
	from := len(o.items) - 2
	if o.index == nil {
		o.index = map[string]int{}
		from = 0
	}
	for i := from; i < len(o.items); i += 2 {
		if o.items[i].Kind() == String {
			o.index[o.items[i].s] = i + 1
		}
	}
}

// newDict is the functions dict and namespace.
func (m *machine) newDict(name string, a args) Value {
	var pairs []Value
	if len(a.list) > 0 && a.list[0].Kind() == Dict {
		pairs = a.list[0].Items()
	} else if len(a.list) > 0 {
		for _, item := range m.each(a.list[0]) {
			pair := m.iterate(item)
			if len(pair) != 2 {
				fail(name + " takes pairs of a key and a value")
			}
			pairs = m.push(m.push(pairs, pair[0]), pair[1])
		}
	}
	m.buildItems(len(pairs) + len(a.named))
	v := m.dict(slices.Concat(pairs, a.named))
	if name == "namespace" {
		v.o.kind = Namespace
	}
	return v
}

func (m *machine) fromKeys(a args) Value {
	keys := m.iterate(a.get(0, ""))
	value := a.get(1, "")
	m.buildItems(2 * len(keys))
	pairs := make([]Value, 0, 2*len(keys))
	for _, key := range keys {
		pairs = append(pairs, key, value)
	}
	return m.dict(pairs)
}
