package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
)

// A page that shows a template may well be a valid one.
var htmlPage = regexp.MustCompile(`(?i)^\s*<(!doctype html|html)[\s>]`)

// parseTemplate also refuses what a failed download leaves in a template's place. A user's own
// template may do without the messages, since a request can have other variables.
func parseTemplate(text string, given bool) (jinja.Node, error) {
	if htmlPage.MatchString(text) {
		return jinja.Node{}, errors.New("this is an HTML page; download the raw file (/resolve/ in its address, not /blob/)")
	}
	if strings.HasPrefix(text, "version https://git-lfs") {
		return jinja.Node{}, errors.New(`this is a Git LFS pointer, not the file itself; run "git lfs pull"`)
	}
	tree, err := parse.Template(text)
	if err == nil && !given && !takes(&tree, "messages") {
		err = fmt.Errorf("this is no chat template, since it never reads the messages: %.40q", text)
	}
	return tree, err
}

// takes reports whether a template has a variable that its caller may give.
func takes(template *jinja.Node, name string) bool {
	return slices.ContainsFunc(template.Kids[1:], func(v jinja.Node) bool { return v.Text == name })
}

func assigns(n *jinja.Node, name string) bool {
	if n.Op == jinja.Set && n.Kids[0].Op == jinja.Var && n.Kids[0].Text == name {
		return true
	}
	return slices.ContainsFunc(n.Kids, func(kid jinja.Node) bool { return assigns(&kid, name) })
}

// Configure puts into the settings of an unconfigured source the tokens that its templates use.
// It is for writing a configuration, in which a token that is left out would print as nothing.
func Configure(t *spec.Tokenizer) error {
	for _, template := range t.Settings.Templates {
		tree, err := parse.Template(template.Text)
		if err != nil {
			continue // it is as unusable with a configuration
		}
		if supplyTokens(t.Settings.Tokens, &tree, t) != nil {
			return fmt.Errorf("%s uses a token, such as eos_token, that nothing names; put the model's tokenizer_config.json beside it", template.Origin)
		}
	}
	return nil
}

// supplyTokens adds to tokens those that a template uses and no configuration gives. Where there
// is one, a token that it leaves out prints as nothing, as in transformers.
func supplyTokens(tokens map[string]string, template *jinja.Node, t *spec.Tokenizer) error {
	if !t.Settings.Unconfigured {
		return nil
	}
	first, last := framingTokens(t)
	for _, name := range spec.RoleNames() {
		if _, ok := tokens[name]; ok || !takes(template, name) || assigns(template, name) {
			continue
		}
		switch {
		case name == "bos_token" && first != "":
			tokens[name] = first
		case name == "eos_token" && last != "":
			tokens[name] = last
		case name == "bos_token" || name == "eos_token":
			return fmt.Errorf("it uses %s, which nothing names; give the model's folder, or add -%.3[1]s TOKEN or -%.3[1]s none", name)
		default:
			return fmt.Errorf("it uses %s, which nothing names; give the model's folder", name)
		}
	}
	return nil
}

// framingTokens returns the added tokens with which the post-processors start and end a text.
// A classifier's are no BOS and EOS.
func framingTokens(t *spec.Tokenizer) (first, last string) {
	name := func(id uint32) string {
		if i := slices.IndexFunc(t.Added, func(a spec.AddedToken) bool { return a.ID == id }); i >= 0 {
			return t.Added[i].Content
		}
		return ""
	}
	for _, p := range t.PostProcessors {
		if len(p.Single) == 0 {
			continue
		}
		if ids := p.Single[0].IDs; len(ids) > 0 {
			first = name(ids[0])
		}
		if ids := p.Single[len(p.Single)-1].IDs; len(ids) > 0 {
			last = name(ids[len(ids)-1])
		}
	}
	if first == "[CLS]" || first == "<cls>" || last == "<cls>" {
		return "", ""
	}
	return first, last
}
