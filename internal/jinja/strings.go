package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsSpace is Python's isspace.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1C && r <= 0x1F }

func stringMethod(name string) function {
	switch name {
	case "strip":
		return func(m *machine, v Value, a args) Value { return m.strip(v, a, true, true) }
	case "lstrip":
		return func(m *machine, v Value, a args) Value { return m.strip(v, a, true, false) }
	case "rstrip":
		return func(m *machine, v Value, a args) Value { return m.strip(v, a, false, true) }
	case "startswith":
		return func(m *machine, v Value, a args) Value { return m.hasAffix(v, a, strings.HasPrefix) }
	case "endswith":
		return func(m *machine, v Value, a args) Value { return m.hasAffix(v, a, strings.HasSuffix) }
	case "split":
		return func(m *machine, v Value, a args) Value { return m.split(v, a, false) }
	case "rsplit":
		return func(m *machine, v Value, a args) Value { return m.split(v, a, true) }
	case "splitlines":
		return func(m *machine, v Value, a args) Value { return m.list(List, m.lines(v, a.get(0, "keepends").Truth())) }
	case "replace":
		return replace
	case "join":
		return func(m *machine, v Value, a args) Value {
			items := args{list: m.each(a.get(0, "iterable"))}
			for i := range items.list {
				items.text(i, "an item to join")
			}
			return m.joinAll(items.list, v)
		}
	case "format":
		return braces
	case "removeprefix":
		return func(_ *machine, v Value, a args) Value {
			return v.cut(len(v.s)-len(strings.TrimPrefix(v.s, a.text(0, "prefix").s)), len(v.s))
		}
	case "removesuffix":
		return func(_ *machine, v Value, a args) Value {
			return v.cut(0, len(strings.TrimSuffix(v.s, a.text(0, "suffix").s)))
		}
	case "partition":
		return func(m *machine, v Value, a args) Value { return m.partition(v, a, strings.Index, len(v.s)) }
	case "rpartition":
		return func(m *machine, v Value, a args) Value { return m.partition(v, a, strings.LastIndex, 0) }
	case "count":
		return func(m *machine, v Value, a args) Value {
			return integer(strings.Count(m.searched(v, a).s, a.text(0, "sub").s))
		}
	case "find":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, strings.Index, false) }
	case "rfind":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, strings.LastIndex, false) }
	case "index":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, strings.Index, true) }
	case "rindex":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, strings.LastIndex, true) }
	case "ljust":
		return func(m *machine, v Value, a args) Value { return m.justify(v, a, '<') }
	case "rjust":
		return func(m *machine, v Value, a args) Value { return m.justify(v, a, '>') }
	case "center":
		return func(m *machine, v Value, a args) Value { return m.justify(v, a, 'c') }
	case "zfill":
		return func(m *machine, v Value, a args) Value { return m.pad(v, a.int(0, "width", 0), Trusted("0"), '=') }
	}
	return caseMethod(name)
}

func (m *machine) strip(v Value, a args, left, right bool) Value {
	strips := IsSpace
	if a.get(0, "chars").Kind() != None {
		chars := a.text(0, "chars").s
		strips = func(r rune) bool {
			m.scan(chars)
			return strings.ContainsRune(chars, r)
		}
	}
	whole := len(v.s)
	if right {
		v = v.cut(0, len(strings.TrimRightFunc(v.s, strips)))
	}
	if left {
		v = v.cut(len(v.s)-len(strings.TrimLeftFunc(v.s, strips)), len(v.s))
	}
	m.step(whole - len(v.s))
	return v
}

// searched returns the part of v that a method's start and end leave.
func (m *machine) searched(v Value, a args) Value {
	m.scan(v.s)
	return m.substring(v, a.get(1, "start"), a.get(2, "end"))
}

func (m *machine) hasAffix(v Value, a args, has func(s, affix string) bool) Value {
	if len(a.list) > 1 {
		v = m.searched(v, a)
	}
	affixes := args{list: a.list[:min(len(a.list), 1)]}
	if all := a.get(0, ""); all.Kind() == Tuple {
		affixes.list = m.each(all)
	}
	for i := range affixes.list {
		affix := affixes.text(i, "a prefix or suffix").s
		m.scan(affix)
		if has(v.s, affix) {
			return Boolean(true)
		}
	}
	return Boolean(false)
}

func (m *machine) find(v Value, a args, index func(s, sub string) int, must bool) Value {
	part := m.searched(v, a)
	i := index(part.s, a.text(0, "sub").s)
	if i >= 0 {
		i = utf8.RuneCountInString(v.s[:part.offset()-v.offset()+i])
	} else if must {
		fail("the substring is not found")
	}
	return integer(i)
}

func (m *machine) partition(v Value, a args, index func(s, sub string) int, otherwise int) Value {
	m.scan(v.s)
	sep := a.text(0, "sep").s
	i := index(v.s, sep)
	if i < 0 {
		i = otherwise
		sep = ""
	}
	return m.list(Tuple, []Value{v.cut(0, i), v.cut(i, i+len(sep)), v.cut(i+len(sep), len(v.s))})
}

func (m *machine) split(v Value, a args, backward bool) Value {
	m.scan(v.s)
	var parts []Value
	sep := ""
	bySpace := a.get(0, "sep").Kind() == None
	if !bySpace {
		sep = a.text(0, "sep").s
		if sep == "" {
			fail("the separator is empty")
		}
	}
	for left := a.int(1, "maxsplit", -1); ; left-- {
		var i int
		size := len(sep)
		switch {
		case bySpace:
			v = m.strip(v, args{}, !backward, backward)
			if v.s == "" {
				return m.finishSplit(parts, backward)
			}
			i = strings.IndexFunc(v.s, IsSpace)
			size = 0
			if backward && i >= 0 {
				i = len(strings.TrimRightFunc(v.s, func(r rune) bool { return !IsSpace(r) }))
			}
		case backward:
			i = strings.LastIndex(v.s, sep)
		default:
			i = strings.Index(v.s, sep)
		}
		if i < 0 || left == 0 {
			return m.finishSplit(append(parts, v), backward)
		}
		part, rest := v.cut(0, i), v.cut(i+size, len(v.s))
		m.build(32, 32*len(parts))
		if backward {
			part, rest = rest, part
		}
		parts = append(parts, part)
		v = rest
	}
}

func (m *machine) finishSplit(parts []Value, backward bool) Value {
	m.buildItems(1)
	if backward {
		slices.Reverse(parts)
	}
	return NewList(parts)
}

func (m *machine) lines(v Value, keepEnds bool) (lines []Value) {
	m.step(len(v.s))
	for v.s != "" {
		end, next := len(v.s), len(v.s)
		if i := strings.IndexAny(v.s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"); i >= 0 {
			_, size := utf8.DecodeRuneInString(v.s[i:])
			end, next = i, i+size
			if strings.HasPrefix(v.s[i:], "\r\n") {
				next++
			}
		}
		m.build(32, 32*len(lines))
		if keepEnds {
			end = next
		}
		lines = append(lines, v.cut(0, end))
		v = v.cut(next, len(v.s))
	}
	return lines
}

func replace(m *machine, v Value, a args) Value {
	m.scan(v.s)
	old := a.text(0, "old").s
	with := a.text(1, "new")
	mark := m.mark()
	from := 0 // an empty old is looked for after the next character
	for left := a.int(2, "count", -1); left != 0; left-- {
		i := strings.Index(v.s[from:], old)
		if i < 0 {
			break
		}
		m.step(1)
		m.write(v.cut(0, from+i))
		m.write(with)
		v = v.cut(from+i+len(old), len(v.s))
		if old == "" {
			_, from = utf8.DecodeRuneInString(v.s)
			if from == 0 {
				break
			}
		}
	}
	m.write(v)
	return m.take(mark)
}

func (m *machine) joinAll(items []Value, sep Value) Value {
	mark := m.mark()
	for i, item := range items {
		if i > 0 {
			m.print(sep)
		}
		m.print(item)
	}
	return m.take(mark)
}

func (m *machine) justify(v Value, a args, align byte) Value {
	return m.pad(v, a.int(0, "width", 80), m.str(a.or(1, "fillchar", Trusted(" "))), align)
}

// pad takes an alignment of str.format, or 'c' for that of str.center.
func (m *machine) pad(v Value, width int, fill Value, align byte) Value {
	room := max(width-m.length(v), 0)
	before := room
	mark := m.mark()
	switch align {
	case '<':
		before = 0
	case '^':
		before = room / 2
	case 'c':
		before = room/2 + room&width&1
	case '=':
		if strings.HasPrefix(v.s, "-") || strings.HasPrefix(v.s, "+") {
			m.write(v.cut(0, 1))
			v = v.cut(1, len(v.s))
		}
	}
	m.write(m.repeat(fill, before))
	m.write(v)
	m.write(m.repeat(fill, room-before))
	return m.take(mark)
}
