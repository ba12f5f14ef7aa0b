package regions

import (
	"bytes"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/internal/reply/match"
)

// tags translates the content "xml-inline": each match of a pattern is a member of an object.
type tags struct {
	content *responsefmt.Content
	out     *reply.Text
	matcher *match.Matcher
	text    []byte
	at      int
	failed  bool
	comma   string

	// A string is passed on while its tag is still open. That part of the text is from start up to sent.
	streaming   bool
	start, sent int
	trimmer     trimmer

	keys   []string // for content.Merge, in order
	values map[string][]string
}

func newTags(c *responsefmt.Content, out *reply.Text) *tags {
	out.AddString("{")
	return &tags{content: c, out: out, matcher: match.New(c.Tag)}
}

func (t *tags) inString() bool { return false }

func (t *tags) write(text []byte) {
	t.text = append(t.text, text...)
	t.read(false)
}

func (t *tags) finish(whole bool) bool {
	if !whole {
		return false
	}
	t.read(true)
	if t.failed {
		return false
	}
	for _, key := range t.keys {
		t.addKey(key)
		if values := t.values[key]; len(values) == 1 {
			t.out.AddString(values[0])
		} else {
			t.out.AddString(list(values))
		}
	}
	t.out.AddString("}")
	return true
}

func (t *tags) read(whole bool) {
	for !t.failed && t.at < len(t.text) {
		next := t.at + charSize(t.text[t.at])
		switch t.matcher.Try(t.text, t.at, whole) {
		case match.Waiting:
			t.stream()
			return
		case match.Yes:
			t.failed = !t.add()
			next = max(next, t.matcher.End)
		case match.No:
			// transformers passes over a tag that goes wrong, and the argument is gone.
			t.failed = t.matcher.Begun || t.streaming
		case match.Spent:
			t.failed = true
		}
		t.at = next
	}
}

func (t *tags) group(name string) []byte {
	start, end, _ := t.matcher.Group(name)
	return t.text[start:end]
}

// parser returns how to read the value of the tag at hand.
func (t *tags) parser() *responsefmt.Content {
	if start, end, ok := t.matcher.Group(t.content.By); ok {
		for _, c := range t.content.Cases {
			if c.Text == string(t.text[start:end]) {
				return c.Value
			}
		}
	}
	return t.content.Value
}

func (t *tags) addKey(key string) {
	t.out.AddString(t.comma + key + ":")
	t.comma = ","
}

// stream passes on what is known of the value of a tag that has not ended.
func (t *tags) stream() {
	start, end, ok := t.matcher.Group("value")
	if !ok || !t.content.OpenEnded || t.content.Merge {
		return
	}
	if !t.streaming {
		c := t.parser()
		if _, _, keyed := t.matcher.Group("key"); !keyed || !mustBeText(c, t.text[start:end]) {
			return
		}
		t.streaming = true
		t.start, t.sent = start, start
		t.trimmer = trimmer{strips: c != nil && c.Strip}
		t.addKey(quoted(t.group("key")))
		t.out.AddString(`"`)
	}
	t.send(end)
}

func (t *tags) send(end int) {
	held, text := t.trimmer.next(t.text[t.sent:end])
	t.out.AddEscaped(held)
	t.out.AddEscaped(plain(text))
	t.sent = end
}

// mustBeText reports whether a parser makes a string of any text that starts so.
func mustBeText(c *responsefmt.Content, start []byte) bool {
	if c == nil || c.Kind == responsefmt.ContentText {
		return true
	}
	const enough = 16
	if c.Kind != responsefmt.ContentJSON || !c.OrText || len(c.Quotes) > 0 || len(start) < enough {
		return false
	}
	start = bytes.TrimSpace(start[:enough])
	return len(start) > len("false") && !bytes.ContainsAny(start[:1], `"[{-0123456789`)
}

// add adds a tag that has matched.
func (t *tags) add() bool {
	if t.streaming {
		t.streaming = false
		start, end, ok := t.matcher.Group("value")
		if !ok || start != t.start || end < t.sent {
			return false
		}
		t.send(end)
		t.out.AddString(`"`)
		return true
	}
	_, _, keyed := t.matcher.Group("key")
	value, ok := parse(t.parser(), t.group("value"))
	if !keyed || !ok {
		return false
	}
	key := quoted(t.group("key"))
	if !t.content.Merge {
		t.addKey(key)
		t.out.AddString(value)
		return true
	}
	if t.values == nil {
		t.values = map[string][]string{}
	}
	if t.values[key] == nil {
		t.keys = append(t.keys, key)
	}
	t.values[key] = append(t.values[key], value)
	return true
}
