package transformers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// classConfig is what the files beside a vocabulary say.
type classConfig struct {
	name, modelType string
	size            int // of the model's embedding
	flags           map[string]bool
	listed          []spec.AddedToken // with their ids as the files give them
	named           map[string]spec.AddedToken
	extra           []spec.AddedToken
	ids             spec.Vocabulary // of the added tokens
}

func (c *classConfig) read(beside map[string][]byte) (err error) {
	read := func(name string, with func(jsondoc.Object)) {
		if data, ok := beside[name]; ok && err == nil {
			if err = jsondoc.ReadObject(data, with); err != nil {
				err = &textfile.NamedError{Name: name, Err: err}
			}
		}
	}
	read(modelFile, func(o jsondoc.Object) {
		c.name = o.Get("tokenizer_class").TextOr("")
		c.modelType = o.Get("model_type").TextOr("")
		c.size = o.Get("vocab_size").CountOr(0)
	})
	current := false
	read(ConfigFile, func(o jsondoc.Object) {
		c.name = o.Get("tokenizer_class").TextOr(c.name)
		current = o.Has("added_tokens_decoder")
		for name := range strings.FieldsSeq("do_lower_case strip_accents tokenize_chinese_chars add_prefix_space trim_offsets add_bos_token add_eos_token") {
			if o.Has(name) {
				c.flags[name] = o.Get(name).Flag()
			}
		}
		c.readNamed(o)
		if current {
			list := o.Get("added_tokens_decoder")
			for id, raw := range list.RawMembers(spec.MaxMembers) {
				a := readAddedToken(list.Entry(id, raw), false)
				a.ID = list.Entry(id, []byte(id)).ID()
				c.listed = append(c.listed, a)
			}
		}
	})
	if !current {
		read(tokenMapFile, c.readNamed)
		read(addedFile, func(o jsondoc.Object) {
			for text, raw := range o.RawMembers(spec.MaxMembers) {
				special := c.isNamed(text) || slices.ContainsFunc(c.extra, func(a spec.AddedToken) bool { return a.Content == text })
				c.listed = append(c.listed, spec.AddedToken{Path: addedFile, ID: o.Entry(text, raw).ID(), Content: text, Special: special, Normalized: !special})
			}
		})
	}
	return err
}

func (c *classConfig) isNamed(text string) bool {
	return slices.ContainsFunc(spec.RoleNames(), func(role string) bool { return c.named[role].Content == text })
}

func (c *classConfig) readNamed(o jsondoc.Object) {
	for name, raw := range o.RawMembers(spec.MaxMembers) {
		n := o.Get(name)
		switch {
		case (name == "additional_special_tokens" || name == "extra_special_tokens") && raw.Kind() == '[':
			for item := range n.Items() {
				c.extra = append(c.extra, readAddedToken(item, true))
			}
		case name == "extra_special_tokens" && raw.Kind() == '{':
			c.readNamed(n.Object())
		case !strings.HasSuffix(name, "_token"):
		case raw.Kind() == 'n':
			c.named[name] = spec.AddedToken{}
		case raw.Kind() == '"' || raw.Kind() == '{':
			c.named[name] = readAddedToken(n, true)
			if !slices.Contains(spec.RoleNames(), name) {
				c.extra = append(c.extra, c.named[name])
			}
		}
	}
}

// readAddedToken reads a text, or the arguments of an AddedToken.
func readAddedToken(n jsondoc.Node, special bool) spec.AddedToken {
	if n.Raw.Kind() == '"' {
		return spec.AddedToken{Path: n.Path, Content: n.Text(), Special: special}
	}
	o := n.Object()
	flag := func(name string, fallback bool) bool { return o.Get(name).FlagOr(fallback) }
	special = special || flag("special", false)
	return spec.AddedToken{
		Path: n.Path, Content: o.Get("content").Text(), Special: special, Normalized: flag("normalized", !special),
		SingleWord: flag("single_word", false), LStrip: flag("lstrip", false), RStrip: flag("rstrip", false),
	}
}

// added lists the tokens in the order in which transformers adds them.
func (c *classConfig) added() (tokens []spec.AddedToken) {
	slices.SortStableFunc(c.listed, func(a, b spec.AddedToken) int { return cmp.Compare(a.ID, b.ID) })
	all := c.listed
	for role := range strings.FieldsSeq("bos eos unk sep pad cls mask") {
		all = append(all, c.named[role+"_token"])
	}
	seen := map[string]bool{}
	for _, a := range append(all, c.extra...) {
		if !seen[a.Content] {
			a.Special = a.Special || c.isNamed(a.Content)
			tokens = append(tokens, a)
			seen[a.Content] = true
		}
	}
	return tokens
}

func (c *classConfig) flag(name string, fallback bool) bool {
	if set, ok := c.flags[name]; ok {
		return set
	}
	return fallback
}

func (c *classConfig) id(role string) uint32 { return c.ids[c.named[role+"_token"].Content] }
