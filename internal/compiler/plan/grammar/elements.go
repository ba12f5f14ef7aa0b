package grammar

import (
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/reply"
)

// findElements returns the tags of a template that writes an object's members as it does arguments,
// each between tags that have its key. For any other it returns none.
func (f *callForm) findElements() (tags chatfmt.Elements) {
	end := f.tagged.styles[0].open.squeezed()
	if len(end) != 1 {
		return tags
	}
	// around returns what the template writes on each side of the number in an argument's value.
	around := func(value string) (before, after string) {
		text := reply.Squeeze(f.showCall(`{"` + firstKey + `": ` + value + `}`))
		_, text, _ = strings.Cut(text, firstKey+end)
		before, after, _ = strings.Cut(text, numberWord)
		return before, after
	}
	before, after := around(`{"` + secondKey + `": ` + numberWord + `}`)
	opener, opens := strings.CutSuffix(before, secondKey+end)
	closer, _, closes := strings.Cut(after, secondKey+end)
	if !opens || !closes || opener == "" || closer == "" {
		return tags
	}
	tags = chatfmt.Elements{Open: f.atoms(opener), Close: f.atoms(closer), End: end[0]}
	if tags.Close[0].Text == "" {
		return chatfmt.Elements{}
	}
	before, _ = around(`[` + numberWord + `]`)
	if item := strings.TrimSuffix(strings.TrimPrefix(before, opener), end); before == opener+item+end {
		tags.Item = item
		tags.OpenItem = f.atoms(before)
		tags.CloseItem = f.atoms(closer + item + end)
	}
	return tags
}

// addElements returns the state that reads a value of elements. It leaves any other to raw.
func (b *taggedBuilder) addElements(s style, raw *state) *state {
	value, then := b.add(chatfmt.Nested), b.add(chatfmt.Gap)
	value.Next = raw.number
	then.on(s.next, b.key, passes)
	then.on(s.last, b.after, commits)
	b.grammar.Elements = b.elements
	b.grammar.Elements.Then = then.number
	return value
}
