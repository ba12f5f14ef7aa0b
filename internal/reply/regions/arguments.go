package regions

import (
	"strings"

	"github.com/tokgen/tokgen/internal/reply"
)

// arguments copies an object to a call as it grows. A value that the tool's schema may turn into
// another waits until it is whole.
type arguments struct {
	call  *reply.Call
	tools reply.Tools
	typed bool // the model's syntax tells a string from the rest

	members cursor
	sent    string // the start of the object that has been dealt with
	ahead   int    // how many bytes the call has beyond that

	kinds   reply.Kinds // what the value at kindsAt may be turned into
	kindsAt int
}

// send is given a text that starts with the object so far.
func (a *arguments) send(text string) {
	for {
		value, whole := a.members.next(text)
		if !whole && !a.members.open {
			return
		}
		start := a.members.start
		kinds := a.otherKinds(text[start])
		switch {
		case kinds == 0:
			a.copy(text[:min(a.members.at, len(text))])
		case whole:
			a.copy(text[:start])
			a.call.Arguments.AddString(coerce(value, kinds))
			a.sent = text[:start+len(value)]
		default:
			a.copy(text[:start])
		}
		if !whole {
			return
		}
	}
}

func (a *arguments) copy(upTo string) {
	text := upTo[len(a.sent):]
	known := min(a.ahead, len(text))
	a.ahead -= known
	a.call.Arguments.AddString(text[known:])
	a.sent = upTo
}

// otherKinds returns what the value at hand, which starts with a byte, may be turned into.
func (a *arguments) otherKinds(first byte) reply.Kinds {
	if a.kindsAt == a.members.start {
		return a.kinds
	}
	kinds := a.tools.Parameter(a.call.Name, a.members.key).Kinds()
	coercible := first == '"' || first == '[' && kinds&reply.Array == 0
	if !coercible || kinds == reply.Any || a.typed && kinds&reply.String != 0 {
		kinds = 0
	}
	a.kinds = kinds &^ reply.String
	a.kindsAt = a.members.start
	return a.kinds
}

// finish makes the call whole, unless the object is not the one that was being sent.
func (a *arguments) finish(object string) bool {
	if !strings.HasPrefix(object, a.sent) || a.members.at > len(object) {
		return false
	}
	a.send(object)
	a.copy(object)
	a.call.Closed = true
	a.call.Whole = true
	return true
}
