package chat

import (
	"maps"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/internal/reply/regions"
)

// describedReader returns a reader that follows the model's response_template, or nil if there is
// none. It keeps nothing of the prompt but the start of the reply.
func describedReader(ways *chatfmt.Ways, r *Request, prompt *jinja.Text, seed uint64) *regions.Reader {
	if ways.Response == nil {
		return nil
	}
	ids := reply.IDs{Seed: seed, Length: ways.Replies.IDLength}
	start := regions.Prompt{Text: prompt.String(), Untrusted: prompt.Untrusted}
	return regions.NewReader(ways.Response, maps.Collect(r.functions()), ids, ways.Replies.LateID, start)
}

// furtherMembers returns the fields that a response_template has besides content, reasoning and calls.
func (p *Parser) furtherMembers() (members []Member) {
	described, ok := p.reader.(*regions.Reader)
	if !ok {
		return nil
	}
	for _, m := range described.Members {
		value, err := jinja.ParseJSON(m.JSON)
		if err != nil { // it is past a request's limits
			value = jinja.Untrusted(m.JSON)
		}
		members = append(members, Member{m.Name, Value{v: value}})
	}
	return members
}
