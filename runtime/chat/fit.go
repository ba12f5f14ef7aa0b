package chat

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// Fit returns a copy of r without the fewest oldest turns, so that Count is within limit. A turn
// runs from a user's message to the next, so a tool call stays with its results. Fit keeps the
// system messages that start the chat, and the last turn, and fails with [ErrTooLong] if those do
// not fit. The copy shares all but its list of messages with r.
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
		switch m := &messages[i]; {
		case m.isResult():
			awaited = true
		case m.Role == "assistant" || m.Role == "model":
			awaited = false
		case m.Role == "user" && !awaited:
			starts = append(starts, i)
		}
	}
	starts = append(starts, first)
	slices.Reverse(starts)
	return starts
}

// isResult reports whether a message has the result of a tool, whatever else it has.
func (m *Message) isResult() bool {
	if m.Role != "user" {
		return isResultRole(m.Role)
	}
	isBlock := func(part jinja.Value) bool { return typeOf(part) == "tool_result" }
	return strings.HasPrefix(m.Content, "<tool_response>") || slices.ContainsFunc(m.Get("content").v.Items(), isBlock)
}
