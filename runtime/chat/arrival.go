package chat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// This file checks that each piece of a request has reached the prompt. Reasoning is no piece, since
// a template chooses which to keep.
//
// The quick check looks for the pieces in the prompt's untrusted ranges, in order. A template may
// rightly change or move a text, so a miss proves nothing. The sure check then renders the request
// again with a numbered mark on each piece.

type pieceKind uint8

const (
	contentPiece pieceKind = iota
	namePiece              // of a call
	argumentsPiece
	toolPiece
	documentPiece
)

// A piece is something that the prompt must have.
type piece struct {
	kind  pieceKind
	value *jinja.Value // a string, or JSON for which its longest string stands
	entry *entry       // nil for a tool or a document
	part  *entryPart   // if it is a part other than text
	index int          // of the call, tool or document
}

// A loss is the first piece that a prompt lacks.
type loss struct {
	piece
	text string
	// besideCallsBefore is the index after the last message whose content was lost beside its calls.
	besideCallsBefore int
}

// pieces yields those of an entry.
func (e *entry) pieces(yield func(piece) bool) {
	if len(e.parts) == 0 && (len(e.calls) == 0 || e.hasContent()) && !yield(piece{value: &e.content, entry: e}) {
		return
	}
	for i := range e.parts {
		part := &e.parts[i]
		p := piece{value: &part.value, entry: e}
		if !part.isText() {
			p.part = part
		}
		if !part.isMedia && !yield(p) {
			return
		}
	}
	for i := range e.calls {
		c := &e.calls[i]
		if !yield(piece{kind: namePiece, value: &c.name, entry: e, index: i}) ||
			!yield(piece{kind: argumentsPiece, value: &c.arguments, entry: e, index: i}) {
			return
		}
	}
}

// text returns the string that stands for a piece.
func (p *piece) text() string {
	if p.kind == toolPiece {
		if name := stringOf(functionOf(*p.value).Get("name")); name != "" {
			return name
		}
	}
	return longestString(*p.value)
}

// longestString passes over types, which a template reads and need not write.
func longestString(v jinja.Value) (longest string) {
	items := v.Items()
	isDict := v.Kind() == jinja.Dict
	for i, item := range items {
		if isDict && (i%2 == 0 || items[i-1].Text() == "type") {
			continue
		}
		if s := longestString(item); len(s) > len(longest) {
			longest = s
		}
	}
	if v.Kind() == jinja.String {
		return v.Text()
	}
	return longest
}

// findLoss returns nil if the prompt has every piece. It may change the entries.
func (a *adapter) findLoss(in *input, t *jinja.Text) *loss {
	missed := a.glance(t)
	if missed == nil && a.habits.Lacks&a.features() == 0 {
		return nil
	}
	lost, rendered := a.renderMarked(*in)
	if !rendered { // the template is particular about a name
		return missed
	}
	return lost
}

// glance is the quick check. It returns the first piece that it does not see.
func (a *adapter) glance(t *jinja.Text) *loss {
	s := seeker{text: t.String(), ranges: t.Untrusted, budget: 8*len(t.Bytes) + 1<<12}
	var talk, system, tools, documents cursor
	for i := range a.entries {
		e := &a.entries[i]
		at := &talk
		if e.isSystem() { // templates move these
			at = &system
		}
		// Some write content before calls, and some after their results.
		callsAt := talk
		for p := range e.pieces {
			var seen bool
			switch p.kind {
			case contentPiece:
				seen = s.seek(at, &p)
			case namePiece:
				seen = s.seek(&callsAt, &p)
				talk = callsAt
			default:
				argumentsAt := callsAt
				seen = s.seek(&argumentsAt, &p)
			}
			if !seen {
				return &loss{piece: p, text: p.text()}
			}
		}
	}
	for i := range a.tools {
		if p := (piece{kind: toolPiece, value: &a.tools[i], index: i}); !s.seek(&tools, &p) {
			return &loss{piece: p, text: p.text()}
		}
	}
	for i := range a.Documents {
		if p := (piece{kind: documentPiece, value: &a.Documents[i].v, index: i}); !s.seek(&documents, &p) {
			return &loss{piece: p}
		}
	}
	return nil
}

type seeker struct {
	text   string
	ranges []int
	budget int // of bytes to look at, which keeps the time linear
}

// A cursor is a place in the prompt, and the first of the ranges that may end after it.
type cursor struct{ at, next int }

// telling is the length from which a text is unlikely to be found by chance.
const telling = 12

// seek moves c past a piece, if it finds it.
func (s *seeker) seek(c *cursor, p *piece) bool {
	whole := p.text()
	if p.entry != nil && (p.entry.trusted || p.entry.partlyTrusted) {
		end := ending(whole)
		i := strings.Index(s.text[c.at:], end)
		s.budget -= i
		c.at += max(i, 0) + min(len(end), len(s.text)-c.at-max(i, 0))
		return i >= 0 && s.budget > 0
	}
	isMessage := p.kind == contentPiece && p.value.Kind() == jinja.String
	end := ending(whole)
	if end == "" {
		return true
	}
	for ; c.next < len(s.ranges) && s.budget > 0; c.next += 2 {
		to := s.ranges[c.next+1]
		from := min(max(s.ranges[c.next], c.at), to)
		text := s.text[from:to]
		if text == whole || isMessage && len(text) >= len(end) && ending(text) == end {
			c.at = to
			return true
		}
		s.budget--
		if len(text) < len(end) || isMessage && len(end) < telling {
			continue
		}
		if i := strings.Index(text, end); i >= 0 {
			s.budget -= i
			c.at = from + i + len(end)
			return true
		}
		s.budget -= len(text)
	}
	return false
}

// isWordByte reports whether b is an ASCII letter or digit, or part of a character beyond ASCII.
func isWordByte(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 || b >= 0x80 }

// ending returns the last few bytes of a text that trimming, escaping and the removal of leading
// reasoning leave as they are. It is empty only if the text is blank.
func ending(text string) string {
	end := len(text)
	for end > 0 && !isWordByte(text[end-1]) {
		end--
	}
	if end == 0 {
		return strings.TrimSpace(text)
	}
	start := end
	for ; start > max(end-2*telling, 0); start-- {
		if b := text[start-1]; b < ' ' || b == '"' || b == '\\' || b == '>' {
			break
		}
	}
	return strings.TrimLeft(text[start:end], " ")
}

// A mark is markStart, a number and a letter, so a change of case or escaping leaves it legible.
const markStart = "qzjx"

// renderMarked is the sure check.
func (a *adapter) renderMarked(in input) (lost *loss, rendered bool) {
	request := *a.Request
	request.Documents = slices.Clone(request.Documents)
	marked := adapter{Request: &request, remedies: a.remedies, habits: a.habits, entries: a.entries, tools: slices.Clone(a.tools)}
	all := marked.markAll()
	if marked.present(&in) != nil {
		return nil, false
	}
	seen := make([]bool, len(all))
	failure := jinja.Render(a.template, in.lookUp, a.Now, nil, func(t *jinja.Text) {
		for after := range strings.SplitSeq(strings.ToLower(t.String()), markStart) {
			number, _, _ := strings.Cut(after[:min(len(after), 10)], "q")
			if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(seen) {
				seen[i] = true
			}
		}
	})
	if failure != nil {
		return nil, false
	}
	for i := range all {
		if seen[i] {
			continue
		}
		if lost == nil {
			lost = &all[i]
		}
		if p := &all[i]; p.kind == contentPiece && len(p.entry.calls) > 0 && !a.isReply(p.entry) {
			lost.besideCallsBefore = p.entry.from + 1
		}
	}
	return lost, true
}

// markAll marks each piece that has a string, and returns them by number.
func (a *adapter) markAll() (all []loss) {
	mark := func(p piece) {
		text := p.text()
		if text == "" && p.value.Kind() != jinja.String {
			return
		}
		*p.value = replaceString(*p.value, text, jinja.Untrusted(text+markStart+strconv.Itoa(len(all))+"q"))
		if p.kind == argumentsPiece {
			p.entry.calls[p.index].text = ""
		}
		all = append(all, loss{piece: p, text: text})
	}
	for i := range a.tools {
		mark(piece{kind: toolPiece, value: &a.tools[i], index: i})
	}
	for i := range a.Documents {
		mark(piece{kind: documentPiece, value: &a.Documents[i].v, index: i})
	}
	for i := range a.entries {
		for p := range a.entries[i].pieces {
			mark(p)
		}
	}
	return all
}

// replaceString returns JSON with another value in place of each string, other than a name or a type,
// that is old.
func replaceString(v jinja.Value, old string, with jinja.Value) jinja.Value {
	switch v.Kind() {
	case jinja.String:
		if v.Text() == old {
			return with
		}
	case jinja.List, jinja.Dict:
		items := slices.Clone(v.Items())
		isDict := v.Kind() == jinja.Dict
		for i := range items {
			if !isDict || i%2 == 1 && items[i-1].Text() != "type" {
				items[i] = replaceString(items[i], old, with)
			}
		}
		if isDict {
			return jinja.NewDict(items)
		}
		return jinja.NewList(items)
	}
	return v
}
