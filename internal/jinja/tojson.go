package jinja

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tokgen/tokgen/internal/format"
)

// A dumper writes what Python's json.dumps does.
type dumper struct {
	*machine
	comma, colon, indent Value // indent is undefined for one line
	ascii, sorted        bool
}

func toJSON(m *machine, v Value, a args) Value {
	d := dumper{
		machine: m,
		comma:   Trusted(", "),
		colon:   Trusted(": "),
		ascii:   a.get(0, "ensure_ascii").Truth(),
		sorted:  a.get(3, "sort_keys").Truth(),
	}
	if indent := a.get(1, "indent"); indent.Kind() != None {
		d.comma = Trusted(",")
		d.indent = indent
		if indent.Kind() != String {
			d.indent = m.repeat(Trusted(" "), a.int(1, "indent", 0))
		}
	}
	if separators := a.get(2, "separators"); separators.Kind() != None {
		both := args{list: m.iterate(separators)}
		d.comma, d.colon = both.text(0, "a separator"), both.text(1, "a separator")
	}
	mark := m.mark()
	d.dump(v, 0)
	return m.take(mark)
}

// AppendJSON appends a value that ParseJSON could have made.
func (v Value) AppendJSON(dst []byte) (out []byte, ok bool) { return v.appendJSON(dst, ",", ":") }

// AppendSpacedJSON is AppendJSON with the spaces of Python's json.dumps.
func (v Value) AppendSpacedJSON(dst []byte) (out []byte, ok bool) {
	return v.appendJSON(dst, ", ", ": ")
}

func (v Value) appendJSON(dst []byte, comma, colon string) (out []byte, ok bool) {
	m := &machine{meter: maxSteps, stringLimit: maxString, builtLimit: maxBuilt, room: maxBuilt, measured: true, out: Text{Bytes: dst}}
	defer func() {
		_, failed := recover().(*Error)
		ok = !failed
	}()
	d := dumper{machine: m, comma: Trusted(comma), colon: Trusted(colon)}
	d.dump(v, 0)
	return m.out.Bytes, true
}

func (d *dumper) dump(v Value, depth int) {
	d.step(1)
	switch kind := v.Kind(); {
	case kind == String:
		d.string(v)
	case kind == Dict || kind == Tuple || kind == List && v.s == "":
		d.container(v, depth)
	default:
		d.spell(v)
		d.writeText(scalarJSON(v), v.isUntrusted())
	}
}

func scalarJSON(v Value) string {
	switch kind := v.Kind(); {
	case kind == None:
		return "null"
	case kind == Bool:
		return []string{"false", "true"}[v.n]
	case kind == Float && math.IsNaN(v.float()):
		return "NaN"
	case kind == Float && math.IsInf(v.float(), 0):
		return strings.Replace(v.number(), "inf", "Infinity", 1)
	case !v.isNumber():
		fail("cannot write " + v.describe() + " as JSON")
	}
	return v.number()
}

func (d *dumper) container(v Value, depth int) {
	checkDepth(depth)
	mark := d.mark()
	items := v.Items()
	brackets := "[]"
	stride := 1
	untrusted := v.o.untrusted
	if v.o.kind == Dict {
		brackets, stride = "{}", 2
		if d.sorted {
			pairs := d.pairs(v)
			slices.SortFunc(pairs, func(a, b Value) int { return d.order(a.o.items[0], b.o.items[0], 0) })
			d.buildItems(len(items))
			items = make([]Value, 0, len(items))
			for _, pair := range pairs {
				items = append(items, pair.Items()...)
			}
		}
	}
	d.writeText(brackets[:1], untrusted)
	for i := 0; i < len(items); i += stride {
		if i > 0 {
			d.writeText(d.comma.s, untrusted || d.comma.isUntrusted())
		}
		d.newLine(depth + 1)
		if stride == 2 {
			key := items[i]
			if key.Kind() != String {
				d.spell(key)
				key = Trusted(scalarJSON(key)).untrustedIf(key.isUntrusted())
			}
			d.string(key)
			d.writeText(d.colon.s, untrusted || d.colon.isUntrusted())
		}
		d.dump(items[i+stride-1], depth+1)
	}
	if len(items) > 0 {
		d.newLine(depth)
	}
	d.writeText(brackets[1:], untrusted)
	if untrusted && d.indent.o != nil {
		d.out.markUntrustedFrom(mark)
	}
}

func (d *dumper) newLine(depth int) {
	if d.indent.o != nil {
		d.step(depth)
		d.writeText("\n", false)
		for range depth {
			d.write(d.indent)
		}
	}
}

// isPlainJSON reports whether s has no control character, quote or backslash.
func isPlainJSON(s string) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; len(s) >= 8; s = s[8:] {
		if x := format.Load64(s); ((x-' '*ones)|((x^'"'*ones)-ones)|((x^'\\'*ones)-ones))&^x&tops != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] < ' ' || s[i] == '"' || s[i] == '\\' {
			return false
		}
	}
	return true
}

func (d *dumper) string(v Value) {
	out := &d.out
	untrusted := v.o.untrusted
	if !d.ascii && v.o.text == nil && isPlainJSON(v.s) {
		at := len(out.Bytes)
		d.build(len(v.s)+2, at)
		out.Bytes = append(out.Bytes, '"')
		out.Bytes = append(out.Bytes, v.s...)
		out.Bytes = append(out.Bytes, '"')
		if untrusted {
			out.markUntrusted(at, len(out.Bytes))
		}
		return
	}
	d.writeText(`"`, untrusted)
	d.rewrite(v, func(r rune, _ int) (string, bool) {
		if r >= ' ' && r != '"' && r != '\\' && (r <= '~' || !d.ascii) {
			return "", false
		}
		if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
			return `\"\\\n\r\t\b\f`[2*i:][:2], true
		}
		if r < 1<<16 {
			return hex(`\u`, r, 4), true
		}
		high, low := utf16.EncodeRune(r)
		return hex(`\u`, high, 4) + hex(`\u`, low, 4), true
	})
	d.writeText(`"`, untrusted)
}
