package grammar

import (
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// addCalls adds a form of call, and the edges into and out of a run of them. p has its passages.
func (b *builder) addCalls(form *callForm, p passages) {
	whole := b.addRest()
	in := form.build(b.machine, whole)
	b.addOpeners(p, in)
	b.addClosers(p, in, whole)
}

// open adds an edge that starts a call.
func (b *builder) open(from *state, marker phrase, in entrance, bare bool) {
	e := opens
	e.Bare = bare
	marker = marker.plus(in.marker)
	if marker.isEmpty() {
		if from.readsText() {
			return
		}
		e = ahead(e, anyWord)
	}
	from.on(marker, in.to, e)
}

// isBare reports whether plain content may start as a call does after this marker.
func (b *builder) isBare(marker phrase) bool {
	for _, p := range b.between(start, content) {
		marker = marker.without(p)
	}
	return !marker.hasTag()
}

func (b *builder) addOpeners(p passages, in entrance) {
	for _, marker := range p.between(content, calls) {
		b.open(b.content, marker, in, b.isBare(marker))
	}
	for _, marker := range p.between(reasoning, calls) {
		b.open(b.reasoning, marker, in, b.isBare(marker))
	}
	for _, marker := range slices.Concat(p.between(start, calls), p.between(content, calls)) {
		for _, variant := range b.variants(marker) {
			bare := b.isBare(variant)
			b.open(b.opening, variant, in, bare)
			b.open(b.reasoned, variant, in, bare)
			if !variant.plus(in.marker).isEmpty() {
				b.open(b.afterCalls, variant, in, bare)
			}
			if !bare {
				b.open(b.content, variant, in, false)
			}
			if !bare && b.isOwn(variant.units[variant.firstTag()]) {
				b.open(b.reasoning, variant, in, false)
			}
		}
		b.addLooseOpeners(marker, in)
	}
}

// addLooseOpeners adds the starts of calls that models write and no history shows.
func (b *builder) addLooseOpeners(marker phrase, in entrance) {
	if b.isBare(marker) {
		return
	}
	for _, p := range b.ends() {
		if marker.hasPrefix(p) { // an empty reply is no call that was cut off
			b.opening.on(p, b.afterCalls, settles)
		}
	}
	// They skip the outer one of two tags. Within content, that may be a spelling which was planted.
	if inner := marker.from(marker.firstTag() + 1); !inner.isEmpty() && inner.units[0].text[0] == '<' {
		b.open(b.opening, inner, in, true)
		b.open(b.reasoned, inner, in, true)
	}
	// They close their content, and then call.
	for _, p := range b.between(content, end) {
		if closer := p.throughTag(); p.from(closer.len()).hasTag() && !marker.hasPrefix(closer) {
			for _, variant := range b.variants(marker) {
				b.open(b.content, closer.plus(variant), in, false)
			}
		}
	}
}

// variants returns a marker, and what models write for it: they drop its outer tags, and
// the bracket of a list.
func (b *builder) variants(marker phrase) []phrase {
	all := []phrase{marker}
	guarded := slices.ContainsFunc(marker.units, unit.hasControl) // so ordinary text must not stand for it
	for i, u := range marker.units {
		if i > 0 && i < maxPrefixes && (u.atoms[0].Kind == chatfmt.Control || !guarded && i > marker.firstTag()) && b.isOwn(u) {
			all = append(all, marker.from(i))
		}
	}
	for _, p := range all {
		if p.hasTag() && p.last().text == "[" {
			all = append(all, p.upTo(p.len()-1))
		}
	}
	return all
}

// isOwn reports whether a tag has no use but in calls.
func (b *builder) isOwn(tag unit) bool {
	others := slices.Concat(b.framing, b.stops, b.between(start, content), b.leaving(content, end, nextTurn), []phrase{b.frame.open, b.frame.shut})
	return tag.isTag && !slices.ContainsFunc(others, func(p phrase) bool { return slices.ContainsFunc(p.units, tag.equals) })
}

// addBroken makes a control token that starts calls, and is followed by none, an unreadable call.
func (b *builder) addBroken(markers []phrase) {
	broken := b.add(chatfmt.Gap)
	for _, marker := range markers {
		for i, u := range marker.units {
			if !u.hasControl() || !b.isOwn(u) {
				continue
			}
			for _, s := range []*state{b.opening, b.reasoned, b.content, b.afterCalls} {
				s.on(marker.from(i).upTo(1), broken, opens)
			}
			break
		}
	}
}

// addClosers adds what may follow a whole call.
func (b *builder) addClosers(p passages, in entrance, whole *state) {
	var closer phrase
	if len(p.between(calls, calls)) > 0 {
		closer = commonPrefix(p.leaving(calls, calls, content, end))
	}
	closed := b.addRest()
	bare := !slices.ContainsFunc(p.leaving(start, calls), phrase.hasTag)
	for _, next := range p.between(calls, calls) {
		next = next.without(closer)
		b.open(closed, next, in, bare && next.isEmpty())
	}
	for _, separator := range []string{",", ";"} {
		b.open(closed, b.phrase(separator), in, true)
	}
	for _, tail := range slices.Concat(p.between(calls, content), b.tails(p)) {
		if tail.equals(closer) {
			closer.after = tail.after
		}
		addPrefixes(closed, tail.without(closer), b.afterCalls)
	}
	b.inherit(closed, b.afterCalls)
	addPrefixes(whole, closer, closed)
	b.inherit(whole, closed)
}

// tails returns what follows the last call, with the tag that starts a result if no other ends the turn.
func (b *builder) tails(p passages) []phrase {
	all := p.between(calls, end)
	for _, next := range p.between(calls, nextTurn) {
		for _, tail := range p.between(calls, end) {
			if n := tail.shared(next); n < next.len() && next.units[n].isTag {
				all = addPhrase(slices.Clip(all), next.upTo(n+1))
			}
		}
	}
	return all
}

// addPrefixes lets a marker be cut short after any of its first units.
func addPrefixes(from *state, marker phrase, to *state) {
	from.on(marker, to, settles)
	for n := 1; n < min(marker.len(), maxPrefixes); n++ {
		from.on(marker.upTo(n), to, settles)
	}
	if marker.firstTag() == 1 && marker.units[0].text == "]" { // of a list that the model did not open
		addPrefixes(from, marker.from(1), to)
	}
}
