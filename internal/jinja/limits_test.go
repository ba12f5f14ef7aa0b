package jinja_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja"
)

func decoded(t *testing.T, source string) *jinja.Node {
	root, err := jinja.Decode(stored(mustParse(t, source)))
	require.NoError(t, err)
	return &root.Kids[1]
}

func mustParseJSON(t *testing.T, text string) jinja.Value {
	v, err := jinja.ParseJSON(text)
	require.NoError(t, err)
	return v
}

func work(t *testing.T, source string, variables jinja.Value) (int, *jinja.Error) {
	return jinja.RenderWithin(1<<24, decoded(t, source), variables.Get, time.Time{}, func(*jinja.Text) {})
}

// Each expression goes through n bytes, items or digits, and must be charged for them.
func TestWorkIsChargedInProportion(t *testing.T) {
	const n = 4000
	var members []string
	for i := range n {
		members = append(members, fmt.Sprintf(`"k%d": 0`, i))
	}
	variables := mustParseJSON(t, fmt.Sprintf(`{"s": %q, "w": %q, "z": %q, "big": 1%[3]s, "l": [%[4]s0], "d": {%[5]s}}`,
		strings.Repeat("a", n), strings.Repeat(" ", n), strings.Repeat("0", n), strings.Repeat("0,", n), strings.Join(members, ",")))
	const setUp = `{% set numbered = dict.fromkeys(range(2000)) %}{% set keyed = {s: 1} %}{% macro f() %}{{ kwargs is none }}{{ varargs is none }}{% endmacro %}`
	base, failure := work(t, setUp, variables)
	require.Nil(t, failure)

	const expressions = `s == s; s < s; 'b' in s; s in keyed; keyed[s]; keyed.get(s); keyed == {s: 1}; {s: 1}; namespace(keyed)|attr(s);
		-1 in numbered; numbered[-1]; numbered.get(-1); 1 in l; l == l; l < l; l.count(1); l + l; l * 2; l[::2]; s + s; s ~ s; s * 2;
		s[3999]; s[3999:]; s[::2]; s % (); ('%' ~ z ~ 'd') % 1; '%.4000f' % 1; '%f' % 5e-324; 1e308 % 1e-308; big == 1.0; big < 1; big * 1.0;
		s.removeprefix(s); s.removesuffix(s); s.startswith(s); s.endswith(s); w.strip(); 'a'.strip(s); s.split(); s.rsplit(); s.split('b');
		s.splitlines(); s.partition('b'); s.rpartition('b'); s.find('b'); s.rfind('b'); s.count('b'); s.count(''); s.replace('b', ''); ''.join(s);
		s.format(); 'a'.center(4000); 'a'.zfill(4000); s.lower(); s.upper(); s.title(); s.casefold(); s.swapcase(); s.isalpha(); s.isascii();
		s.isidentifier(); s.isprintable(); s is lower; s|length; s|title; s|wordcount; s|e; s|indent; s|truncate; s|int; z|float; big|float;
		big|string; s|list; s|reverse; s|tojson; [s]|string; l|tojson; l|string; l|join; l|sum; l|sort; l|min; l|unique; l|reverse; l|batch(9);
		l|map('abs'); l|select; l|rejectattr('a'); l|groupby('a', 0); [d]|map(attribute=s); [d]|sort(attribute=s); d|items; d|dictsort; d|first;
		d.keys(); d.values(); d.items(); dict(d); dict.fromkeys(l); cycler(*l); f(*l); f(**d); strftime_now(s); strftime_now('%4000d'); range(0, 8000, 2)`
	for expression := range strings.SplitSeq(expressions, ";") {
		charged, failure := work(t, setUp+"{% set x = "+expression+" %}", variables)
		assert.Nil(t, failure, expression)
		assert.GreaterOrEqual(t, charged-base, n/8, expression)
	}
}

func TestNothingRecursesOrPilesUpWithoutBound(t *testing.T) {
	for source, want := range map[string]string{
		`{% set n = namespace(l=none) %}{% for x in [0]*2000 if n.l is none or n.l.length %}{% set n.l = loop %}{% endfor %}`: "what is left of that loop",
		// Each loop is left unfinished, and then its condition asks the next for its length.
		`{% set n = namespace(all=[], at=0) %}{% macro next() %}{% set n.at = n.at + 1 %}{% endmacro %}{% for i in range(999) %}` +
			`{% for x in [0, 1] if x == 0 or next() or n.all[n.at].length %}{% set n.all = n.all + [loop] %}{% break %}{% endfor %}` +
			`{% endfor %}{{ n.all[0].length }}`: "levels of nesting",
		`{% macro f(n) %}{{ (f(n - 1) if n)` + strings.Repeat("|trim", 700) + ` }}{% endmacro %}{{ f(100) }}`: "levels of nesting",
		`{% set n = namespace() %}{% set n.n = n %}{{ [n] }}`:                                                 "levels of nesting",
		`{% set d = dict(range(2000)|batch(2)) %}{% for i in range(99999) %}{{ -1 in d }}{% endfor %}`:        "steps",
		`{% set s = 'a' * 999 * 999 %}{% for i in range(999) %}{% set t = s.removeprefix(s) %}{% endfor %}`:   "steps",
		`{% set s = 'a' * 999 * 999 %}{% for i in range(999) %}{% set t = s ~ i %}{% endfor %}`:               "bytes built in all",
	} {
		_, failure := work(t, source, jinja.Null())
		if assert.NotNil(t, failure, source) {
			assert.Contains(t, failure.Message, want, source)
		}
	}
}

func TestLongNeedlesAreFoundAsPackageStringsFindsThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := make([]byte, 40+rng.IntN(200))
		for i := range text {
			text[i] = "aaaaaaaaaaaaaaab"[rng.IntN(16)]
		}
		sub := string(text[rng.IntN(len(text)-39):][:32+rng.IntN(8)])
		text[rng.IntN(len(text))] = 'b'
		s := string(text)
		require.Equal(t, strings.Index(s, sub), jinja.FirstIndex(s, sub), "%s in %s", sub, s)
		require.Equal(t, strings.LastIndex(s, sub), jinja.LastIndex(s, sub), "%s in %s", sub, s)
	}
}
