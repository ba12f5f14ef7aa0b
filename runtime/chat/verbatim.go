package chat

import (
	"errors"
	"slices"

	"github.com/tokgen/tokgen/internal/jinja"
)

// renderVerbatim tries a request with the arguments of its tool calls parsed, and then as they came.
func (c *Template) renderVerbatim(in *input, use func(*jinja.Text)) error {
	parsedSome, err := c.attemptVerbatim(in, true, use)
	if e, ok := errors.AsType[*Error](err); ok && parsedSome && !e.Limit {
		_, err = c.attemptVerbatim(in, false, use)
	}
	return err
}

func (c *Template) attemptVerbatim(in *input, parse bool, use func(*jinja.Text)) (parsedSome bool, err error) {
	parsedSome, err = in.prepare(parse)
	if err != nil {
		return parsedSome, err
	}
	template, _ := c.pick(in.Request)
	e := jinja.Render(template, in.lookUp, in.Now, in.trace, func(t *jinja.Text) {
		if in.media != nil {
			c.findVerbatimMedia(in, t)
		}
		err = in.finish(t, use)
	})
	if e != nil {
		return parsedSome, templateError(e)
	}
	return parsedSome, err
}

// prepare makes the variables as transformers does. Members that are null are dropped.
func (in *input) prepare(parse bool) (parsedSome bool, err error) {
	in.tools, in.documents = array(in.Tools), array(in.Documents)
	size := 0
	for i := range in.Messages {
		size += 2 + len(in.Messages[i].Members)
	}
	pairs := make([]jinja.Value, 0, 2*size)
	ends := make([]int, len(in.Messages))
	for i := range in.Messages {
		m := &in.Messages[i]
		start := len(pairs)
		for name, member := range m.each {
			key, v := jinja.Untrusted(name), member.v
			if parse && name == "tool_calls" && member.calls.Kind() == jinja.List {
				v = member.calls
				parsedSome = true
			}
			if m.Trusted || name == "role" && isUsualRole(m.Role) {
				key, v = key.Trust(), v.Trust()
			}
			if !member.IsNull() {
				pairs = append(pairs, key, v)
			}
		}
		if len(m.Members) > 0 {
			pairs = aliasReasoning(pairs, start)
		}
		if i == len(in.Messages)-1 && in.Continue != "" {
			err = in.addTag(pairs[start:], in.Continue, m.Trusted)
		}
		ends[i] = len(pairs)
	}
	in.messages = new(jinja.Records).Make("messages", pairs, ends)
	return parsedSome, err
}

// aliasReasoning works on the message that is at pairs[start:].
func aliasReasoning(pairs []jinja.Value, start int) []jinja.Value {
	for _, name := range reasoningNames {
		if i := valueAt(pairs[start:], name); i >= 0 {
			text := pairs[start+i]
			all := slices.Concat([]jinja.Value{jinja.Trusted("thinking"), text}, pairs[start:], []jinja.Value{jinja.Trusted("reasoning_content"), text})
			return append(pairs[:start], jinja.NewDict(all).Items()...)
		}
	}
	return pairs
}
