package grammar

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/runtime/tok"
)

const spaces = " \n\t\r"

// A unit is a tag, a word, a number or a sign in a template's output.
type unit struct {
	before string // white space
	text   string
	atoms  []chatfmt.Atom
	isTag  bool // a control token, or text that looks like one
}

func (u unit) equals(other unit) bool {
	return slices.Equal(u.atoms, other.atoms)
}

func (u unit) hasControl() bool {
	return slices.ContainsFunc(u.atoms, func(a chatfmt.Atom) bool { return a.Kind == chatfmt.Control })
}

// A phrase is text that a template writes between two parts of a message. Phrases are compared
// without their white space.
type phrase struct {
	units []unit
	after string // white space
}

func (p phrase) len() int { return len(p.units) }

func (p phrase) isEmpty() bool { return len(p.units) == 0 }

// before returns the white space that starts p.
func (p phrase) before() string {
	if p.isEmpty() {
		return p.after
	}
	return p.units[0].before
}

func (p phrase) last() unit { return p.units[p.len()-1] }

func (p phrase) from(i int) phrase { return phrase{p.units[i:], p.after} }

func (p phrase) upTo(i int) phrase { return phrase{p.units[:i:i], p.from(i).before()} }

func (p phrase) plus(q phrase) phrase { return phrase{slices.Concat(p.units, q.units), q.after} }

// shared returns how many units p and q start with.
func (p phrase) shared(q phrase) (n int) {
	for n < p.len() && n < q.len() && p.units[n].equals(q.units[n]) {
		n++
	}
	return n
}

func (p phrase) equals(q phrase) bool { return p.len() == q.len() && p.hasPrefix(q) }

func (p phrase) hasPrefix(q phrase) bool { return p.shared(q) == q.len() }

func (p phrase) hasSuffix(q phrase) bool {
	return p.len() >= q.len() && p.from(p.len()-q.len()).equals(q)
}

// without returns p after a prefix, or all of p if it has no such.
func (p phrase) without(prefix phrase) phrase {
	if !p.hasPrefix(prefix) {
		return p
	}
	return p.from(prefix.len())
}

// firstTag returns the place of the first tag, or -1.
func (p phrase) firstTag() int {
	return slices.IndexFunc(p.units, func(u unit) bool { return u.isTag })
}

func (p phrase) hasTag() bool { return p.firstTag() >= 0 }

// throughTag returns p up to the end of its first tag, or all of it if it has none.
func (p phrase) throughTag() phrase {
	if !p.hasTag() {
		return p
	}
	return p.upTo(p.firstTag() + 1)
}

func (p phrase) atoms() (atoms []chatfmt.Atom) {
	for _, u := range p.units {
		atoms = append(atoms, u.atoms...)
	}
	return atoms
}

// String returns p as the template wrote it.
func (p phrase) String() string {
	var text strings.Builder
	for _, u := range p.units {
		text.WriteString(u.before + u.text)
	}
	return text.String() + p.after
}

func (p phrase) squeezed() string { return reply.Squeeze(p.String()) }

// commonPrefix is of one phrase or more.
func commonPrefix(all []phrase) phrase {
	n := all[0].len()
	for _, p := range all {
		n = min(n, all[0].shared(p))
	}
	return all[0].upTo(n)
}

// addPhrase adds p to a list that has no equal of it. Some templates indent a text by more in one
// place than in another, so an equal one gets the longer white space.
func addPhrase(list []phrase, p phrase) []phrase {
	i := slices.IndexFunc(list, p.equals)
	if i < 0 {
		return append(list, p)
	}
	if strings.HasPrefix(p.after, list[i].after) && strings.Trim(p.after[len(list[i].after):], " ") == "" {
		list[i].after = p.after
	}
	return list
}

// A lexer cuts text into units.
type lexer struct {
	controls map[string]bool
	sizes    [256][]int // of the control tokens that start with a byte, longest first
	tag      *regexp.Regexp
	word     *regexp.Regexp
}

// sign is a bracket or a symbol beyond ASCII. In a template it is part of a marker.
const sign = `[^\x00-\x7f\pL\pN\pM\pZ\pC\p{Po}\p{Pd}\p{Pc}]`

func newLexer(t *tok.Tokenizer) *lexer {
	l := &lexer{
		controls: map[string]bool{},
		tag:      regexp.MustCompile(`^(<[^<>\s]+>|\[/?[A-Z][A-Z_ ]{2,}\]|\[\|[^\s|]+\|\]|` + sign + `(/?[\pL_]+` + sign + `)?)`),
		word:     regexp.MustCompile(`^(?s)([\pL_][\pL\d_]*|\d+|.)`),
	}
	for id := range tok.ID(8 * len(t.Impl.Engine().Controls)) {
		if !t.IsControl(id) {
			continue
		}
		text, _ := t.Token(id)
		if text == "" || strings.Trim(text, spaces) != text {
			continue
		}
		l.controls[text] = true
		if sizes := &l.sizes[text[0]]; !slices.Contains(*sizes, len(text)) {
			*sizes = append(*sizes, len(text))
			slices.SortFunc(*sizes, func(a, b int) int { return b - a })
		}
	}
	return l
}

// controlAt returns the control token that starts text, if one does.
func (l *lexer) controlAt(text string) string {
	for _, size := range l.sizes[text[0]] {
		if size <= len(text) && l.controls[text[:size]] {
			return text[:size]
		}
	}
	return ""
}

// maxUnits bounds a phrase. What a template writes beyond that is instructions, and no marker.
const maxUnits = 400

func (l *lexer) phrase(text string) (p phrase) {
	for p.len() < maxUnits {
		rest := strings.TrimLeft(text, spaces)
		space := text[:len(text)-len(rest)]
		if rest == "" {
			p.after = space
			break
		}
		u := l.unit(rest)
		u.before = space
		p.units = append(p.units, u)
		text = rest[len(u.text):]
	}
	return p
}

func (l *lexer) unit(text string) unit {
	head := text[:min(len(text), 200)]
	control := l.controlAt(text)
	if tag := l.tag.FindString(head); len(tag) > len(control) && (control == "" || control[0] == '<') {
		return unit{text: tag, atoms: l.atoms(tag), isTag: true}
	}
	if control != "" {
		return unit{text: control, atoms: l.atoms(control), isTag: true}
	}
	word := l.word.FindString(head)
	return unit{text: word, atoms: l.atoms(word)}
}

// specialAt returns the atom that starts text and its length, unless that is ordinary text. A number in a
// marker stands for any, as it may count calls. So does a probe's name, which a closing tag may repeat.
func (l *lexer) specialAt(text string) (chatfmt.Atom, int) {
	control := l.controlAt(text)
	switch digits := len(text) - len(strings.TrimLeft(text, "0123456789")); {
	case control != "":
		return chatfmt.Atom{Kind: chatfmt.Control, Text: control}, len(control)
	case strings.HasPrefix(text, firstName), strings.HasPrefix(text, secondName):
		return anyWord, len(firstName)
	case strings.HasPrefix(text, firstKey), strings.HasPrefix(text, secondKey):
		return sameKey, len(firstKey)
	default:
		return chatfmt.Atom{Kind: chatfmt.Digits}, digits
	}
}

// atoms parts a unit's special atoms from its other text.
func (l *lexer) atoms(text string) (atoms []chatfmt.Atom) {
	plain := 0
	for i := 0; i < len(text); i++ {
		atom, size := l.specialAt(text[i:])
		if size == 0 {
			continue
		}
		if plain < i {
			atoms = append(atoms, chatfmt.Atom{Text: text[plain:i]})
		}
		atoms = append(atoms, atom)
		plain = i + size
		i = plain - 1
	}
	if plain < len(text) {
		atoms = append(atoms, chatfmt.Atom{Text: text[plain:]})
	}
	return atoms
}
