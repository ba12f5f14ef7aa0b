package reply

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/format"
)

// Output is the message that has been read, and how much of it has been sent.
type Output struct {
	Content, Reasoning Text
	// Incomplete is set if a call was cut off or could not be read. Its text is then in Content,
	// or in the Reasoning that it was part of.
	Incomplete bool
	IDs        IDs

	calls []*Call // those announced, broken ones too
	done  int     // how many of them have nothing more to send
	taken map[string]bool
}

// A Call is a tool call.
type Call struct {
	ID, Name  string
	Arguments Text // JSON, or a prefix of it
	// Closed says that Arguments has its last brace. That is sent only once the call is whole, so
	// that the deltas of a broken call never add up to valid JSON.
	Closed bool
	Whole  bool
	Broken bool

	announced, named bool
}

func (c *Call) setID(id string) {
	if !c.announced {
		c.ID = id
	}
}

// Announce adds a call that has its name, unless it is there already. It gets an id of its own if
// the model's is missing, repeated, or one that the template would refuse.
func (o *Output) Announce(c *Call) {
	if c.announced {
		return
	}
	if !o.IDs.accepts(c.ID) || o.taken[c.ID] {
		c.ID = o.IDs.invent(len(o.calls))
	}
	if o.taken == nil {
		o.taken = map[string]bool{}
	}
	o.taken[c.ID] = true
	c.announced = true
	o.calls = append(o.calls, c)
}

// Calls returns the calls that were announced.
func (o *Output) Calls() []*Call { return o.calls }

// HasCallNews reports whether TakeCall may have any.
func (o *Output) HasCallNews() bool { return o.done < len(o.calls) }

// Streaming returns the arguments of the first call that has news, and its index, if its name has
// been sent and they are still open. They are then all the news. Otherwise it returns nil.
func (o *Output) Streaming() (int, *Text) {
	if c := o.calls[o.done]; c.named && !c.Closed && !c.Whole && !c.Broken {
		return o.done, &c.Arguments
	}
	return 0, nil
}

// TakeCall returns the arguments that have not been sent of the first call that has news, and its
// index. first is that call if nothing of it was sent before. Without either, there is no news.
func (o *Output) TakeCall(ended bool) (index int, first *Call, arguments string) {
	for o.done < len(o.calls) {
		index = o.done
		c := o.calls[index]
		if !c.named {
			first = c
			c.named = true
		}
		end := c.Arguments.Len()
		if c.Closed && !c.Whole {
			end--
		}
		over := c.Whole || c.Broken
		arguments = c.Arguments.takeUpTo(end, ended || over)
		if !over {
			break
		}
		o.done++
		if first != nil || arguments != "" {
			break
		}
	}
	return index, first, arguments
}

// IDs says how a call's id is made. The same prompt and reply give the same ids.
type IDs struct {
	Seed   uint64 // a hash of the prompt, so that the turns of a chat differ
	Length int    // how many letters and digits the template wants, or zero for any id
}

func (ids IDs) accepts(id string) bool {
	if ids.Length == 0 {
		return id != ""
	}
	for i := range len(id) {
		if !isLetterOrDigit(id[i]) {
			return false
		}
	}
	return len(id) == ids.Length
}

func (ids IDs) invent(index int) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	id, size := []byte(nil), ids.Length
	if size == 0 {
		id = []byte("call_")
		size = len(id) + 24
	}
	for len(id) < size {
		h := format.Hash(strconv.Itoa(index)+":"+strconv.Itoa(len(id)), ids.Seed)
		id = append(id, alphabet[h%uint64(len(alphabet))])
	}
	return string(id)
}

// A Text only grows, so the strings that it gives out share its bytes.
type Text struct {
	bytes []byte
	sent  int
}

// Add appends text.
func (t *Text) Add(text []byte) { t.bytes = Append(t.bytes, text) }

// Append is append for a text that grows by tokens. It doubles the room, and so copies far less.
func Append(dst, text []byte) []byte { return append(roomFor(dst, len(text)), text...) }

func roomFor(dst []byte, size int) []byte {
	if cap(dst)-len(dst) < size {
		return slices.Grow(dst, len(dst)+size)
	}
	return dst
}

// AddString appends text.
func (t *Text) AddString(text string) { t.bytes = append(roomFor(t.bytes, len(text)), text...) }

// AddEscaped appends text as it stands within a JSON string.
func (t *Text) AddEscaped(text []byte) { t.bytes = appendEscaped(roomFor(t.bytes, 2*len(text)), text) }

// AddQuoted appends a JSON string.
func (t *Text) AddQuoted(text string) {
	t.AddString(`"`)
	t.AddEscaped([]byte(text))
	t.AddString(`"`)
}

// Len returns the length of the whole text.
func (t *Text) Len() int { return len(t.bytes) }

func (t *Text) String() string { return stream.String(t.bytes) }

// HasNews reports whether Take may have any.
func (t *Text) HasNews() bool { return t.sent < len(t.bytes) }

// Take returns what has not been sent. Until the reply has ended, that is only whole characters.
func (t *Text) Take(ended bool) string { return t.takeUpTo(len(t.bytes), ended) }

func (t *Text) takeUpTo(end int, all bool) string {
	news := t.bytes[t.sent:end]
	if n := len(news); n > 0 && news[n-1] >= utf8.RuneSelf && !all {
		news = wholeCharacters(news)
	}
	t.sent += len(news)
	return stream.String(news)
}

func wholeCharacters(text []byte) []byte {
	last := len(text) - 1
	for last > 0 && len(text)-last < utf8.UTFMax && !utf8.RuneStart(text[last]) {
		last--
	}
	if utf8.FullRune(text[last:]) {
		return text
	}
	return text[:last]
}
