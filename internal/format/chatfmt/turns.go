package chatfmt

import "strings"

// Turns is where a template puts what the assistant wrote. Unless it is Marked, a rendering tells
// which bytes were written for the assistant's messages, and the rest of Turns says which of
// those are the model's. Its texts count only where the template wrote them.
type Turns struct {
	Marked bool // by generation blocks

	// Heads are the ways in which a turn starts. The first is that after a user's message. While
	// there are none, as when the plan begins, a turn is taken whole.
	Heads []Head
	// Numbered is set if headers count the turns. A 0 in a head then stands for any number.
	Numbered bool
	// Anchor is what the generation prompt has before the first head's Prefill.
	Anchor string
	// Swayed is set if that Prefill depends on the messages or the tools, and not just on variables.
	Swayed bool

	// LastApart is set if a reply that ends the chat is written after the loop over messages.
	LastApart bool

	Ends []End
	// Closers end a turn from outside it, as the next role's header may.
	Closers []string
	// Lead is the start of the user's header, if the turn before has it and no token between.
	Lead string
	// Ended is set if a turn has an end of its own, so that white space after it is not the model's.
	Ended bool

	Doubts []Doubt
}

// A Head is a header, without white space before it.
type Head struct {
	Text string
	// Named is set if the speaker's name follows Text, and then AfterName.
	Named     bool
	AfterName string
	// Prefill is what the generation prompt adds to the header, such as the start of reasoning.
	Prefill string
}

// An End is a marker with which the model ends a turn.
type End struct {
	Text  string
	Inner bool // it also ends parts of one
}

// A Doubt refuses a mask to each chat that has all of Shape.
type Doubt struct {
	Shape Shape
	Why   string
}

// A Shape has a bit for each thing in a chat that a template may lay out in its own way.
type Shape uint32

// The things.
const (
	HasSystem    Shape = 1 << iota
	HasTools           // that are offered
	HasCalls           // by the assistant
	HasResults         // of tools
	HasReasoning       // by the assistant
	HasName            // of the assistant
	HasRepeat          // the assistant speaks twice in a row
	HasOpening         // it speaks before any user
)

// Shared returns the length of the start of pattern that text starts with too. It never ends
// within a word or a tag of pattern, as it would at the "<t" of <think> and <tool_call>.
func Shared(pattern, text string) int {
	n := 0
	for n < len(pattern) && n < len(text) && pattern[n] == text[n] {
		n++
	}
	if n == len(pattern) {
		return n
	}
	if i := strings.LastIndexAny(pattern[:n], "<[>]\n"); i >= 0 && (pattern[i] == '<' || pattern[i] == '[') {
		return i
	}
	if strings.IndexByte("<[ \t\r\n", pattern[n]) >= 0 {
		return n
	}
	return strings.LastIndexAny(pattern[:n], ">] \t\r\n") + 1
}
