package chat

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// An adapter gives a template a request as a server would. It reads the request into entries,
// arranges those by the template's habits, renders them, and checks that all of them arrived. If
// not, it tries what remedies it has.
type adapter struct {
	*Request
	remedies
	template *jinja.Node
	habits   *chatfmt.Habits

	json    parser
	entries []entry
	calls   []entryCall // of all the entries
	tools   []jinja.Value
	has     chatfmt.Feature // before the entries were arranged
	linked  bool            // results know their calls

	// The messages lie in these.
	pairs     []jinja.Value
	ends      []int
	records   jinja.Records
	gaveParts bool // of text

	taken []bool // for the quick check
}

// remedies are the changes that a request gets only once it has been seen to need them.
type remedies struct {
	oneSystem       bool // all system messages become the first
	apartBefore     int  // in the messages before this, content beside calls becomes a message
	joinParts       bool // though the template loops over them elsewhere
	distinctIDs     bool
	argumentsAsText bool
}

// maxAttempts lets each remedy be tried, and one of them again.
const maxAttempts = 7

var adapters sync.Pool

func newAdapter(r *Request, template *jinja.Node, habits *chatfmt.Habits) *adapter {
	a, ok := adapters.Get().(*adapter)
	if !ok {
		a = new(adapter)
	}
	a.Request, a.template, a.habits = r, template, habits
	a.argumentsAsText = habits.Calls.WantsText
	return a
}

// release keeps the adapter's memory for another request, and none of this one.
func (a *adapter) release() {
	const many = 1 << 12
	if cap(a.entries)+cap(a.calls)+cap(a.tools)+cap(a.pairs)+cap(a.taken)/8 > many {
		return
	}
	a.records.Clear()
	*a = adapter{
		entries: emptied(a.entries),
		calls:   emptied(a.calls),
		tools:   emptied(a.tools),
		pairs:   emptied(a.pairs),
		ends:    a.ends,
		records: a.records,
		taken:   a.taken,
	}
	adapters.Put(a)
}

// emptied relies on there being nothing past the end of s, so a small request does not pay for a
// large one before it.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

func (a *adapter) render(in *input, use func(*jinja.Text)) error {
	var reported error
	for range maxAttempts {
		lost, err := a.attempt(in, use)
		failure, failed := errors.AsType[*Error](err)
		switch {
		case lost != nil:
			reported = unsupported(a.describe(lost))
		case !failed || failure.Limit:
			return err
		case !errors.Is(reported, ErrUnsupported): // a remedy's failure says less than the loss
			reported = a.explain(failure)
		}
		if !a.remedy(lost) {
			break
		}
	}
	return reported
}

// attempt calls use unless there is a loss or an error.
func (a *adapter) attempt(in *input, use func(*jinja.Text)) (lost *loss, err error) {
	a.linked = false
	for _, step := range [...]func(*adapter) error{(*adapter).read, (*adapter).readTools, (*adapter).arrange, (*adapter).checkMedia} {
		if err := step(a); err != nil {
			return nil, err
		}
	}
	if err := a.present(in); err != nil {
		return nil, err
	}
	e := jinja.Render(a.template, in.lookUp, a.Now, in.trace, func(t *jinja.Text) {
		if lost = a.findMedia(t, in.media); lost == nil {
			lost = a.findLoss(in, t)
		}
		if lost == nil {
			err = in.finish(t, use)
		}
	})
	if e != nil {
		e.Reading = a.requestsName(e.Reading)
		return nil, templateError(e)
	}
	return lost, err
}

// requestsName turns the name of an entry's member into the one that it has in the request.
func (a *adapter) requestsName(reading string) string {
	index, member, _ := strings.Cut(strings.TrimPrefix(reading, "messages["), "]")
	i, err := strconv.Atoi(index)
	if err != nil {
		return reading
	}
	return place(a.entries[i].from) + member
}

// remedy picks one for a loss, or with none for a failure of the template. It reports whether there
// was one left.
func (a *adapter) remedy(lost *loss) bool {
	has := a.features()
	var e *entry
	if lost != nil && lost.entry != nil && lost.part == nil {
		e = lost.entry
	}
	switch {
	case !a.oneSystem && has&(chatfmt.SecondSystem|chatfmt.LateSystem) != 0 && (lost == nil || e != nil && e.isSystem()):
		a.oneSystem = true
	case lost != nil && lost.besideCallsBefore > a.apartBefore:
		a.apartBefore = lost.besideCallsBefore
	case !a.joinParts && a.gaveParts && (lost == nil || lost.kind == contentPiece && lost.part == nil):
		a.joinParts = true
	case !a.distinctIDs && e != nil && isResultRole(e.role):
		a.distinctIDs = true
	case !a.argumentsAsText && lost == nil && has&chatfmt.Calls != 0 && !a.habits.Calls.SpoilsText:
		a.argumentsAsText = true
	default:
		return false
	}
	return true
}

// explain makes a template's failure an ErrUnsupported too, if the request has something that the
// template is known to have no place for.
func (a *adapter) explain(failure *Error) error {
	if a.habits.Lacks == chatfmt.Everything {
		return failure
	}
	lacking := a.habits.Lacks & a.features()
	what := ""
	for i := 0; i < len(a.entries) && what == ""; i++ {
		switch e := &a.entries[i]; {
		case e.feature() == chatfmt.OtherRoles && a.habits.Knows(e.role):
		case lacking&e.feature() != 0:
			what = a.describeRole(e)
		case lacking&chatfmt.Calls != 0 && len(e.calls) > 0:
			what = "the tool calls of " + place(e.from)
		case e.role == "user" && e.source == nil && len(e.parts) > 0: // made for the media of a result
			what = a.describe(&loss{piece: piece{entry: e, part: &e.parts[0]}})
		}
	}
	switch {
	case what != "":
	case lacking&chatfmt.Tools != 0:
		what = "tools"
	case lacking&chatfmt.Documents != 0:
		what = "documents"
	default:
		return failure
	}
	return &detailed{kind: ErrUnsupported, what: what + ": " + strings.TrimPrefix(failure.Error(), "chat: "), cause: failure}
}

func (a *adapter) describeRole(e *entry) string {
	role := e.role
	if e.source != nil {
		role = e.source.Role
	}
	return "the role " + quoted(role) + " at " + place(e.from)
}

func (a *adapter) describe(lost *loss) string {
	e := lost.entry
	switch {
	case lost.kind == toolPiece:
		return "tools, such as " + quoted(lost.text)
	case lost.kind == documentPiece:
		return "documents, such as " + indexed("documents", lost.index)
	case lost.part != nil && lost.part.isMedia:
		return "the " + lost.part.kind.String() + " at " + lost.part.place()
	case lost.part != nil:
		return "the part of type " + quoted(typeOf(lost.part.value)) + " at " + lost.part.place()
	case lost.kind == namePiece:
		return "the tool calls of " + place(e.from) + ", such as " + quoted(stringOf(functionOf(e.calls[lost.index].source).Get("name")))
	case lost.kind == argumentsPiece:
		return "the arguments of the tool calls of " + place(e.from)
	case e == nil:
		return "content that is a list of parts"
	case len(e.calls) > 0:
		return "content beside the tool calls of " + place(e.from)
	case a.habits.Lacks&e.feature() == 0:
		return "the content of " + a.describeRole(e)
	}
	return a.describeRole(e)
}
