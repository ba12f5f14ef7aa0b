package main

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// completeChat is the round trip: a request becomes ids, the model server goes on from them, and
// its ids become a message. Nothing here knows one model from another.
func (g gateway) completeChat(w http.ResponseWriter, r *http.Request) error {
	request, err := readChatRequest(r)
	if err != nil {
		return err
	}
	conversation, err := g.shorten(request.conversation, request.limit)
	if err != nil {
		return err
	}
	prompt, err := g.encode(conversation)
	if err != nil {
		return err
	}
	parser, err := g.chat.NewParser(conversation)
	if err != nil {
		return err
	}
	reportFit(w, len(prompt), len(conversation.Messages) < len(request.conversation.Messages))

	reply, err := g.generate(r.Context(), prompt, cmp.Or(request.tokens(), g.window-len(prompt)), request.passed)
	if err != nil {
		return err
	}
	defer reply.Close()
	answer := newAnswer(w, request)
	message, err := readReply(reply, parser, &stopper{stops: request.Stop}, answer.send)
	if err != nil {
		return upstreamFault(r.Context(), err)
	}
	answer.end(message, finishReason(reply, &message), len(prompt), reply.tokens())
	return nil
}

// encode refuses media, of which the model would get only a placeholder.
func (g gateway) encode(conversation *chat.Request) ([]tok.ID, error) {
	ids, media, err := g.chat.AppendEncodeMedia(nil, nil, conversation)
	if len(media) > 0 {
		return nil, fmt.Errorf("%s parts are not supported", media[0].Kind)
	}
	return ids, err
}

// readReply sends each part of a reply as soon as it is certain, and returns the whole.
func readReply(reply *generation, parser *chat.Parser, stop *stopper, send func([]chat.Delta)) (message chat.Message, err error) {
	var deltas []chat.Delta
	for p := range reply.pieces {
		if p.text == "" {
			deltas, err = parser.Append(deltas[:0], p.id)
		} else {
			deltas, err = parser.AppendText(deltas[:0], p.text)
		}
		if err != nil {
			return message, err
		}
		send(stop.cut(deltas))
		if stop.met {
			break
		}
	}
	if reply.err != nil {
		return message, reply.err
	}
	send(stop.cutLast(parser.Flush(deltas[:0])))
	message = parser.Message()
	if stop.met {
		message.Content = stop.content.String()
	}
	return message, nil
}

// finishReason is "tool_calls" only if the client may run them all.
func finishReason(reply *generation, message *chat.Message) string {
	switch {
	case reply.finish == "length":
		return "length"
	case len(message.ToolCalls()) > 0 && !message.Incomplete():
		return "tool_calls"
	}
	return "stop"
}
