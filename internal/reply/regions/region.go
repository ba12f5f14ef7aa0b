package regions

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
)

// A region is a stretch of a reply that gives one field.
type region struct {
	field  *field   // nil for framing
	start  int      // of its opener
	opened bool     // an implicit region is so only once it has text
	groups []Member // of its delimiters; the first of a name counts

	out     *reply.Text // for content and reasoning
	trimmer trimmer
	parted  bool // a line feed sets its text off from that of an earlier region

	calls *calls
	body  []byte // of a further field
}

// leave goes to the text between regions.
func (r *Reader) leave() {
	r.region = region{field: r.implicit, start: r.taken}
	r.watch = &r.between
	r.slipped = false
}

func (r *Reader) open() {
	g := &r.region
	f := g.field
	g.opened = true
	switch f.Use {
	case responsefmt.UseContent:
		g.out = &r.Content
		r.answered = true
	case responsefmt.UseReasoning:
		g.out = &r.Reasoning
	case responsefmt.UseCalls:
		g.calls = newCalls(r)
		r.answered = true
	}
	if g.out != nil {
		g.trimmer.strips = f.Content.Strip
		g.parted = f.Content.Strip && !f.Joins && g.out.Len() > 0
		if f.Joins && f.seen {
			g.out.AddString(f.Join)
		}
	}
	f.seen = true
}

// take gives the region its text up to r.at.
func (r *Reader) take() {
	g := &r.region
	start := r.taken
	r.taken = r.at
	if start == r.at || g.field == nil {
		return
	}
	if !g.opened {
		r.open()
	}
	switch {
	case g.out != nil:
		r.takeText(start)
	case g.calls != nil:
		g.calls.write(start, r.at)
	default:
		g.body = append(g.body, r.in.text[start:r.at]...)
	}
}

func (r *Reader) takeText(start int) {
	g := &r.region
	if start < r.own { // the request has this already
		end := min(r.at, r.own)
		g.trimmer.next(r.in.text[start:end])
		g.trimmer.held = nil
		start = end
	}
	held, text := g.trimmer.next(r.in.text[start:r.at])
	if len(text) == 0 {
		return
	}
	if g.parted {
		g.out.AddString("\n")
		g.parted = false
	}
	g.out.Add(held)
	if r.in.spaced {
		text = plain(text)
	}
	g.out.Add(text)
}

// close ends the region. whole is false if the reply ended before its closer.
func (r *Reader) close(end int, whole bool) {
	switch g := &r.region; {
	case g.calls != nil:
		if !g.calls.finish(whole) {
			r.keep(g.calls.unread, end)
		}
	case g.opened && g.out == nil:
		if value, ok := g.further(); ok {
			g.field.values = append(g.field.values, value)
		} else {
			r.keep(g.start, end)
		}
	}
	r.leave()
}

// further returns the value of a region of a further field.
func (g *region) further() (string, bool) {
	f := g.field
	value, ok := parse(&f.Content, g.body)
	switch {
	case !ok:
		return "", false
	case f.Each && value[0] == '[':
		var items []string
		for _, item := range children(value) {
			if item, ok = g.transform(item); !ok {
				return "", false
			}
			items = append(items, item)
		}
		value = list(items)
	case f.Each:
		return "", false
	default:
		value, ok = g.transform(value)
	}
	return value, ok && (!f.Joins || value[0] == '"')
}

// member returns a further field's value, unless transformers would leave it out.
func (f *field) member() (string, bool) {
	if f.Use != responsefmt.UseOther || len(f.values) == 0 {
		return f.Default, f.Use == responsefmt.UseOther && f.Default != ""
	}
	value := f.values[len(f.values)-1]
	switch {
	case f.Joins:
		texts := make([]string, len(f.values))
		for i, v := range f.values {
			texts[i] = unquoted(v)
		}
		value = quoted([]byte(strings.Join(texts, f.Join)))
	case f.Repeats:
		value = list(f.values)
	}
	empty := value == `""` || value == "null" || value == "[]" || value == "{}"
	return value, !empty || f.Default != ""
}

// A trimmer does to a text that comes in parts what Python's strip does to a whole one.
type trimmer struct {
	strips  bool
	started bool
	held    []byte // white space that is the text's only if more follows
	spare   []byte
}

// next returns what a part adds, in two pieces that hold until the next call.
func (t *trimmer) next(part []byte) (held, text []byte) {
	if !t.strips {
		return nil, part
	}
	if !t.started {
		part = bytes.TrimLeftFunc(part, isSpace)
		t.started = len(part) > 0
	}
	text = part
	if n := len(part); n > 0 && (part[n-1] <= ' ' || part[n-1] >= utf8.RuneSelf) {
		text = bytes.TrimRightFunc(part, isSpace)
	}
	if len(text) > 0 && len(t.held) > 0 {
		held = t.held
		t.held, t.spare = t.spare[:0], t.held
	}
	t.held = append(t.held, part[len(text):]...)
	return held, text
}

func isSpace(r rune) bool {
	const lastSpace = '\u3000'
	if r < utf8.RuneSelf {
		return '\t' <= r && r <= '\r' || '\x1c' <= r && r <= ' '
	}
	return r <= lastSpace && jinja.IsSpace(r)
}
