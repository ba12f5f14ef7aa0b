package jinja

import (
	"slices"
	"strconv"
	"strings"
)

func listFilter(name string) function {
	switch name {
	case "list":
		return func(m *machine, v Value, _ args) Value {
			m.buildItems(0)
			return NewList(m.iterate(v))
		}
	case "items":
		return func(m *machine, v Value, _ args) Value {
			if v.o == nil {
				return m.list(Iterator, nil)
			}
			return sequence(Iterator, m.pairs(v))
		}
	case "first":
		return first
	case "last":
		return func(m *machine, v Value, _ args) Value { return m.index(NewList(m.iterate(v)), integer(-1)) }
	case "reverse":
		return func(m *machine, v Value, _ args) Value {
			items := slices.Clone(m.each(v))
			slices.Reverse(items)
			if v.Kind() == String {
				return m.joinAll(items, Value{})
			}
			return m.list(Iterator, items)
		}
	case "join":
		return func(m *machine, v Value, a args) Value {
			return m.joinAll(m.keys(m.each(v), a.get(1, "attribute"), true), a.or(0, "d", Value{}))
		}
	case "sum":
		return func(m *machine, v Value, a args) Value {
			total := a.or(1, "start", integer(0))
			for _, item := range m.keys(m.each(v), a.get(0, "attribute"), true) {
				total = m.add(total, item)
			}
			return total
		}
	case "map":
		return mapItems
	case "select":
		return func(m *machine, v Value, a args) Value { return m.pick(v, Null(), a, true) }
	case "reject":
		return func(m *machine, v Value, a args) Value { return m.pick(v, Null(), a, false) }
	case "selectattr":
		return func(m *machine, v Value, a args) Value { return m.pick(v, a.get(0, ""), a.rest(), true) }
	case "rejectattr":
		return func(m *machine, v Value, a args) Value { return m.pick(v, a.get(0, ""), a.rest(), false) }
	case "batch":
		return batch
	}
	return orderingFilter(name)
}

func orderingFilter(name string) function {
	switch name {
	case "sort":
		return func(m *machine, v Value, a args) Value {
			return m.sorted(m.each(v), a.get(2, "attribute"), a.get(1, "case_sensitive").Truth(), a.get(0, "reverse").Truth())
		}
	case "dictsort":
		return func(m *machine, v Value, a args) Value {
			by := integer(strings.Count(a.get(1, "by").s, "value"))
			return m.sorted(m.pairs(v), by, a.get(0, "case_sensitive").Truth(), a.get(2, "reverse").Truth())
		}
	case "min":
		return func(m *machine, v Value, a args) Value { return m.extreme(v, a, false) }
	case "max":
		return func(m *machine, v Value, a args) Value { return m.extreme(v, a, true) }
	case "unique":
		return unique
	case "groupby":
		return groupBy
	}
	return nil
}

func first(m *machine, v Value, _ args) Value {
	if v.Kind() == String {
		return m.index(v, integer(0))
	}
	items := m.iterate(v)
	if len(items) == 0 {
		return Value{}
	}
	if v.Kind() == Iterator {
		v.o.items = items[1:]
	}
	return items[0]
}

// follow reads an attribute such as "function.name" or 0. None stands for the value itself.
func (m *machine) follow(v, path Value) Value {
	switch path.Kind() {
	case None:
		return v
	case String:
		for name := range strings.SplitSeq(path.s, ".") {
			key := Trusted(name)
			if n, rest := cutNumber(name[:min(len(name), 9)]); rest == "" && name != "" {
				key = integer(n)
			}
			m.step(1)
			v = m.index(v, key)
		}
		return v
	}
	return m.index(v, path)
}

// keys returns what items are compared by.
func (m *machine) keys(items []Value, path Value, caseSensitive bool) []Value {
	if path.Kind() == None && caseSensitive {
		return items
	}
	m.buildItems(len(items))
	keys := make([]Value, len(items))
	for i, item := range items {
		keys[i] = m.follow(item, path)
		if !caseSensitive && keys[i].Kind() == String {
			keys[i] = lower(m, keys[i], args{})
		}
	}
	return keys
}

func (m *machine) sorted(items []Value, paths Value, caseSensitive, reverse bool) Value {
	columns := [][]Value{}
	if paths.Kind() != String {
		columns = append(columns, m.keys(items, paths, caseSensitive))
	} else {
		for path := range strings.SplitSeq(paths.s, ",") {
			columns = append(columns, m.keys(items, Trusted(path), caseSensitive))
		}
	}
	places := make([]Value, len(items))
	for i := range places {
		places[i].n = int64(i)
	}
	slices.SortStableFunc(places, func(a, b Value) int {
		if reverse {
			a, b = b, a
		}
		for _, keys := range columns {
			if !m.equal(keys[a.n], keys[b.n], 0) {
				return m.order(keys[a.n], keys[b.n], 0)
			}
		}
		return 0
	})
	for i, place := range places {
		places[i] = items[place.n]
	}
	return m.list(List, places)
}

func (m *machine) extreme(v Value, a args, most bool) Value {
	return first(m, m.sorted(m.each(v), a.get(1, "attribute"), a.get(0, "case_sensitive").Truth(), most), args{})
}

func unique(m *machine, v Value, a args) Value {
	items := m.each(v)
	seen := &object{}
	var kept []Value
	for i, key := range m.keys(items, a.get(1, "attribute"), a.get(0, "case_sensitive").Truth()) {
		if key.Kind() != String {
			m.step(len(seen.items))
		}
		seen.set(key, key)
		if len(seen.items) > 2*len(kept) {
			kept = append(kept, items[i])
		}
	}
	return m.list(Iterator, kept)
}

func groupBy(m *machine, v Value, a args) Value {
	path := a.get(0, "attribute")
	caseSensitive := a.get(2, "case_sensitive").Truth()
	items := m.sorted(m.each(v), path, caseSensitive, false).Items()
	var groups []Value
	keys := m.keys(items, path, caseSensitive)
	from := 0
	for to := 1; to <= len(items); to++ {
		if to == len(items) || !m.equal(keys[from], keys[to], 0) {
			group := m.list(Tuple, []Value{m.follow(items[from], path), m.list(List, items[from:to])})
			group.s = "group"
			groups = append(groups, group)
			from = to
		}
	}
	return m.list(List, groups)
}

func batch(m *machine, v Value, a args) Value {
	size := max(a.int(0, "linecount", 1), 1)
	fill := a.get(1, "fill_with")
	var rows []Value
	for items := range slices.Chunk(m.each(v), size) {
		row := m.list(List, items)
		if fill.Kind() != None {
			row = m.add(row, m.repeat(NewList([]Value{fill}), size-len(items)))
		}
		rows = append(rows, row)
	}
	return m.list(Iterator, rows)
}

// named finds the filter or test that a template names at run time.
func (m *machine) named(find func(string) function, a args) function {
	f := find(a.text(0, "the name of a filter or test").s)
	if f == nil {
		fail("there is no filter or test named " + strconv.Quote(a.list[0].s))
	}
	return f
}

// given is each for the filters that take a false value, such as none, for an empty list.
func (m *machine) given(v Value) []Value {
	if !v.Truth() {
		return nil
	}
	return m.each(v)
}

func mapItems(m *machine, v Value, a args) Value {
	m.depth++
	checkDepth(m.depth)
	items := slices.Clone(m.given(v))
	for i, item := range items {
		if len(a.list) > 0 {
			items[i] = m.named(filterNamed, a)(m, item, a.rest())
			continue
		}
		items[i] = m.follow(item, a.get(-1, "attribute"))
		if items[i].o == nil && a.get(-1, "default").Kind() != None {
			items[i] = a.get(-1, "default")
		}
	}
	m.depth--
	return m.list(Iterator, items)
}

func (m *machine) pick(v, path Value, a args, want bool) Value {
	test := function(func(_ *machine, v Value, _ args) Value { return v })
	if len(a.list) > 0 {
		test = m.named(testNamed, a)
	}
	var kept []Value
	for _, item := range m.given(v) {
		if test(m, m.follow(item, path), a.rest()).Truth() == want {
			kept = append(kept, item)
		}
	}
	return m.list(Iterator, kept)
}
