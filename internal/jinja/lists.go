package jinja

import (
	"cmp"
	"slices"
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
		return last
	case "reverse":
		return func(m *machine, v Value, _ args) Value {
			items := m.clone(m.iterate(v))
			slices.Reverse(items)
			if v.Kind() == String {
				return m.joinAll(items, Value{}).markupIf(v.isMarkup())
			}
			return sequence(Iterator, items)
		}
	case "join":
		return func(m *machine, v Value, a args) Value {
			return m.joinAll(m.keys(m.each(v), a.get(1, "attribute"), Null(), true), a.or(0, "d", Value{}))
		}
	case "sum":
		return func(m *machine, v Value, a args) Value {
			total := a.or(1, "start", integer(0))
			for _, item := range m.keys(m.each(v), a.get(0, "attribute"), Null(), true) {
				m.step(1)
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
			by := integer(0)
			if a.get(1, "by").s == "value" {
				by = integer(1)
			}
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
		return m.index(v.markupIf(false), integer(0))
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

func last(m *machine, v Value, _ args) Value {
	if v.Kind() == String {
		return m.index(v, integer(-1))
	}
	items := m.iterate(v)
	if len(items) == 0 {
		return Value{}
	}
	return items[len(items)-1]
}

// follow reads an attribute such as "function.name" or 0. None stands for the value itself. A
// fallback that is not none takes the place of whatever is undefined on the way.
func (m *machine) follow(v, path, fallback Value) Value {
	read := func(v, key Value) Value {
		m.step(2)
		v = m.index(v, key)
		if v.o == nil && fallback.Kind() != None {
			return fallback
		}
		return v
	}
	switch path.Kind() {
	case None:
		return v
	case String:
		for name := range strings.SplitSeq(path.s, ".") {
			m.step(len(name) / 4)
			key := Trusted(name)
			if n, rest := cutNumber(name); rest == "" && name != "" {
				key = integer(n)
			}
			v = read(v, key)
		}
		return v
	}
	return read(v, path)
}

// keys returns what items are compared by.
func (m *machine) keys(items []Value, path, fallback Value, caseSensitive bool) []Value {
	if path.Kind() == None && caseSensitive {
		return items
	}
	m.buildItems(len(items))
	keys := make([]Value, len(items))
	for i, item := range items {
		keys[i] = m.follow(item, path, fallback)
		if !caseSensitive && keys[i].Kind() == String {
			keys[i] = lower(m, keys[i], args{})
		}
	}
	return keys
}

func (m *machine) sorted(items []Value, paths Value, caseSensitive, reverse bool) Value {
	columns := [][]Value{}
	if paths.Kind() != String {
		columns = append(columns, m.keys(items, paths, Null(), caseSensitive))
	} else {
		m.scan(paths.s)
		for path := range strings.SplitSeq(paths.s, ",") {
			columns = append(columns, m.keys(items, Trusted(path), Null(), caseSensitive))
		}
	}
	return NewList(m.arrange(items, m.ranking(columns, reverse)))
}

// arrange returns the items that are at these places.
func (m *machine) arrange(items []Value, places []int32) []Value {
	m.buildItems(len(places))
	arranged := make([]Value, len(places))
	for i, place := range places {
		arranged[i] = items[place]
	}
	return arranged
}

// ranking returns the places of rows in the order of their keys. Equal ones keep their order.
func (m *machine) ranking(columns [][]Value, reverse bool) []int32 {
	places := make([]int32, len(columns[0]))
	for i := range places {
		places[i] = int32(i)
	}
	slices.SortFunc(places, func(a, b int32) int {
		m.step(2)
		tie := cmp.Compare(a, b)
		if reverse {
			a, b = b, a
		}
		for _, keys := range columns {
			if !m.equal(keys[a], keys[b], 0) {
				return m.order(keys[a], keys[b], 0)
			}
		}
		return tie
	})
	return places
}

func (m *machine) extreme(v Value, a args, most bool) Value {
	return first(m, m.sorted(m.each(v), a.get(1, "attribute"), a.get(0, "case_sensitive").Truth(), most), args{})
}

func unique(m *machine, v Value, a args) Value {
	items := m.each(v)
	seen := &object{}
	var kept []Value
	for i, key := range m.keys(items, a.get(1, "attribute"), Null(), a.get(0, "case_sensitive").Truth()) {
		m.set(seen, key, key)
		if len(seen.items) > 2*len(kept) {
			m.spend(2 * itemSize)
			kept = m.push(kept, items[i])
		}
	}
	m.buildItems(0)
	return sequence(Iterator, kept)
}

func groupBy(m *machine, v Value, a args) Value {
	path := a.get(0, "attribute")
	fallback := a.get(1, "default")
	items := m.each(v)
	keys := m.keys(items, path, fallback, a.get(2, "case_sensitive").Truth())
	places := m.ranking([][]Value{keys}, false)
	items = m.arrange(items, places)
	keys = m.arrange(keys, places)
	var groups []Value
	from := 0
	for to := 1; to <= len(items); to++ {
		if to == len(items) || !m.equal(keys[from], keys[to], 0) {
			group := m.list(Tuple, []Value{m.follow(items[from], path, fallback), m.list(List, items[from:to])})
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
	m.step(8)
	f := find(a.text(0, "the name of a filter or test").s)
	if f == nil {
		fail("there is no filter or test named " + brief(a.list[0].s))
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
	items := m.clone(m.given(v))
	var filter function
	if len(a.list) > 0 && len(items) > 0 {
		filter = m.named(filterNamed, a)
	}
	path := a.get(-1, "attribute")
	fallback := a.get(-1, "default")
	for i, item := range items {
		if filter == nil {
			items[i] = m.follow(item, path, fallback)
			continue
		}
		m.step(2 + len(a.named))
		items[i] = filter(m, item, a.rest())
	}
	m.depth--
	return sequence(Iterator, items)
}

func (m *machine) pick(v, path Value, a args, want bool) Value {
	test := function(func(_ *machine, v Value, _ args) Value { return v })
	if len(a.list) > 0 {
		test = m.named(testNamed, a)
	}
	var kept []Value
	for _, item := range m.given(v) {
		m.step(2 + len(a.named))
		if test(m, m.follow(item, path, Null()), a.rest()).Truth() == want {
			kept = m.push(kept, item)
		}
	}
	m.buildItems(0)
	return sequence(Iterator, kept)
}
