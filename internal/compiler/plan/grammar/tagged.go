package grammar

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A taggedForm is arguments that come one by one, as in <parameter=k>v</parameter> or in f(k=v).
type taggedForm struct {
	first  phrase // from the name to the first key
	empty  phrase // from the name to the end of a call without arguments
	tail   phrase // from there to the end of the reply
	onward phrase // from there to the next call's name
	styles []style

	elements chatfmt.Elements
}

// A style is how values of some kinds are written.
type style struct {
	open phrase // from the key to the value
	next phrase // from the value to the next key
	last phrase // from the value to the end of the call

	raw, other bool // it is for strings as they are; for other kinds
}

// A valueProbe is a value, and a pattern for how a template may spell it.
type valueProbe struct {
	json, pattern string
	raw           string // a string's own text
}

var valueProbes = []valueProbe{
	{`"vqa<\"'&\n\\vqz"`, `(?s)vqa.*?vqz`, "vqa<\"'&\n\\vqz"},
	{`"vqa"`, `vqa`, "vqa"},
	{`7391`, `7391`, ""},
	{`7391.5`, `7391\.5`, ""},
	{`true`, `[tT]rue`, ""},
	{`null`, `null|None`, ""},
	{`[7391]`, `\[\s*7391\s*\]`, ""},
	{`{"x": 7391}`, `\{[^{}]*7391\s*\}`, ""},
}

func (f *callForm) findTagged() error {
	t := new(taggedForm)
	f.tagged = t
	text := f.showCall(oneArgument)
	key := max(0, strings.Index(text, firstKey))
	fields := f.findFields(text[:key], f.call(0, oneArgument))
	f.fields = fields // so that a name in a closing tag is not counted
	f.sample = f.showCall("{}")
	f.fields = f.findFields(f.sample, f.call(0, "{}"))
	if len(fields) == 0 || len(fields) != len(f.fields) {
		return errors.New("a call's arguments are neither JSON nor a list of keys and values after its name")
	}
	t.first = f.phrase(text[fields[len(fields)-1].to:key])
	rest := f.phrase(f.sample[f.fields[len(f.fields)-1].to:])
	closed := rest.shared(t.first)
	if closed == rest.len() {
		return errors.New("nothing marks the end of a call")
	}
	t.empty = rest.upTo(closed + 1)
	t.tail = rest.from(closed + 1)
	if err := f.findStyles(); err != nil {
		return err
	}
	t.elements = f.findElements()
	both := passages{}
	f.note(both, f, f.show(f.scene, chat.Assistant("", "", f.samples()...)), f.samples())
	if between := both.between(calls, calls); len(between) > 0 {
		t.onward = between[0]
	}
	return nil
}

func (f *callForm) findStyles() error {
	t := f.tagged
	escapes := false
	for _, probe := range valueProbes {
		text := f.showCall(`{"` + firstKey + `": ` + probe.json + `, "` + secondKey + `": ` + probe.json + `}`)
		s, spelling, ok := f.findStyle(text, regexp.MustCompile(probe.pattern))
		if !ok {
			continue
		}
		s.raw = probe.raw != "" && spelling == probe.raw
		s.other = !s.raw
		escapes = escapes || probe.raw != "" && !s.raw
		if quote, ok := s.quote(); ok && !quote.isTag && probe.raw != "" && escapes {
			s = s.unquoted() // the string is a literal like any other value
		}
		i := slices.IndexFunc(t.styles, func(known style) bool { return known.open.equals(s.open) })
		if i < 0 {
			t.styles = append(t.styles, s)
			continue
		}
		t.styles[i].raw = t.styles[i].raw || s.raw
		t.styles[i].other = t.styles[i].other || s.other
	}
	if len(t.styles) == 0 {
		return errors.New("the markers around an argument's value cannot be found")
	}
	return nil
}

// findStyle reads a rendering of two arguments with the same value.
func (f *callForm) findStyle(text string, value *regexp.Regexp) (s style, spelling string, ok bool) {
	_, text, _ = strings.Cut(text, firstKey)
	first, second, _ := strings.Cut(text, secondKey)
	a, b := value.FindStringIndex(first), value.FindStringIndex(second)
	if a == nil || b == nil || strings.Contains(first[:a[0]], firstKey) {
		return s, "", false
	}
	s.open = f.phrase(first[:a[0]])
	s.next = f.phrase(first[a[1]:])
	rest := f.phrase(second[b[1]:])
	if s.open.isEmpty() || !rest.hasSuffix(f.tagged.tail) {
		return s, "", false
	}
	s.last = rest.upTo(rest.len() - f.tagged.tail.len())
	return s, first[a[0]:a[1]], !s.last.isEmpty()
}

// quote returns what stands on both sides of a value, if anything does.
func (s style) quote() (unit, bool) {
	quote := s.open.last()
	alike := s.open.len() > 1 && !s.next.isEmpty() && s.last.len() > 1 && quote.equals(s.next.units[0])
	return quote, alike && (quote.isTag || quote.text == `"` || quote.text == `'`)
}

// nextKey returns what shows that a further argument starts.
func (s style) nextKey() []chatfmt.Atom {
	sign := s.open.units[0]
	return append([]chatfmt.Atom{{Kind: chatfmt.NextKey, Text: sign.text[:1]}}, sign.atoms...)
}

// unquoted returns the style of the literals that stand beside quoted strings.
func (s style) unquoted() style {
	return style{open: s.open.upTo(s.open.len() - 1), next: s.next.from(1), last: s.last.from(1), other: true}
}

// inQuotes is the inverse of unquoted.
func (s style) inQuotes(quote phrase) style {
	s.open, s.next, s.last = s.open.plus(quote), quote.plus(s.next), quote.plus(s.last)
	return s
}

func (t *taggedForm) isPython() bool { return strings.HasSuffix(t.first.squeezed(), "(") }

// build adds the states that follow a call's name.
func (t *taggedForm) build(m *machine, name, after *state) {
	b := taggedBuilder{taggedForm: t, machine: m, key: m.add(chatfmt.Key), after: after}
	b.key.Barred = barredInBareKey
	if strings.Contains(t.first.String(), "<") {
		b.key.Barred = barredInTaggedKey
	}
	if t.first.isEmpty() {
		name.on(t.first, b.key, ahead(passes, chatfmt.Atom{Kind: chatfmt.Space}, anyWord))
	} else {
		name.on(t.first, b.key, passes)
	}
	name.on(t.empty, after, commits)
	for _, s := range t.styles {
		b.addStyle(s)
	}
	// A model writes literals and both of Python's quotes, whatever its template does.
	for _, s := range t.styles {
		bare := s
		if quote, ok := s.quote(); ok {
			bare = s.unquoted()
			if quote.isTag {
				m.grammar.Quote = quote.atoms[0]
			}
			b.addStyle(bare)
		}
		if t.isPython() && s.raw {
			bare.raw, bare.other = true, s.other && s.open.len() > bare.open.len()
			b.addStyle(bare.inQuotes(m.phrase(`"`)))
			b.addStyle(bare.inQuotes(m.phrase(`'`)))
		}
	}
}

type taggedBuilder struct {
	*taggedForm
	*machine
	key, after *state
	opens      []phrase // of the styles that are there
}

func (b *taggedBuilder) addStyle(s style) {
	if slices.ContainsFunc(b.opens, s.open.equals) {
		return
	}
	b.opens = append(b.opens, s.open)
	if s.raw {
		b.addRaw(s)
		return
	}
	value, gap := b.add(chatfmt.Literal), b.add(chatfmt.Gap)
	value.Next = gap.number
	b.key.on(s.open, value, passes)
	if s.next.isEmpty() {
		gap.on(s.next, b.key, ahead(passes, s.nextKey()...))
	} else {
		gap.on(s.next, b.key, passes)
	}
	gap.on(s.last, b.after, commits)
	if b.isPython() {
		gap.on(b.phrase(","), b.key, passes)
		gap.on(b.phrase(",").plus(s.last), b.after, commits)
	}
}

// addRaw adds a value that has no end of its own, so that only what follows a value can end it.
// Where that is mere punctuation, it must go on as a call does.
func (b *taggedBuilder) addRaw(s style) {
	value := b.add(chatfmt.Raw)
	value.Typed = s.other
	bare := s
	if quote, ok := s.quote(); ok && !quote.isTag {
		value.Reads = chatfmt.Quoted
		bare = s.unquoted()
	}
	if len(b.elements.Open) > 0 {
		b.key.on(s.open, b.addElements(s, value), passes)
	} else {
		b.key.on(s.open, value, passes)
	}
	if s.next.hasTag() && !slices.Contains(s.next.atoms(), sameKey) {
		value.on(s.next, b.key, passes)
	} else {
		value.on(s.next, b.key, ahead(passes, bare.nextKey()...))
	}
	// Where tags have lines of their own, models leave out the one that closes a value.
	if s.next.firstTag() == 0 && s.next.len() > 2 && s.next.before() == "\n" && s.next.from(1).before() == "\n" {
		value.on(s.next.from(1), b.key, ahead(chatfmt.Edge{Slips: true}, bare.nextKey()...))
	}
	if s.last.hasTag() {
		value.on(s.last, b.after, commits)
		return
	}
	tail := b.tail.throughTag()
	value.on(s.last, b.after, ahead(commits, tail.atoms()...))
	if tail.hasTag() {
		value.on(s.last, b.after, ahead(commits, tail.last().atoms...))
	}
	value.on(s.last, b.after, ahead(commits, slices.Concat(b.onward.atoms(), []chatfmt.Atom{anyWord}, b.first.atoms())...))
}
