// Package chat turns a chat request, as the clients of OpenAI's or Anthropic's API send it, into
// the text and the ids that a model expects. The template runs as in apply_chat_template of Hugging
// Face transformers, and gets the request in the shape that it reads. What it has no place for is
// named by an [ErrUnsupported].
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
	"strconv"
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
	if r.Tools != nil || r.Functions != nil && !r.Verbatim {
		i = len(c.ways) - 1
	}
	return &c.parts[1+i], &c.ways[i]
}

func noTemplate() error { return errors.New("chat: this model has no chat template") }

func (c *Template) render(r *Request, use func(*jinja.Text)) error {
	return c.renderTraced(r, nil, use)
}

func (c *Template) renderTraced(r *Request, trace *jinja.Trace, use func(*jinja.Text)) error {
	return c.renderInput(&input{Request: r, trace: trace}, use)
}

// renderInput calls use once, unless it fails.
func (c *Template) renderInput(in *input, use func(*jinja.Text)) error {
	if c == nil {
		return noTemplate()
	}
	c.once.Do(c.load)
	if c.err != nil {
		return c.err
	}
	if err := in.check(); err != nil {
		return err
	}
	in.tokens = c.parts[0].Kids
	if err := in.checkTokens(); err != nil {
		return err
	}
	if in.Verbatim {
		return c.renderVerbatim(in, use)
	}
	template, ways := c.pick(in.Request)
	a := newAdapter(in.Request, template, &ways.Requests)
	defer a.release()
	return a.render(in, use)
}

func templateError(e *jinja.Error) *Error {
	return &Error{Message: e.Message, Raised: e.Raised, Line: e.Line, Member: e.Reading, Limit: e.Limit}
}
