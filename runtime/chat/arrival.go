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
	if p.value.Kind() == jinja.String {
		return p.value.Text()
	}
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
	if a.gaveParts && hasDumpedPart(t) {
		return new(loss)
	}
	missed := a.glance(t)
	// The quick check could take a call's name for that of a tool.
	toolsReplaced := slices.ContainsFunc(a.Variables, func(v Member) bool { return v.Name == "tools" })
	if missed == nil && a.habits.Lacks&a.has == 0 && !toolsReplaced {
		return nil
	}
	lost, rendered := a.renderMarked(*in)
	if !rendered { // the template is particular about a name
		return missed
	}
	return lost
}

// hasDumpedPart reports whether the template has written a text part itself, and not its text. Only
// there does an untrusted "type" have a trusted "text" for its value.
func hasDumpedPart(t *jinja.Text) bool {
	text := t.String()
	for i := 0; i+2 < len(t.Untrusted); i += 2 {
		name, value := text[t.Untrusted[i]:t.Untrusted[i+1]], text[t.Untrusted[i+1]:t.Untrusted[i+2]]
		if len(name) <= len(`"type"`) && strings.Trim(name, `'"`) == "type" && strings.Trim(value, `'":, `) == "text" {
			return true
		}
	}
	return false
}

// glance is the quick check. It returns the first piece that it does not see.
func (a *adapter) glance(t *jinja.Text) *loss {
	a.taken = append(a.taken[:0], make([]bool, len(t.Untrusted)/2)...)
	s := seeker{text: t.String(), ranges: t.Untrusted, taken: a.taken, budget: 16*len(t.Bytes) + 1<<12}
	var talk, system, tools, documents cursor
	for i := range a.entries {
		e := &a.entries[i]
		at := &talk
		if e.isSystem() { // templates move these
			at = &system
		}
		if len(e.calls) == 0 && len(e.parts) == 0 && s.takeNext(at, e.content.Text()) {
			continue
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
	taken  []bool // each range that is one piece, and so no other
	budget int    // of bytes to look at, which keeps the time linear
}

// A cursor is a place in the prompt, and the first of the ranges that may end after it.
type cursor struct{ at, next int }

// telling is the length from which a text is unlikely to be found by chance.
const telling = 16

// takeNext is seek for the usual case, in which the next range is the text.
func (s *seeker) takeNext(c *cursor, text string) bool {
	next := c.next
	if next < len(s.ranges) && s.ranges[next+1] <= c.at {
		next += 2
	}
	if next == len(s.ranges) || s.ranges[next] < c.at || s.taken[next/2] || s.text[s.ranges[next]:s.ranges[next+1]] != text {
		return false
	}
	s.taken[next/2] = true
	*c = cursor{s.ranges[next+1], next}
	return true
}

// seek moves c past a piece, if it finds it.
func (s *seeker) seek(c *cursor, p *piece) bool {
	want := strings.TrimSpace(p.text())
	isMessage := p.kind == contentPiece && p.value.Kind() == jinja.String
	if !isMessage {
		want = plainest(want)
	}
	if want == "" {
		return true
	}
	if p.entry != nil && (p.entry.trusted || p.entry.partlyTrusted) {
		return s.seekIn(c, len(s.text), want)
	}
	shortest := len(want)
	if isMessage && p.entry.role == "assistant" {
		shortest = 1 // its reasoning may be cut off
	}
	for ; c.next < len(s.ranges) && s.budget > 0; c.next += 2 {
		s.budget--
		from, to := max(s.ranges[c.next], c.at), s.ranges[c.next+1]
		if to-from < shortest || s.taken[c.next/2] {
			continue
		}
		c.at = from
		s.budget -= to - from
		if text := s.text[from:to]; text == want || isMessage && isWritten(want, text) {
			s.taken[c.next/2] = from == s.ranges[c.next]
			c.at = to
			return true
		}
		if (!isMessage || len(want) >= telling) && s.seekIn(c, to, want) {
			return true
		}
	}
	return false
}

// seekIn looks for want between c and an offset.
func (s *seeker) seekIn(c *cursor, to int, want string) bool {
	i := strings.Index(s.text[c.at:to], want)
	if i < 0 {
		s.budget -= to - c.at
		return false
	}
	s.budget -= i
	c.at += i + len(want)
	return s.budget > 0
}

// isWritten reports whether a range is the trimmed text of a message in one of the usual ways: as it
// is, as a JSON string, or without the reasoning that starts it.
func isWritten(text, written string) bool {
	written = strings.TrimSpace(written)
	if written == "" {
		return false
	}
	if before, found := strings.CutSuffix(text, written); found {
		return before == "" || strings.HasSuffix(strings.TrimSpace(before), "think>")
	}
	if len(written) < len(text)+2 || written[0] != '"' {
		return false
	}
	written = strings.TrimLeft(written[1:], " ")
	for {
		plain, escaped, found := strings.Cut(written, `\`)
		if len(plain) >= len(text) || !found {
			return strings.HasPrefix(plain, text) && len(plain) <= len(text)+2
		}
		i := strings.Index(`"\nrt`, escaped[:min(len(escaped), 1)])
		if escaped == "" || i < 0 || !strings.HasPrefix(text, plain) || text[len(plain)] != "\"\\\n\r\t"[i] {
			return false
		}
		text, written = text[len(plain)+1:], escaped[1:]
	}
}

// plainest returns the longest stretch of a text that JSON does not escape.
func plainest(text string) (longest string) {
	start := 0
	for i := range len(text) + 1 {
		if i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
			continue
		}
		if i-start > len(longest) {
			longest = text[start:i]
		}
		start = i + 1
	}
	return longest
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
