package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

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
		return func(m *machine, v Value, a args) Value {
			return m.finishSplit(m.lines(v, a.get(0, "keepends").Truth()), false)
		}
	case "replace":
		return replace
	case "join":
		return joinMethod
	case "format":
		return braces
	case "removeprefix":
		return func(m *machine, v Value, a args) Value {
			prefix := a.text(0, "prefix").s
			m.scan(prefix)
			return v.cut(len(v.s)-len(strings.TrimPrefix(v.s, prefix)), len(v.s))
		}
	case "removesuffix":
		return func(m *machine, v Value, a args) Value {
			suffix := a.text(0, "suffix").s
			m.scan(suffix)
			return v.cut(0, len(strings.TrimSuffix(v.s, suffix)))
		}
	case "partition":
		return func(m *machine, v Value, a args) Value { return m.partition(v, a, firstIndex, len(v.s)) }
	case "rpartition":
		return func(m *machine, v Value, a args) Value { return m.partition(v, a, lastIndex, 0) }
	case "count":
		return countMethod
	case "find":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, firstIndex, false) }
	case "rfind":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, lastIndex, false) }
	case "index":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, firstIndex, true) }
	case "rindex":
		return func(m *machine, v Value, a args) Value { return m.find(v, a, lastIndex, true) }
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

func joinMethod(m *machine, v Value, a args) Value {
	mark := m.mark()
	for i, item := range m.each(a.get(0, "iterable")) {
		item = m.escapeFor(v, item)
		if item.Kind() != String {
			fail("an item to join must be a str, not " + item.describe())
		}
		if i > 0 {
			m.write(v)
		}
		m.write(item)
	}
	return m.take(mark).markupIf(v.isMarkup())
}

func countMethod(m *machine, v Value, a args) Value {
	part := m.searched(v, a)
	sub := a.text(0, "sub").s
	if sub == "" {
		return measure(m.length(part)+1, v)
	}
	m.searchAll(part.s, sub)
	count := 0
	for i := firstIndex(part.s, sub); i >= 0; i = firstIndex(part.s, sub) {
		m.step(1)
		count++
		part = part.cut(i+len(sub), len(part.s))
	}
	return measure(count, v)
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
	m.step(2 + whole - len(v.s))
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

func (m *machine) find(v Value, a args, index search, must bool) Value {
	part := m.searched(v, a)
	sub := a.text(0, "sub").s
	m.searchAll(part.s, sub)
	i := index(part.s, sub)
	if i >= 0 {
		i = utf8.RuneCountInString(v.s[:part.offset()-v.offset()+i])
	} else if must {
		fail("the substring is not found")
	}
	return measure(i, v)
}

func (m *machine) partition(v Value, a args, index search, otherwise int) Value {
	sep := a.text(0, "sep").s
	if sep == "" {
		fail("the separator is empty")
	}
	m.searchAll(v.s, sep)
	i := index(v.s, sep)
	if i < 0 {
		i = otherwise
		sep = ""
	}
	return m.list(Tuple, []Value{v.cut(0, i), v.cut(i, i+len(sep)), v.cut(i+len(sep), len(v.s))})
}

func (m *machine) split(v Value, a args, backward bool) Value {
	var parts []Value
	sep := ""
	bySpace := a.get(0, "sep").Kind() == None
	if !bySpace {
		sep = a.text(0, "sep").s
		if sep == "" {
			fail("the separator is empty")
		}
	}
	m.searchAll(v.s, sep)
	for left := a.int(1, "maxsplit", -1); ; left-- {
		var i int
		switch {
		case bySpace:
			v = m.strip(v, args{}, !backward, backward)
			if v.s == "" {
				return m.finishSplit(parts, backward)
			}
			i = m.wordEnd(v.s, backward)
		case backward:
			i = lastIndex(v.s, sep)
		default:
			i = firstIndex(v.s, sep)
		}
		if i < 0 || left == 0 {
			return m.finishSplit(append(parts, v), backward)
		}
		part, rest := v.cut(0, i), v.cut(i+len(sep), len(v.s))
		m.step(2)
		if backward {
			part, rest = rest, part
		}
		parts = m.push(parts, part)
		v = rest
	}
}

// wordEnd returns where the first word ends or the last one starts, or -1 if s is one word.
func (m *machine) wordEnd(s string, backward bool) int {
	inWord := func(r rune) bool { return !IsSpace(r) }
	trim := strings.TrimLeftFunc
	if backward {
		trim = strings.TrimRightFunc
	}
	rest := len(trim(s, inWord))
	m.step(len(s) - rest)
	switch {
	case rest == 0:
		return -1
	case backward:
		return rest
	}
	return len(s) - rest
}

func endsLine(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1C && r <= 0x1E || r == 0x85 || r == 0x2028 || r == 0x2029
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
		if i := strings.IndexFunc(v.s, endsLine); i >= 0 {
			_, size := utf8.DecodeRuneInString(v.s[i:])
			end, next = i, i+size
			if strings.HasPrefix(v.s[i:], "\r\n") {
				next++
			}
		}
		if keepEnds {
			end = next
		}
		lines = m.push(lines, v.cut(0, end))
		v = v.cut(next, len(v.s))
	}
	return lines
}

func replace(m *machine, v Value, a args) Value {
	old := a.text(0, "old").s
	with := m.escapeFor(v, a.text(1, "new"))
	m.searchAll(v.s, old)
	mark := m.mark()
	from := 0 // an empty old is looked for after the next character
	for left := a.int(2, "count", -1); left != 0; left-- {
		i := firstIndex(v.s[from:], old)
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
	return m.take(mark).markupIf(v.isMarkup())
}

func (m *machine) joinAll(items []Value, sep Value) Value {
	mark := m.mark()
	for i, item := range items {
		m.step(1)
		if i > 0 {
			m.print(sep)
		}
		m.print(item)
	}
	return m.take(mark)
}

func (m *machine) justify(v Value, a args, align byte) Value {
	fill := m.escapeFor(v, a.or(1, "fillchar", Trusted(" ")))
	if fill.Kind() != String || m.length(fill) != 1 {
		fail("the fill must be one character")
	}
	return m.pad(v, a.int(0, "width", 80), fill, align)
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
	return m.take(mark).markupIf(v.isMarkup())
}
