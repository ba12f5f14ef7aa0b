// Package chat turns a chat request into the text and the ids that a model expects, as
// apply_chat_template of Hugging Face transformers does.
//
// A package generated from a source with a chat template exports a *[Template]:
//
//	var r chat.Request
//	err := json.Unmarshal(body, &r)
//	ids, err := smollm2.Chat.AppendEncode(nil, &r)
//
// The template's own text, the configured tokens and the usual role names are trusted. No other
// string of a request can become a control token, however the template slices, joins or
// serialises it.
package chat

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Template is a model's chat template. It is safe for concurrent use.
type Template struct {
	// Tokenizer is for generated code to set. The template is stored with it.
	Tokenizer *tok.Tokenizer
	// Err is set by package load for a model whose template cannot be used. Every call returns it.
	Err error

	cache *tok.PrefixCache
	once  sync.Once
	parts []jinja.Node   // the configured tokens, the default template, and any for tools
	ways  []chatfmt.Ways // of each template
	err   error          // why there are no parts
}

// An Error is a template's refusal of a request, or its failure on one.
type Error struct {
	Message string
	Raised  bool   // by the template's raise_exception, whose words Message is
	Line    int    // in the template
	Member  string // the member of a message that the template read last, as "messages[2].content"
	Limit   bool   // the template passed one of its limits
}

func (e *Error) Error() string {
	where := "line " + strconv.Itoa(e.Line) + " of the template"
	if e.Member != "" {
		where += ", after reading " + e.Member
	}
	return "chat: " + e.Message + " (" + where + ")"
}

// WithPrefixCache returns a template whose AppendEncode and Count keep up to maxBytes of earlier
// chats, so that one which has grown by a turn is not encoded again. See [tok.PrefixCache].
func (c *Template) WithPrefixCache(maxBytes int) *Template {
	// A template trusts its own text, even if its tokenizer is an untrusted view.
	parsing := (&tok.Tokenizer{Impl: c.Tokenizer.Impl}).With(tok.Options{ParseSpecial: true})
	return &Template{Tokenizer: c.Tokenizer, Err: c.Err, cache: parsing.NewPrefixCache(maxBytes)}
}

// Render returns the prompt's text. That no longer says what was trusted, so use AppendEncode
// for its ids.
func (c *Template) Render(r *Request) (text string, err error) {
	err = c.render(r, func(t *jinja.Text) { text = string(t.Bytes) })
	return text, err
}

// AppendEncode appends the prompt's ids. After an error dst is as it was.
func (c *Template) AppendEncode(dst []tok.ID, r *Request) ([]tok.ID, error) {
	err := c.render(r, func(t *jinja.Text) { dst = c.encode(dst, t) })
	return dst, err
}

func (c *Template) encode(dst []tok.ID, t *jinja.Text) []tok.ID {
	m := c.Tokenizer.Impl.Engine()
	if c.cache != nil {
		if ids, _ := c.cache.AppendEncode(dst, t.String()); m.SameWhenUntrusted(ids[len(dst):], t.String(), t.Untrusted) {
			return ids
		}
	}
	return m.Append(dst, t.String(), engine.Mode{ParseSpecial: true, UntrustedRanges: t.Untrusted})
}

// Count returns the number of the prompt's ids.
func (c *Template) Count(r *Request) (n int, err error) {
	if c == nil || c.cache == nil {
		return c.countUpTo(r, math.MaxInt)
	}
	ids, err := c.AppendEncode(nil, r)
	return len(ids), err
}

func (c *Template) countUpTo(r *Request, limit int) (n int, err error) {
	err = c.render(r, func(t *jinja.Text) {
		n = c.Tokenizer.Impl.Engine().CountUpTo(t.String(), engine.Mode{ParseSpecial: true, UntrustedRanges: t.Untrusted}, limit)
	})
	return n, err
}

func (c *Template) load() {
	if c.Err != nil {
		c.err = c.Err
		return
	}
	if c.Tokenizer == nil || c.Tokenizer.Impl.Engine().Chat == nil {
		c.err = noTemplate()
		return
	}
	stored, whole := chatfmt.Unpack(c.Tokenizer.Impl.Engine().Chat)
	if !whole {
		c.err = errors.New("chat: the stored template is damaged; generate the package again")
		return
	}
	root, err := jinja.Decode(stored.Trees)
	if err != nil {
		c.err = errors.New("chat: " + err.Error() + "; generate the package again")
		return
	}
	c.parts = root.Kids
	c.ways = stored.Ways
}

// pick returns the template that a request gets, and its ways. c is loaded.
func (c *Template) pick(r *Request) (*jinja.Node, *chatfmt.Ways) {
	i := 0
	if r.Tools != nil {
		i = len(c.ways) - 1
	}
	return &c.parts[1+i], &c.ways[i]
}

func noTemplate() error { return errors.New("chat: this model has no chat template") }

func (c *Template) render(r *Request, use func(*jinja.Text)) error {
	return c.renderTraced(r, nil, use)
}

// renderTraced tries a request with the arguments of its tool calls parsed, and then as they came.
func (c *Template) renderTraced(r *Request, trace *jinja.Trace, use func(*jinja.Text)) error {
	if c == nil {
		return noTemplate()
	}
	c.once.Do(c.load)
	if c.err != nil {
		return c.err
	}
	if err := r.check(); err != nil {
		return err
	}
	in := input{Request: r, tokens: c.parts[0].Kids, parse: true}
	if err := in.checkTokens(); err != nil {
		return err
	}
	err := c.attempt(&in, trace, use)
	if e, ok := errors.AsType[*Error](err); ok && in.parsedSome && !e.Limit {
		in.parse = false
		err = c.attempt(&in, trace, use)
	}
	return err
}

func (c *Template) attempt(in *input, trace *jinja.Trace, use func(*jinja.Text)) error {
	template, _ := c.pick(in.Request)
	err := in.prepare()
	if err != nil {
		return err
	}
	e := jinja.Render(template, in.lookUp, in.Now, trace, func(t *jinja.Text) {
		if in.Trusted {
			t.Untrusted = t.Untrusted[:0]
		}
		if err = in.cutAtTag(t); err == nil {
			use(t)
		}
	})
	if e != nil {
		return &Error{Message: e.Message, Raised: e.Raised, Line: e.Line, Member: e.Reading, Limit: e.Limit}
	}
	return err
}

// Fit returns a copy of r without the fewest oldest turns, so that Count is within limit. A turn
// runs from a user's message to the next, so a tool call stays with its results. Fit keeps the
// system messages that start the chat, and the last turn, and fails if those do not fit. The copy
// shares all but its list of messages with r.
func (c *Template) Fit(r *Request, limit int) (*Request, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	starts := turnStarts(r.Messages)
	without := func(turns int) *Request {
		shorter := *r
		shorter.Messages = slices.Concat(r.Messages[:starts[0]], r.Messages[starts[turns]:])
		return &shorter
	}
	// The whole chat comes first, so that an error in it counts its messages as the caller does.
	low, high := 0, len(starts)
	for turns := 0; low < high; turns = (low + high) / 2 {
		n, err := c.countUpTo(without(turns), limit)
		shorterMayPass := isLimit(err) && turns < len(starts)-1
		if err != nil && !shorterMayPass {
			return nil, err
		}
		if err == nil && n <= limit {
			high = turns
		} else {
			low = turns + 1
		}
	}
	if low == len(starts) {
		return nil, &detailed{kind: ErrTooLong, what: "the system message, the tools and the last turn alone take more than " + strconv.Itoa(limit) + " tokens"}
	}
	return without(low), nil
}

// isLimit reports whether a template passed one of its limits.
func isLimit(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Limit
}

// turnStarts returns at least one index.
func turnStarts(messages []Message) (starts []int) {
	first := 0
	for first < len(messages)-1 && (messages[first].Role == "system" || messages[first].Role == "developer") {
		first++
	}
	awaited := false // a result follows, whose call is further up
	for i := len(messages) - 1; i > first; i-- {
		switch messages[i].Role {
		case "tool", "function", "ipython", "observation", "tool_results":
			awaited = true
		case "assistant", "model":
			awaited = false
		case "user":
			if !awaited && !strings.HasPrefix(messages[i].Content, "<tool_response>") {
				starts = append(starts, i)
			}
		}
	}
	starts = append(starts, first)
	slices.Reverse(starts)
	return starts
}
