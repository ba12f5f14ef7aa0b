package jinja_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
)

func snippets(tb testing.TB) []string {
	text, err := os.ReadFile("../../runtime/chat/testdata/snippets.txt")
	require.NoError(tb, err)
	return slices.Collect(strings.Lines(string(text)))
}

func mustParse(tb testing.TB, source string) jinja.Node {
	tree, err := parse.Template(source)
	require.NoError(tb, err, source)
	return tree
}

// stored returns a template as a model without configured tokens stores it.
func stored(template jinja.Node) []byte {
	root := jinja.Node{Op: jinja.Block, Kids: []jinja.Node{{Op: jinja.Block}, template}}
	return root.Encode()
}

func TestANodeThatCannotRunIsAnError(t *testing.T) {
	type node = jinja.Node
	const unknown = jinja.Op(200)
	around := func(op jinja.Op, kids ...node) node { return node{Op: op, Kids: kids} }
	x := node{Op: jinja.StringConst, Text: "X"}
	for _, c := range []struct {
		statement node
		want      string
	}{
		{around(unknown, around(jinja.Output, x)), "op 200 on line 1 is unknown"},
		{around(jinja.Output, around(unknown, x)), "op 200 on line 1 is unknown"},
		{around(jinja.Set, around(unknown), x), "op 200 on line 1 is unknown"},
		{x, "out of place"},
		{around(jinja.Output, around(jinja.Output, x)), "out of place"},
		{around(jinja.Output), "wrong parts"},
		{around(jinja.Output, x, x), "wrong parts"},
		{around(jinja.Output, node{Op: jinja.Var, N: 1}), "wrong parts"},
		{around(jinja.Output, node{Op: jinja.Arith, Text: "@", Kids: []node{x, x}}), "wrong parts"},
	} {
		tree := mustParse(t, "{{ 'a' }}{{ 'b' }}")
		body := &tree.Kids[0]
		body.Kids = slices.Insert(body.Kids, 1, c.statement)
		_, err := jinja.Decode(stored(tree))
		assert.ErrorContains(t, err, c.want)
	}
}

// everyOp is a template that has each kind of node.
const everyOp = `{% macro f(a, b=1.5) %}{{ varargs }}{{ kwargs }}{% endmacro %}{% set t %}{{ f(*l, **dict(z=1)) }}{% endset %}` +
	`{% for k, v in [(1, none)] if k < 2 %}{% if not v and k or true %}{% continue %}{% else %}{% break %}{% endif %}{% endfor %}` +
	`{{ {'a': -n * 2}.a ~ s[0] ~ s[1:] + s.strip(chars='a')|upper }}{{ loop is defined }}`

func TestDamagedBytesAreAnError(t *testing.T) {
	whole := stored(mustParse(t, everyOp))
	for n := range whole {
		_, err := jinja.Decode(whole[:n])
		require.ErrorContains(t, err, "cut short", n)
	}
	block := byte(jinja.Block)
	for want, damaged := range map[string][]byte{
		"bytes follow its end": append(slices.Clone(whole), 0),
		"a text that it lacks": {block, 1 << 3, 1},
		"cut short":            {block, 0xF0, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F}, // a vast count of kids
		"nested too deeply":    bytes.Repeat([]byte{block, 1 << 4}, 10_000),
	} {
		_, err := jinja.Decode(damaged)
		assert.ErrorContains(t, err, want)
	}
}

// A changed byte may give another sound template. What Decode passes must run without a panic.
func TestWhatIsDecodedCanRun(t *testing.T) {
	variables, err := jinja.ParseJSON(data)
	require.NoError(t, err)
	whole := stored(mustParse(t, everyOp))
	root, err := jinja.Decode(whole)
	require.NoError(t, err)
	require.NotNil(t, render(&root.Kids[1], variables))
	for i := range whole {
		damaged := slices.Clone(whole)
		for b := range byte(jinja.Compare + 2) {
			damaged[i] = b
			if root, err := jinja.Decode(damaged); err == nil {
				require.NotPanics(t, func() { render(&root.Kids[1], variables) }, "byte %d is %d", i, b)
			}
		}
	}
}

func TestTheDeepestTemplatesCanBeDecoded(t *testing.T) {
	for _, link := range []string{".a", "|abs", " - 1", " if a"} {
		var deepest jinja.Node
		for n := 4*jinja.MaxDepth - 5; ; n++ {
			tree, err := parse.Template("{{ a" + strings.Repeat(link, n) + " }}")
			if err != nil {
				break
			}
			deepest = tree
		}
		_, err := jinja.Decode(stored(deepest))
		assert.NoError(t, err, link)
	}
}
