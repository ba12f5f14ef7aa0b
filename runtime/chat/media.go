package chat

import (
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Media is a part that is not text, and where the template's placeholder for it lies.
type Media struct {
	Kind string // "image", "audio", "video" or "file"
	// Message is an index of the request's Messages, or -1 for its System. Part is one of that
	// message's Parts: the media, or the tool_result block that has it.
	Message, Part int
	Value         Value // the part as it came
	Start, End    int   // the placeholder is ids[Start:End]
}

// URL returns the part's address, or its data as a data URL, whichever API's words it is in.
func (m *Media) URL() string { return urlOf(m.Value.v) }

// AppendEncodeMedia is AppendEncode, and appends to media each of the request's, in the order of
// the prompt. After an error both slices are as they were.
func (c *Template) AppendEncodeMedia(ids []tok.ID, media []Media, r *Request) ([]tok.ID, []Media, error) {
	var found foundMedia
	var fault error
	err := c.renderInput(&input{Request: r, media: &found}, func(t *jinja.Text) {
		switch {
		case found.doubtful:
			fault = errors.New("chat: the prompt has not one placeholder for each media part, so their places are unknown")
		case len(found.all) == 0:
			ids = c.encode(ids, t)
		default:
			var e post.Encoding
			c.Tokenizer.Impl.Engine().AppendSpans(&e, t.String(), engine.Mode{ParseSpecial: true, UntrustedRanges: t.Untrusted})
			for _, m := range found.all {
				if m.End > len(t.Bytes) { // it follows the text that is continued
					break
				}
				m.Start = len(ids) + sort.Search(len(e.Spans), func(i int) bool { return e.Spans[i].End > m.Start })
				m.End = len(ids) + sort.Search(len(e.Spans), func(i int) bool { return e.Spans[i].Start >= m.End })
				media = append(media, m)
			}
			ids = append(ids, e.IDs...)
		}
	})
	if err == nil {
		err = fault
	}
	return ids, media, err
}

// foundMedia has the media of a prompt, with the offsets of their placeholders in its text.
type foundMedia struct {
	all      []Media
	doubtful bool
}

// mediaParts yields them in the order of the entries.
func (a *adapter) mediaParts(yield func(*entry, *entryPart) bool) {
	for i := range a.entries {
		e := &a.entries[i]
		for j := range e.parts {
			if e.parts[j].isMedia && !yield(e, &e.parts[j]) {
				return
			}
		}
	}
}

// checkMedia refuses a kind that the template has no placeholder for, and any part other than text
// where it takes no parts.
func (a *adapter) checkMedia() error {
	for i := range a.entries {
		e := &a.entries[i]
		for j := range e.parts {
			part := &e.parts[j]
			if part.isMedia && a.habits.Media[part.kind].Type == "" ||
				!part.isMedia && !part.isText() && !a.habits.Forms[e.slot()].Loops() {
				return unsupported(a.describe(&loss{piece: piece{entry: e, part: part}}))
			}
		}
	}
	return nil
}

// findMedia pairs each media part with a placeholder, and returns the first that has none. found may
// be nil.
func (a *adapter) findMedia(t *jinja.Text, found *foundMedia) *loss {
	var spans [chatfmt.MediaKinds][]int
	var searched [chatfmt.MediaKinds]bool
	var all []Media
	for e, part := range a.mediaParts {
		// Kinds may share a placeholder.
		medium := &a.habits.Media[part.kind]
		kind := slices.IndexFunc(a.habits.Media[:], func(m chatfmt.Medium) bool { return slices.Equal(m.Placeholder, medium.Placeholder) })
		if !searched[kind] {
			searched[kind] = true
			spans[kind] = placeholders(t, medium)
		}
		if len(spans[kind]) == 0 {
			return &loss{piece: piece{entry: e, part: part}}
		}
		if found != nil {
			all = append(all, Media{part.kind.String(), part.from, part.index, Value{v: part.value}, spans[kind][0], spans[kind][1]})
		}
		spans[kind] = spans[kind][2:]
	}
	if found != nil {
		slices.SortStableFunc(all, func(x, y Media) int { return x.Start - y.Start })
		found.all = all
		found.doubtful = slices.ContainsFunc(spans[:], func(left []int) bool { return len(left) > 0 })
	}
	return nil
}

// placeholders returns the start and end of each that lies wholly in trusted text.
func placeholders(t *jinja.Text, m *chatfmt.Medium) (spans []int) {
	text := t.String()
	for i, from := 0, 0; ; i += 2 {
		to := len(text)
		if i < len(t.Untrusted) {
			to = t.Untrusted[i]
		}
		for {
			start, end := m.Find(text[from:to])
			if start < 0 {
				break
			}
			spans = append(spans, from+start, from+end)
			from += end
			if m.WritesAddress {
				spans[len(spans)-1] = addressEnd(t, i, from, m.Closer)
			}
		}
		if i == len(t.Untrusted) {
			return spans
		}
		from = t.Untrusted[i+1]
	}
}

// addressEnd returns the end of an address, which may be empty, and of its closer. It starts at an
// offset that is not past the range at t.Untrusted[i].
func addressEnd(t *jinja.Text, i, at int, closer string) int {
	if i < len(t.Untrusted) && t.Untrusted[i] == at {
		at = t.Untrusted[i+1]
	}
	if strings.HasPrefix(t.String()[at:], closer) {
		at += len(closer)
	}
	return at
}

// findVerbatimMedia fills in.media for a request that the template got as it came.
func (c *Template) findVerbatimMedia(in *input, t *jinja.Text) {
	template, ways := c.pick(in.Request)
	a := newAdapter(in.Request, template, &ways.Requests)
	defer a.release()
	if a.read() != nil || a.findMedia(t, in.media) != nil {
		in.media.doubtful = true
	}
}
