package chat

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/internal/reply/regions"
	"github.com/tokgen/tokgen/runtime/tok"
)

// maxReply bounds the bytes of a reply's text.
const maxReply = 64 << 20

// A Parser reads one reply as the model writes it. It is not safe for concurrent use.
//
// The result does not depend on how the reply is split. A marker that is a control token counts
// only as its id, unless the reply comes as text.
type Parser struct {
	tokenizer *tok.Tokenizer
	model     *engine.Model // the tokenizer's
	decoder   *tok.Decoder
	primer    []tok.ID
	reader    replyReader
	out       *reply.Output // the reader's

	text    []byte // of the last id
	size    int
	flushed bool
	spare   []CallDelta // for deltas to point to
	used    int         // how many of them
}

// A replyReader follows a derived grammar, or a response_template.
type replyReader interface {
	Write(text []byte, origin reply.Origin)
	Finish()
}

// Parse returns the assistant's message in the ids that the model wrote after r's prompt, with or
// without the id that stopped it. The error is ErrUnsupported if the template's replies cannot be
// read. See [Message.Incomplete] for a reply that is cut off.
func (c *Template) Parse(r *Request, reply []tok.ID) (Message, error) {
	p, err := c.NewParser(r)
	if err != nil {
		return Message{}, err
	}
	for _, id := range reply {
		if err := p.readID(id); err != nil {
			return Message{}, err
		}
	}
	p.finish()
	return p.Message(), nil
}

// NewParser returns a parser of the reply to r. It renders r, to see where the prompt leaves off.
// The error is ErrUnsupported if the template's replies cannot be read.
func (c *Template) NewParser(r *Request) (*Parser, error) {
	var start replyStart
	var described *regions.Reader
	readPrompt := func(prompt *jinja.Text) {
		_, ways := c.pick(r)
		start = findStart(r, prompt)
		described = describedReader(ways, r, prompt, start.hash)
	}
	err := c.render(r, readPrompt)
	if errors.Is(err, ErrUnsupported) && len(r.Tools) > 0 {
		// Where a template has no place for tools, a message describes them. They still give types.
		bare := *r
		bare.Tools = nil
		err = c.render(&bare, readPrompt)
	}
	if err != nil {
		return nil, err
	}
	_, ways := c.pick(r)
	g := &ways.Replies
	if g.Refusal != "" {
		return nil, unsupported("its replies cannot be read: " + g.Refusal)
	}
	if g.CallsRefusal != "" && len(r.Tools)+len(r.Functions) > 0 {
		return nil, unsupported("its tool calls cannot be read: " + g.CallsRefusal)
	}
	// The markers are wanted, even if the template's tokenizer is a view that skips them.
	t := &tok.Tokenizer{Impl: c.Tokenizer.Impl}
	p := &Parser{
		tokenizer: t,
		model:     t.Impl.Engine(),
		decoder:   t.NewDecoder(),
	}
	keepsSpace := r.Continue != ""
	if described != nil {
		p.reader, p.out = described, &described.Output
	} else {
		derived := reply.NewReader(g, maps.Collect(r.functions()), reply.IDs{Seed: start.hash, Length: g.IDLength}, start.promptEnd)
		if r.Continue != "" {
			derived.Continue(start.written, start.origin, slices.Contains(reasoningNames[:], r.Continue))
		}
		p.reader, p.out = derived, &derived.Output
		keepsSpace = keepsSpace || derived.ExpectsSpace()
	}
	if keepsSpace {
		p.continueText()
	}
	return p, nil
}

// continueText makes the next id go on with a text. Some decoders drop the space that starts one.
func (p *Parser) continueText() {
	if p.primer == nil {
		p.primer = p.tokenizer.Encode("a")
	}
	p.decoder.Prime(p.primer)
}

// A replyStart is what a prompt says of its reply.
type replyStart struct {
	hash      uint64
	promptEnd string // the trusted text before the reply
	written   string // the part of the reply that the request has
	origin    reply.Origin
}

func findStart(r *Request, prompt *jinja.Text) replyStart {
	const enough = 1024 // for any marker
	text := prompt.String()
	start := replyStart{hash: format.Hash(text, 0), origin: reply.Ordinary}
	end := len(text)
	if last := &r.Messages[len(r.Messages)-1]; r.Continue == "content" {
		if i := strings.LastIndex(text, strings.TrimFunc(last.Content, jinja.IsSpace)); i >= 0 {
			end = i
		}
		if r.Trusted || last.Trusted {
			start.origin = reply.Unknown
		}
	}
	trusted := max(0, end-enough)
	for span := range slices.Chunk(prompt.Untrusted, 2) {
		if span[0] < end {
			trusted = max(trusted, min(span[1], end))
		}
	}
	start.promptEnd = strings.Clone(text[trusted:end])
	start.written = strings.Clone(text[end:])
	return start
}

// Append reads the next id, and appends what that adds to the message, which may be nothing yet.
// An id that the tokenizer lacks is skipped with a [*tok.UnknownIDError].
func (p *Parser) Append(dst []Delta, id tok.ID) ([]Delta, error) {
	err := p.readID(id)
	return p.appendNews(dst), err
}

// AppendText is Append for a caller that has no ids. The text must include the special tokens. It
// cannot say which were such, so every spelling of a marker counts.
func (p *Parser) AppendText(dst []Delta, text string) ([]Delta, error) {
	if err := p.admit(len(text)); err != nil {
		return dst, err
	}
	if text == "" {
		return dst, nil
	}
	p.text = p.decoder.Flush(p.text[:0]) // of any ids before it
	p.reader.Write(p.text, reply.Ordinary)
	p.continueText()
	p.text = append(p.text[:0], text...)
	p.reader.Write(p.text, reply.Unknown)
	return p.appendNews(dst), nil
}

// Flush ends the reply, and appends what was held back.
func (p *Parser) Flush(dst []Delta) []Delta {
	if p.flushed {
		return dst
	}
	p.finish()
	first := len(dst)
	dst = p.appendNews(dst)
	if !p.out.Incomplete {
		return dst
	}
	if len(dst) == first {
		dst = append(dst, Delta{})
	}
	dst[len(dst)-1].Incomplete = true
	return dst
}

// Message returns the message that has been read, which is all of it after Flush. Like any other,
// it is untrusted, and may be appended to the request.
func (p *Parser) Message() Message {
	out := p.out
	var calls []ToolCall
	for _, c := range out.Calls() {
		if c.Whole {
			calls = append(calls, ToolCall{ID: c.ID, Name: c.Name, Arguments: c.Arguments.String()})
		}
	}
	m := Assistant(out.Content.String(), out.Reasoning.String(), calls...)
	m.Members = append(m.Members, p.furtherMembers()...)
	if out.Incomplete {
		m.Members = append(m.Members, Member{incomplete, Value{v: jinja.Boolean(true)}})
	}
	return m
}

func (p *Parser) admit(size int) error {
	p.size += size
	if p.size <= maxReply && !p.flushed {
		return nil
	}
	return p.refusal()
}

func (p *Parser) refusal() error {
	if p.flushed {
		return errors.New("chat: the reply has ended with Flush; make a new Parser for the next")
	}
	p.size = maxReply + 1
	return errors.New("chat: the reply is longer than the limit of 64 MiB")
}

func (p *Parser) readID(id tok.ID) error {
	text, unknown := p.decoder.Append(p.text[:0], id)
	p.text = text
	if err := p.admit(len(text)); err != nil {
		return err
	}
	if p.model.IsControl(id) {
		p.readControl(id)
	} else {
		p.reader.Write(text, reply.Ordinary)
	}
	return unknown
}

// readControl tells the token's own text from what the decoder had held back of earlier ones.
func (p *Parser) readControl(id tok.ID) {
	token, _ := p.tokenizer.Token(id)
	if !bytes.Contains(p.text, []byte(token)) {
		p.text = p.decoder.Flush(p.text)
	}
	start := bytes.LastIndex(p.text, []byte(token))
	if start < 0 {
		p.reader.Write(p.text, reply.Ordinary)
		return
	}
	end := start + len(token)
	p.reader.Write(p.text[:start], reply.Ordinary)
	p.reader.Write(p.text[start:end], reply.Control)
	p.reader.Write(p.text[end:], reply.Ordinary)
}

func (p *Parser) finish() {
	p.text = p.decoder.Flush(p.text[:0])
	if p.size <= maxReply {
		p.reader.Write(p.text, reply.Ordinary)
	}
	p.reader.Finish()
	p.flushed = true
}

func (p *Parser) appendNews(dst []Delta) []Delta {
	out := p.out
	if out.Reasoning.HasNews() {
		if text := out.Reasoning.Take(p.flushed); text != "" {
			dst = append(dst, Delta{Reasoning: text})
		}
	}
	if out.Content.HasNews() {
		if text := out.Content.Take(p.flushed); text != "" {
			dst = append(dst, Delta{Content: text})
		}
	}
	if out.HasCallNews() {
		return p.appendCalls(dst)
	}
	return dst
}

func (p *Parser) appendCalls(dst []Delta) []Delta {
	if index, arguments := p.out.Streaming(); arguments != nil { // the way of most tokens
		if text := arguments.Take(p.flushed); text != "" {
			dst = p.appendCall(dst, index, text)
		}
		return dst
	}
	for {
		index, first, arguments := p.out.TakeCall(p.flushed)
		if first == nil && arguments == "" {
			return dst
		}
		dst = p.appendCall(dst, index, arguments)
		if call := dst[len(dst)-1].Call; first != nil {
			call.ID, call.Name = first.ID, first.Name
		}
	}
}

func (p *Parser) appendCall(dst []Delta, index int, arguments string) []Delta {
	if p.used == len(p.spare) {
		p.spare = make([]CallDelta, 64)
		p.used = 0
	}
	call := &p.spare[p.used]
	p.used++
	call.Index = index
	call.Arguments = arguments
	dst = append(dst, Delta{})
	dst[len(dst)-1].Call = call
	return dst
}
