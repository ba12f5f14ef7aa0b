package grammar

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja/parse"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A frame is the markers around reasoning. A template without any has the zero frame.
type frame struct {
	open, shut phrase
	leads      []phrase // the ends of prompts that leave the reasoning open
}

func (f frame) exists() bool { return !f.shut.isEmpty() }

// strip returns a passage without the empty reasoning that it may start with.
func (f frame) strip(p phrase) phrase {
	if !f.exists() {
		return p
	}
	return p.without(f.open.plus(f.shut)).without(f.shut)
}

func (s *study) findFrame(all []sighting) frame {
	for _, seen := range all {
		starts := seen.between(start, reasoning)
		onward := seen.leaving(reasoning, content, calls)
		if len(starts) > 0 && len(onward) > 0 {
			return writtenFrame(all, seen, starts[0], onward)
		}
	}
	for _, seen := range all {
		if starts, ends := seen.between(content, reasoning), seen.between(reasoning, end); len(starts) > 0 && len(ends) > 0 {
			return frame{open: starts[0], shut: ends[0].throughTag()}
		}
	}
	return s.impliedFrame(all)
}

// writtenFrame is for a template that writes a message's reasoning.
func writtenFrame(all []sighting, seen sighting, opening phrase, onward []phrase) frame {
	f := frame{open: opening.without(seen.header()), shut: commonPrefix(onward).throughTag()}
	if answers := seen.between(reasoning, content); !f.exists() && len(answers) > 0 {
		f.shut = answers[0].throughTag() // a call then ends the reasoning by its own marker
	}
	if !f.exists() {
		return frame{}
	}
	if f.open.isEmpty() {
		f.open = promptedOpener(all, opening, f.shut)
	}
	if !f.open.isEmpty() {
		f.leads = append(f.leads, f.open)
		return f
	}
	// Nothing starts the reasoning in the history, so only a prompt's own words can.
	for _, seen := range all {
		if more := seen.prompt.without(seen.header()); !more.isEmpty() && !more.hasSuffix(f.shut) {
			f.leads = addPhrase(f.leads, more)
		}
	}
	return f
}

// promptedOpener finds the marker that starts reasoning where the prompt and every turn have it.
func promptedOpener(all []sighting, opening, shut phrase) phrase {
	longest := 0
	emptyBlock := false
	for _, seen := range all {
		if n := seen.prompt.shared(opening); n < opening.len() {
			longest = max(longest, n)
		}
		emptyBlock = emptyBlock || slices.ContainsFunc(seen.between(start, content), func(p phrase) bool { return p.hasPrefix(opening.plus(shut)) })
	}
	switch {
	case opening.isEmpty():
	case mirror(opening.last().text) == shut.last().text:
		return opening.from(opening.len() - 1)
	case longest > 0:
		return opening.from(longest)
	case emptyBlock && opening.last().isTag:
		return opening.from(opening.len() - 1)
	}
	return phrase{}
}

// mirror returns the tag that closes one such as <x> or [X].
func mirror(tag string) string { return tag[:1] + "/" + tag[1:] }

// impliedFrame is for a template that never writes reasoning, and still shows that its model does.
func (s *study) impliedFrame(all []sighting) frame {
	open, shut := s.impliedTags(all)
	if shut == "" {
		return frame{}
	}
	// The history shows no framing, so this is the one that such models write.
	f := frame{open: s.phrase(open + "\n"), shut: s.phrase("\n" + shut + "\n\n")}
	f.leads = []phrase{f.open}
	for _, seen := range all {
		for _, p := range seen.between(start, content) {
			if p.hasSuffix(f.shut) {
				f.shut.after = p.after
			}
		}
	}
	return f
}

// impliedTags looks for a tag that a prompt opens and no earlier turn has, that the template cuts
// from earlier turns, or that it calls reasoning.
func (s *study) impliedTags(all []sighting) (open, shut string) {
	spelled := strings.Join(parse.Literals(s.Tree), "\x00")
	plainTag := regexp.MustCompile(`<(/?)([\pL_][\pL\d_:]*)>|\[(/?)([A-Z_]+)\]`)
	for _, seen := range all {
		more := seen.prompt.without(seen.header())
		if more.isEmpty() || !more.units[0].isTag {
			continue
		}
		first := more.units[0].text
		isOpener := plainTag.FindString(first) == first && first[1] != '/'
		switch {
		case isOpener && (more.len() == 1 || more.last().text == mirror(first)):
			return first, mirror(first)
		case more.len() > 1 && more.last().isTag && speaksOfReasoning(more.String()):
			return brief(more.upTo(more.len() - 1)), more.last().text
		}
	}
	tags := plainTag.FindAllString(spelled, 200)
	slices.Sort(tags)
	for _, tag := range slices.Compact(tags) {
		if tag[1] != '/' {
			continue
		}
		opener := tag[:1] + tag[2:]
		if speaksOfReasoning(tag) || s.cuts(all[0].scene, opener, tag) {
			return opener, tag
		}
	}
	return "", ""
}

// cuts reports whether the template leaves out what an earlier turn has between two tags.
func (s *study) cuts(sc *scene, open, shut string) bool {
	earlier := chat.Assistant(open+reasoningWord+shut+contentWord, "")
	r := sc.request(earlier, chat.Message{Role: "user", Content: againWord})
	r.Verbatim = true
	text, _ := s.tail(r)
	return strings.Contains(text, contentWord) && !strings.Contains(text, reasoningWord)
}
