package transformers

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// A token is a setting that holds a text, an AddedToken or None.
type token struct {
	spec.AddedToken
	isText, isNone  bool
	isConverted     bool // Python made an AddedToken of it as it read special_tokens_map.json
	normalizedIsSet bool // else Normalized is the opposite of Special
}

func textToken(text string) token {
	return token{AddedToken: spec.AddedToken{Path: "tokenizer_class", Content: text, Special: true}, isText: true}
}

func textTokens(texts ...string) (tokens []token) {
	for _, text := range texts {
		tokens = append(tokens, textToken(text))
	}
	return tokens
}

func (t token) special() token {
	t.Special = true
	t.Normalized = t.Normalized && t.normalizedIsSet
	return t
}

func (t token) converted() token {
	t.isConverted = true
	return t.special()
}

func readToken(n jsondoc.Node) token {
	switch n.Raw.Kind() {
	case 'n':
		return token{isNone: true}
	case '"':
		t := textToken(n.Text())
		t.Path = n.Path
		return t
	case '{':
	default:
		n.Want("a token, as a string or an object")
	}
	o := n.Object()
	flag := func(name string) bool { return o.Get(name).FlagOr(false) }
	return token{
		AddedToken: spec.AddedToken{
			Path: n.Path, Content: o.Get("content").Text(),
			Special: flag("special"), Normalized: o.Get("normalized").FlagOr(!flag("special")),
			SingleWord: flag("single_word"), LStrip: flag("lstrip"), RStrip: flag("rstrip"),
		},
		normalizedIsSet: o.Has("normalized"),
	}
}

// A tokenList is a setting that may be absent, None or a list, and each has its own effect.
type tokenList struct {
	tokens          []token
	isGiven, isList bool
}

func listOf(tokens ...token) tokenList { return tokenList{tokens, true, true} }

func readList(n jsondoc.Node) tokenList {
	if n.Null() {
		return tokenList{isGiven: n.Raw != nil}
	}
	list := listOf()
	for item := range n.Items() {
		list.tokens = append(list.tokens, readToken(item))
	}
	return list
}

// namedTokens keep their order, which decides the ids of new tokens.
type namedTokens struct {
	names  []string
	byName map[string]token
}

func (n *namedTokens) set(name string, t token) {
	if n.byName == nil {
		n.byName = map[string]token{}
	}
	if _, ok := n.byName[name]; !ok {
		n.names = append(n.names, name)
	}
	n.byName[name] = t
}

func (n *namedTokens) update(from namedTokens) {
	for _, name := range from.names {
		n.set(name, from.byName[name])
	}
}

func (n *namedTokens) read(object jsondoc.Node) {
	for name, raw := range object.RawMembers(spec.MaxMembers) {
		n.set(name, readToken(object.Entry(name, raw)))
	}
}

// arguments are the tokens that transformers passes to a class.
type arguments struct {
	roles map[string]token // the seven of spec.RoleNames
	// A model's own names, such as image_token. The declared follow the loose, and overrule them.
	loose, declared   namedTokens
	extra, additional tokenList        // additional counts only if extra is not given
	listed            map[uint32]token // by the ids in the files, which only give their order
	listedByText      map[string]token
}

func newArguments() arguments {
	return arguments{roles: map[string]token{}, listed: map[uint32]token{}, listedByText: map[string]token{}}
}

func isRole(name string) bool { return slices.Contains(spec.RoleNames(), name) }

func (a *arguments) list(id uint32, t token) {
	a.listed[id] = t
	a.listedByText[t.Content] = t
}

func (a *arguments) readConfig(o jsondoc.Object) {
	for name, raw := range o.RawMembers(spec.MaxMembers) {
		n := member(o, name)
		switch {
		case isRole(name):
			a.roles[name] = readToken(n)
		case !strings.HasSuffix(name, "_token"):
		case raw.Kind() == '"':
			a.declared.set(name, readToken(n))
		case raw.Kind() == 'n' || raw.Kind() == '{' && n.Object().Has("__type"):
			a.loose.set(name, readToken(n))
		}
	}
	a.additional = readList(o.Get("additional_special_tokens"))
	if extra := o.Get("extra_special_tokens"); extra.Raw.Kind() == '{' && len(extra.Object().Members) > 0 {
		a.declared.read(extra)
	} else {
		if extra.Raw.Kind() != '{' {
			a.extra = readList(extra)
		}
		if a.additional.isGiven && len(a.extra.tokens) == 0 {
			a.extra, a.additional = a.additional, tokenList{}
		}
	}
	if saved := o.Get("model_specific_special_tokens"); len(a.declared.names) == 0 && !saved.Null() {
		a.declared.read(saved)
	}
	if list := o.Get("added_tokens_decoder"); !list.Null() {
		for id, raw := range list.RawMembers(spec.MaxMembers) {
			entry := list.Entry(id, raw)
			number, err := strconv.ParseUint(id, 10, 32)
			if err != nil {
				entry.Failf("want an id as the name")
			}
			a.list(uint32(number), readToken(entry))
		}
	}
}

// member is o.Get for a name that is the file's own text, which a message must quote.
func member(o jsondoc.Object, name string) jsondoc.Node {
	if spec.Quote(name) == `"`+name+`"` {
		return o.Get(name)
	}
	return o.Entry(name, o.Members[name])
}

func (a *arguments) readTokenMap(o jsondoc.Object) {
	for name, raw := range o.RawMembers(spec.MaxMembers) {
		n := member(o, name)
		switch {
		case name == "additional_special_tokens":
			a.additional = readList(n)
		case name == "extra_special_tokens" && raw.Kind() == '{':
			a.declared.read(n)
			a.extra = tokenList{}
		case name == "extra_special_tokens":
			more := readList(n)
			for i, t := range more.tokens {
				more.tokens[i] = t.converted()
			}
			if more.isList {
				more.tokens = append(a.extra.tokens, more.tokens...)
			}
			a.extra = more
		case isRole(name):
			a.roles[name] = readToken(n).converted()
		case strings.HasSuffix(name, "_token") && raw.Kind() != 't' && raw.Kind() != 'f':
			a.loose.set(name, readToken(n).special())
		}
	}
}

func (a *arguments) readAddedFile(o jsondoc.Object) {
	special := map[string]bool{}
	for _, t := range slices.AppendSeq(slices.Clone(a.extra.tokens), maps.Values(a.roles)) {
		// An object in the configuration is still a dict here, which equals no text.
		if t.isText || t.isConverted {
			special[t.Content] = true
		}
	}
	for text, raw := range o.RawMembers(spec.MaxMembers) {
		added := spec.AddedToken{Path: addedFile, Content: text, Special: special[text], Normalized: !special[text]}
		a.list(o.Entry(text, raw).ID(), token{AddedToken: added, normalizedIsSet: true})
	}
}

// named returns every token that has a name, in the order in which transformers adds them.
func (a *arguments) named() (all namedTokens) {
	for role := range strings.FieldsSeq("bos eos unk sep pad cls mask") {
		if t, ok := a.roles[role+"_token"]; ok {
			all.set(role+"_token", t)
		}
	}
	all.update(a.loose)
	all.update(a.declared)
	return all
}

// specials returns the named tokens and then the unnamed.
func (a *arguments) specials() (tokens []token) {
	named := a.named()
	for _, name := range named.names {
		tokens = append(tokens, named.byName[name])
	}
	if a.extra.isGiven {
		return append(tokens, a.extra.tokens...)
	}
	return append(tokens, a.additional.tokens...)
}

// toAdd returns the tokens that transformers adds to a tokenizer which has some already.
func (a *arguments) toAdd(present []spec.AddedToken) (tokens []token) {
	known := map[string]bool{}
	for _, t := range present {
		known[t.Content] = true
	}
	for _, id := range slices.Sorted(maps.Keys(a.listed)) {
		tokens = append(tokens, a.listed[id])
		known[a.listed[id].Content] = true
	}
	seen := map[token]bool{}
	for _, t := range a.specials() {
		compared := token{AddedToken: t.AddedToken, isText: t.isText}
		compared.Path = ""
		if !known[t.Content] && !seen[compared] {
			tokens = append(tokens, t)
			seen[compared] = true
		}
	}
	isNamed := map[string]bool{}
	for _, t := range a.named().byName {
		isNamed[t.Content] = true
	}
	for i, t := range tokens {
		if isNamed[t.Content] {
			tokens[i] = t.special()
		}
	}
	return tokens
}

// giveRoles sets the texts that a chat template gets.
func (a *arguments) giveRoles(s *spec.Settings) {
	if s.Tokens == nil {
		s.Tokens = map[string]string{}
	}
	for name, t := range a.named().byName {
		s.Tokens[name] = t.Content
		if t.isNone {
			delete(s.Tokens, name)
		}
	}
}
