// Package regions reads a reply as a response_template of transformers describes it: patterns open
// and close regions, and the text of each gives a field of the message.
//
// A whole reply that transformers can read gives the same message here, but for text that it would
// lose. No step decides before it has the text that it needs, so the split of a reply does not matter.
package regions

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/internal/reply/match"
)

// A Reader reads one reply.
type Reader struct {
	reply.Output
	// Members has the fields that are neither content, reasoning nor calls, once the reply has ended.
	Members []Member

	template *responsefmt.Template
	tools    reply.Tools
	lateID   bool
	in       input
	ended    bool

	fields   []field
	implicit *field // takes the text between the others' regions; if nil, that is framing
	between  watch  // what may come there

	region region
	watch  *watch
	at     int // where a delimiter may start next
	taken  int // the region has had the text up to here
	own    int // the text before this is the prompt's

	tried    int // how many delimiters have had their turn at this place
	best     *delimiter
	emptyAt  int  // where a region was last opened by no text
	answered bool // a region of content or calls has been opened
	slipped  bool // a call's marker stands in the framing since the last region
}

// A Member is a further field of a message.
type Member struct{ Name, JSON string }

type field struct {
	*responsefmt.Field
	inside watch
	seen   bool
	values []string // of a further field
}

type delimiter struct {
	*match.Matcher
	field *field
	opens bool
}

// A watch is the delimiters that count somewhere. Of two that match as much, the earlier wins.
type watch struct {
	delimiters []delimiter

	first, second responsefmt.Bytes // the bytes that may start one; first has those of the stops too
}

func (w *watch) add(p *responsefmt.Pattern, f *field, opens bool) {
	if p == nil {
		return
	}
	w.delimiters = append(w.delimiters, delimiter{match.New(p), f, opens})
	for i := range p.First {
		w.first[i] |= p.First[i]
		w.second[i] |= p.Second[i]
	}
}

// A Prompt is what a reply follows.
type Prompt struct {
	Text      string
	Untrusted []int // the start and end of each range in which no control token counts
}

// NewReader returns a reader of the reply to a prompt. lateID says that a call's id follows its arguments.
func NewReader(t *responsefmt.Template, tools reply.Tools, ids reply.IDs, lateID bool, prompt Prompt) *Reader {
	r := &Reader{template: t, tools: tools, lateID: lateID, in: newInput(t.Controls), emptyAt: -1}
	r.IDs = ids
	for _, stop := range t.Stops {
		r.between.first.Add(stop[0])
	}
	r.fields = make([]field, len(t.Fields))
	for i := range t.Fields {
		r.fields[i] = field{Field: &t.Fields[i], inside: watch{first: r.between.first}}
	}
	for i := range r.fields {
		switch f := &r.fields[i]; {
		case f.Open != nil:
			r.between.add(f.Open, f, true)
			f.inside.add(f.Close, f, false)
		case !f.Unread:
			r.implicit = f
		}
	}
	if r.implicit != nil {
		r.between.add(r.implicit.Close, r.implicit, false)
	}
	r.leave()
	r.readPrompt(prompt)
	return r
}

// readPrompt reads the start of the reply that follows the prompt's last anchor. Without an anchor
// transformers reads the whole prompt, which would let a user's text write the reply.
func (r *Reader) readPrompt(prompt Prompt) {
	at := 0
	for span := range slices.Chunk(prompt.Untrusted, 2) {
		r.in.add([]byte(prompt.Text[at:span[0]]), reply.Unknown)
		r.in.add([]byte(prompt.Text[span[0]:span[1]]), reply.Ordinary)
		at = span[1]
	}
	r.in.add([]byte(prompt.Text[at:]), reply.Unknown)
	r.in.flush()
	start, _ := afterLast(&r.template.Anchor, r.in.text)
	r.in.text = bytes.Clone(r.in.text[start:])
	r.in.spaced = bytes.Contains(r.in.text, []byte(responsefmt.Spacer))
	r.own = len(r.in.text)
	r.run()
	if r.region.calls == nil {
		r.Output = reply.Output{IDs: r.IDs}
	}
}

// HasAnchor reports whether a prompt has the template's start anchor.
func HasAnchor(t *responsefmt.Template, prompt string) bool {
	_, found := afterLast(&t.Anchor, []byte(strings.ToValidUTF8(prompt, "")))
	return found
}

// afterLast returns the end of a pattern's last match, or else of the text.
func afterLast(p *responsefmt.Pattern, text []byte) (end int, found bool) {
	m := match.New(p)
	end = len(text)
	for at := 0; at < len(text); {
		next := at + charSize(text[at])
		if p.First.Has(text[at]) && m.Try(text, at, true) == match.Yes {
			end = m.End
			found = true
			next = max(next, end)
		}
		at = next
	}
	return end, found
}

// Write reads more of the reply.
func (r *Reader) Write(text []byte, origin reply.Origin) {
	if r.pass(text) {
		return
	}
	r.in.add(text, origin)
	r.run()
}

// pass is the way of most tokens: text in which nothing starts goes straight to the output.
func (r *Reader) pass(text []byte) bool {
	g := &r.region
	if g.calls != nil {
		return g.calls.pass(text)
	}
	idle := r.at == len(r.in.text) && len(r.in.pending) == 0 && len(g.trimmer.held) == 0
	if !idle || g.out == nil || g.parted || g.trimmer.strips && !g.trimmer.started || len(text) == 0 {
		return false
	}
	var bits byte
	for i, b := range text {
		bits |= b
		if r.in.starts.Has(b) || r.watch.first.Has(b) && (i+1 == len(text) || r.watch.second.Has(text[i+1])) {
			return false
		}
	}
	last := rune(text[len(text)-1])
	if bits >= utf8.RuneSelf {
		if !utf8.Valid(text) {
			return false
		}
		last, _ = utf8.DecodeLastRune(text)
	}
	if isSpace(last) {
		return false
	}
	g.out.Add(text)
	r.keepRead(text)
	return true
}

// keepRead adds text that needs no reading to the input.
func (r *Reader) keepRead(text []byte) {
	r.in.text = reply.Append(r.in.text, text)
	r.at = len(r.in.text)
	r.taken = r.at
}

// Finish ends the reply.
func (r *Reader) Finish() {
	if r.ended {
		return
	}
	r.in.flush()
	r.run()
	r.supplyStop()
	r.ended = true
	r.run()
	if r.region.field == nil {
		r.keepFraming()
	}
	r.close(len(r.in.text), r.region.field != nil && r.region.field.Close == nil)
	for i := range r.fields {
		f := &r.fields[i]
		r.Incomplete = r.Incomplete || f.Required && !f.seen && f.Default == ""
		if value, ok := f.member(); ok {
			r.Members = append(r.Members, Member{f.Name, value})
		}
	}
}

// supplyStop adds the token that ends the reply if a call needs it to close. Servers often leave it out.
func (r *Reader) supplyStop() {
	if r.region.calls == nil || r.region.field.Close == nil || r.region.calls.inString() {
		return
	}
	text := r.in.text
	for _, stop := range r.template.Stops {
		longer := slices.Concat(text, []byte(stop))
		m := match.New(r.region.field.Close)
		if m.Try(longer, r.at, true) == match.Yes && m.End > len(text) {
			r.in.text = longer
			return
		}
	}
}

func (r *Reader) run() {
	text := r.in.text
	for {
		for r.at < len(text) && !r.watch.first.Has(text[r.at]) {
			r.at++
		}
		if r.at == len(text) && !r.ended {
			break
		}
		if r.region.calls != nil {
			r.take()
		}
		quoted := r.region.calls != nil && r.region.calls.inString()
		if !quoted && !r.try() {
			break
		}
		switch d := r.best; {
		case d != nil:
			r.follow(d)
		case r.at == len(text):
			r.take()
			return
		case quoted || !r.passStop():
			r.at += charSize(text[r.at])
		}
	}
	r.take()
}

// try finds the best delimiter at r.at, and reports false if that takes more text.
func (r *Reader) try() bool {
	for ; r.tried < len(r.watch.delimiters); r.tried++ {
		d := &r.watch.delimiters[r.tried]
		switch d.Try(r.in.text, r.at, r.ended) {
		case match.Waiting:
			return false
		case match.Spent:
			r.giveUp()
		case match.Yes:
			if r.advances(d) && (r.best == nil || d.End > r.best.End) {
				r.best = d
			}
		case match.No:
			if (d.Begun || d.Short) && d.opens && d.field.Use == responsefmt.UseCalls {
				r.noteSlip(d)
			}
		}
	}
	r.tried = 0
	return true
}

// advances reports whether following a delimiter, which may have matched no text, gets anywhere.
func (r *Reader) advances(d *delimiter) bool {
	switch {
	case d.End > r.at:
		return true
	case d.opens:
		return r.at != r.emptyAt && r.at < len(r.in.text)
	}
	return r.region.opened || r.taken < r.at
}

// noteSlip is for the start of a call's opener that did not go on.
func (r *Reader) noteSlip(d *delimiter) {
	cut := d.Short && (d.Begun || bytes.HasPrefix(bytes.TrimSpace(r.in.text[r.at:]), []byte("<")))
	r.Incomplete = r.Incomplete || cut
	r.slipped = r.slipped || cut || d.Begun
}

// passStop passes over a token that ends the reply, which is no text of it.
func (r *Reader) passStop() bool {
	if r.region.calls != nil && r.region.field.Content.Kind == responsefmt.ContentTags {
		return false // it is a value's, or lies between the tags
	}
	for _, stop := range r.template.Stops {
		if hasPrefix(r.in.text[r.at:], stop) {
			r.take()
			r.at += len(stop)
			r.taken = r.at
			return true
		}
	}
	return false
}

func (r *Reader) follow(d *delimiter) {
	r.take()
	start := r.at
	r.at = d.End
	r.taken = d.End
	r.best = nil
	if !d.opens {
		r.region.groups = append(r.groupsOf(d), r.region.groups...)
		r.close(d.End, true)
		return
	}
	r.close(start, true)
	if d.End == start {
		r.emptyAt = start
	}
	r.region = region{field: d.field, start: start, groups: r.groupsOf(d)}
	r.watch = &d.field.inside
	r.open()
}

func (r *Reader) groupsOf(d *delimiter) (groups []Member) {
	for _, name := range d.Groups() {
		// Each item would copy a group, so one that is too long for a name does not count.
		if start, end, ok := d.Group(name); ok && (!d.field.Each || end-start <= maxName) {
			groups = append(groups, Member{name, quoted(r.in.text[start:end])})
		}
	}
	return groups
}

// giveUp is for a pattern that has taken too long. The rest of the reply is content.
func (r *Reader) giveUp() {
	r.take()
	r.close(r.at, false)
	r.Incomplete = true
	r.best = nil
	r.between.delimiters = nil
	r.implicit = &field{Field: &responsefmt.Field{Use: responsefmt.UseContent}}
	r.leave()
}

// keepFraming is for a reply that ends between regions. The template calls that text framing, but
// it is kept if it may be the answer, or a call that no pattern knows.
func (r *Reader) keepFraming() {
	if r.slipped || !r.answered && r.in.hasWords(max(r.region.start, r.own)) {
		r.keep(r.region.start, len(r.in.text))
	}
}

// keep adds text that could not be read to the content.
func (r *Reader) keep(start, end int) {
	r.Incomplete = true
	text := string(r.in.text[min(max(start, r.own), end):end])
	for _, stop := range r.template.Stops {
		if before, ok := strings.CutSuffix(strings.TrimRight(text, "\n"), stop); ok {
			text = before
		}
	}
	if r.Content.Len() > 0 && text != "" && !reply.IsSpace(text[0]) {
		r.Content.AddString("\n")
	}
	r.Content.Add(plain([]byte(text)))
}
