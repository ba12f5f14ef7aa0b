package chatfmt

import (
	"slices"
	"strings"
)

// Habits is how a template wants a request. The zero value suits one that takes content as a
// string, arguments as an object, and all else as OpenAI's API has it.
type Habits struct {
	// Words are the template's strings that could name a role, or a type of part or tool. They are
	// sorted.
	Words []string
	// Lacks is what the template lost or refused in a probe. A request's variables may change that,
	// so it is a reason to look closely, and not yet to refuse.
	Lacks Feature

	Developer     bool   // it has that role
	MistakesRoles bool   // a role that is not among Words is written as if it were another
	ResultRole    string // its name for the role "tool", if that is another
	// MistakesLateSystem is set if a system message after the first turn is written as a reply.
	MistakesLateSystem bool
	// SystemGlue is set if the system message is written only before a user's message that ends the
	// chat. It is what lies between the two.
	SystemGlue string

	Forms       [Slots]Form
	TextKey     string // the member that has a text part's text, if that is not "text"
	Media       [MediaKinds]Medium
	ObjectsPass bool // a tool's result may be a JSON object
	ArraysPass  bool // or an array of such

	Reasoning       []string // the members that it is read from
	ReasoningIsPart bool     // it is read from a part of type "thinking"

	Tools ToolHabits
	Calls CallHabits
}

// Knows reports whether word is among Words.
func (h *Habits) Knows(word string) bool {
	_, found := slices.BinarySearch(h.Words, word)
	return found
}

// A Feature is a set of things that a request may have.
type Feature uint32

// The features.
const (
	SystemRole   Feature = 1 << iota
	SecondSystem         // straight after the first
	LateSystem
	AssistantRole
	ResultRole
	OtherRoles
	Tools
	Calls
	AnsweredText // beside calls whose turn has had its answer
	Documents

	// Everything is lacking if no probe came out, as when the template needs a variable.
	Everything = ^Feature(0)
)

// A Slot is a kind of message, as far as its content goes.
type Slot uint8

// The slots.
const (
	OfSystem Slot = iota
	OfUser
	OfAssistant
	BesideCalls
	OfResult
	Slots
)

// A Form is how content may be given.
type Form uint8

// The forms.
const (
	OnlyText Form = iota
	TextOrParts
	OnlyParts
	OnePart // a list, of which only the first text is read
)

// Loops reports whether each part of a list is written.
func (f Form) Loops() bool { return f == TextOrParts || f == OnlyParts }

// NeedsList reports whether a string must be given as a part.
func (f Form) NeedsList() bool { return f == OnlyParts || f == OnePart }

// A Blank is how a message that has only calls says that it has no content.
type Blank uint8

// The blanks.
const (
	EmptyContent Blank = iota
	NullContent
	NoContent
)

// ToolHabits is how a template wants the declaration of a tool.
type ToolHabits struct {
	NeedsList bool // no tools are an empty list, and not none
	Flat      bool // name and the rest are not inside "function"
	// NeedsSystem is set if they are written only with a system message.
	NeedsSystem bool
	// Home is the member of the system message that the tools are read from, if they are not read
	// from the variable.
	Home       string
	HomeIsText bool // it has them as JSON text

	Description, Parameters Need
}

// A Need says when a member must be filled in.
type Need struct{ IfAbsent, IfNull bool }

// CallHabits is how a template wants calls and their results.
type CallHabits struct {
	Flat       bool  // name and arguments are not inside "function"
	Blank      Blank // with which calls are written
	DumpsAny   bool  // arguments that are no object come out as JSON too
	WantsText  bool  // arguments come out as JSON only if they are given as its text
	SpoilsText bool  // arguments that are given as text are lost, or encoded again
	Single     bool  // a message has one call at most
	ByPosition bool  // a result is labelled with the call that has its place, whatever its id

	NeedsIDs              bool
	NoShortIDs, NoLongIDs bool // than IDLength
	NeedsNames            bool // of results

	TextApart       bool // content beside calls is lost
	OneReply        bool // a turn has one message without calls at most
	TextOrReasoning bool // both beside calls are refused
}

// IDLength is that of an id which every template takes.
const IDLength = 9

// A MediaKind is what a part other than text holds.
type MediaKind uint8

// The kinds.
const (
	Image MediaKind = iota
	Audio
	Video
	File
	MediaKinds
)

func (k MediaKind) String() string { return [...]string{"image", "audio", "video", "file"}[k] }

// A Medium is how a template takes one kind of media.
type Medium struct {
	Type string // of the part; empty if there is no place for it
	// Member is the one that has the part's address, if the template wants one. If its name ends in
	// "_url", the address is the "url" of an object.
	Member    string
	InResults bool // it may be in a tool's result
	// Placeholder is what the template writes for it. A number lies between each two strings, and the
	// first is not empty.
	Placeholder []string
	// WritesAddress is set if the address follows the placeholder, and Closer follows that.
	WritesAddress bool
	Closer        string
}

// Find returns where the first placeholder in text starts and ends, or two -1s.
func (m *Medium) Find(text string) (start, end int) {
	for len(m.Placeholder) > 0 {
		i := strings.Index(text[start:], m.Placeholder[0])
		if i < 0 {
			break
		}
		start += i
		rest, whole := text[start+len(m.Placeholder[0]):], true
		for _, piece := range m.Placeholder[1:] {
			rest, whole = strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), piece)
			if !whole {
				break
			}
		}
		if whole {
			return start, len(text) - len(rest)
		}
		start++
	}
	return -1, -1
}
