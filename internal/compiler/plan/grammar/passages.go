package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/runtime/chat"
)

// A part is something that a template puts into a reply.
type part uint8

const (
	start part = iota
	reasoning
	content
	calls
	end
	nextTurn // the text of the message after the reply
)

// A span is where a part lies in a rendering.
type span struct {
	part     part
	from, to int
}

// passages has what a template writes between two parts, in every way that it was seen to.
type passages map[[2]part][]phrase

func (p passages) between(a, b part) []phrase { return p[[2]part{a, b}] }

func (p passages) add(a, b part, text phrase) { p[[2]part{a, b}] = addPhrase(p.between(a, b), text) }

// leaving returns the passages from a part to any of some others.
func (p passages) leaving(a part, others ...part) (all []phrase) {
	for _, b := range others {
		all = append(all, p.between(a, b)...)
	}
	return all
}

// A sighting is all that one scene has shown.
type sighting struct {
	*scene
	passages
	earlier []phrase // from the start to the content, in a turn that is not the last
}

// watch renders replies of every shape in a scene. form is nil for a grammar without calls.
func (s *study) watch(sc *scene, form *callForm) sighting {
	seen := sighting{scene: sc, passages: passages{}}
	text := chat.Assistant(contentWord, "")
	s.note(seen.passages, form, s.show(sc, text), nil)
	s.note(seen.passages, form, s.show(sc, chat.Assistant(contentWord, reasoningWord)), nil)

	later := passages{}
	s.note(later, form, s.show(sc, text, chat.Message{Role: "user", Content: againWord}), nil)
	seen.earlier = later.between(start, content)

	if form != nil && sc.tools == form.scene.tools {
		both := form.samples()
		one := both[:1]
		for _, m := range []chat.Message{
			chat.Assistant("", "", one...),
			chat.Assistant("", "", both...),
			chat.Assistant("", reasoningWord, one...),
			chat.Assistant(contentWord, "", one...),
			chat.Assistant(contentWord, reasoningWord, one...),
		} {
			s.note(seen.passages, form, s.show(sc, m), m.ToolCalls())
		}
		s.note(later, form, s.show(sc, chat.Assistant("", "", one...), result(one[0])), one)
	}
	for _, last := range []part{content, calls} {
		seen.passages[[2]part{last, nextTurn}] = later.between(last, nextTurn)
	}
	return seen
}

// note adds the passages of one rendering.
func (s *study) note(p passages, form *callForm, text string, made []chat.ToolCall) {
	var spans []span
	for word, part := range map[string]part{reasoningWord: reasoning, contentWord: content, againWord: nextTurn, resultWord: nextTurn} {
		if i := strings.Index(text, word); i >= 0 {
			spans = append(spans, span{part, i, i + len(word)})
		}
	}
	for i, call := range made {
		found, ok := form.locate(text, call)
		if !ok && i == 0 {
			return
		}
		if ok {
			spans = append(spans, found)
		}
	}
	if len(spans) == 0 {
		return
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	last := span{part: start}
	for _, next := range append(spans, span{end, len(text), len(text)}) {
		if next.from >= last.to {
			p.add(last.part, next.part, s.phrase(text[last.to:next.from]))
		}
		last = next
	}
}

// header returns what starts every reply in the scene, and is in its prompt too.
func (seen sighting) header() phrase {
	return commonPrefix(slices.Concat([]phrase{seen.prompt}, seen.leaving(start, reasoning, content, calls), seen.earlier))
}
