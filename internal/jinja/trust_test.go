package jinja_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
)

// data stands for a request. Its Armenian letters and its long number are dye: no template that
// is checked spells them, so wherever they show in the output, they came from here.
const data = `{
	"s": "Հéllո Wօrlդ", "w": " ա բ ", "odd": "ա\"\n<բ>\\'գ", "f": "ա%sբ{:գ>9}%d", "n": 804957136, "x": 804957136.5,
	"l": [3, 1, 2], "d": {"z": 1.0, "a": [null, "ա"], "բ": {"գ": 804957136}},
	"p": [{"name": "ա", "age": 1, "tag": "Բ"}, {"name": "գ", "age": 2}]
}`

// dye matches those letters, in either case or escaped, and that number.
var dye = regexp.MustCompile(`\p{Armenian}|\\u05[3-8][0-9a-f]|804,?957,?136`)

// undyed is the data with other letters and numbers. Dye that shows with it is the template's own.
var undyed = strings.NewReplacer("Հ", "Ж", "ո", "ж", "օ", "ф", "դ", "я", "ա", "а", "բ", "б", "գ", "г", "Բ", "Б", "804957136", "713268549").Replace(data)

// carriers take the data through each way in which the machine moves or makes text.
var carriers = []string{
	`<{{ s }}>{{ s + '|' + w }}{{ '|' ~ s ~ n }}{{ ('<' + s + '>')[1:-2] }}{{ ('<' ~ s)[::-1] }}{{ ('<' ~ s)[1] }}`,
	`{{ s|upper }}{{ ('a' ~ s)|lower }}{{ s|title }}{{ w|trim|capitalize }}{{ s|reverse }}{{ s * 2 }}`,
	`{{ s.split()|join('|') }}{{ '|'.join(s) }}{{ s.join('ab') }}{{ s.partition('l') }}{{ odd.splitlines() }}`,
	`{{ s.replace('l', '|') }}{{ 'a-b'.replace('-', s) }}{{ s.strip('l') }}{{ s.removeprefix('a') }}{{ s|truncate(4, leeway=0) }}`,
	`{{ 'a'.center(5, s[0]) }}{{ s.zfill(20) }}{{ odd|indent }}{{ 'a\nb'|indent(s) }}`,
	`{{ odd|e }}{{ '<'|safe + odd }}{{ odd|safe|forceescape }}{{ [odd, '<' ~ s] }}{{ d }}{{ d.items() }}{{ {s: n} }}`,
	`{{ s|tojson }}{{ odd|tojson }}{{ ('<' ~ s)|tojson }}{{ [s]|tojson(true) }}{{ d|tojson(indent=1, sort_keys=true) }}`,
	`{{ {n: 1, s: n}|tojson }}{{ [1, {'a': 2}]|tojson(separators=(s, w)) }}{{ [1]|tojson(indent=s) }}`,
	`{{ '%s %r %d %9s' % (s, s, n, w) }}{{ f % ('a', 1) }}{{ f.format('a') }}{{ '{} {!r} {:,}'.format(s, w, n) }}`,
	`{{ n + 0 }} {{ 1 * x }} {{ -n }} {{ -x }} {{ x|int }} {{ n|float }} {{ x|round(1) }} {{ n|string|int }} {{ n|string|float }}`,
	`{{ strftime_now(s ~ '%Y') }}`,
	`{{ range(n, n + 1)|first }} {{ range(n, n - 1, -1)|list }} {{ range(0, n + 1, n)|last }} {{ range(n, 0) }} {{ range(1)[::n] }}`,
	`{{ s.casefold() }}{{ s.swapcase() }}{{ (','|safe).join([s, odd]) }}{{ ('{}'|safe).format(odd) }}{{ ('%s'|safe) % odd }}{{ dict.fromkeys(s, n) }}`,
	`{{ s }}{% set unused = w|upper %}`, // built at the end of the output, and taken off again
	`{% set t %}<{{ s }}>{% endset %}{{ t[1:] }}{% filter upper %}a{{ s }}{% endfilter %}`,
	`{% macro m(a) %}<{{ a }}{{ varargs }}{{ kwargs }}>{% endmacro %}{{ m(s, w, **{s: w}) }}`,
	`{% set ns = namespace(s='') %}{% for i in range(200) %}{% set ns.s = ns.s + s + '|' %}{% endfor %}{{ ns.s[3:] }}{{ ns }}`,
	`{% for k, v in d.items() %}{{ k }}{{ v }}{% endfor %}{{ d|dictsort }}{{ p|groupby('name') }}{{ p|map(attribute='name')|unique|list }}`,
}

type output struct {
	text      string
	untrusted []int
}

// quickSteps keeps a run of the fuzzer to milliseconds.
const quickSteps = 1 << 18

// render returns nil if the template fails.
func render(template *jinja.Node, variables jinja.Value) (out *output) {
	now := time.Date(2026, 3, 5, 14, 7, 9, 0, time.UTC)
	jinja.RenderWithin(quickSteps, template, variables.Get, now, func(t *jinja.Text) {
		out = &output{string(t.Bytes), slices.Clone(t.Untrusted)}
	})
	return out
}

// checkTrust returns how often the dye shows. Unless it is strict, it lets a template put
// characters of its own into a piece of dye, as replace('8', '8') does.
func checkTrust(t *testing.T, source string, tree jinja.Node, strict bool) int {
	variables, err := jinja.ParseJSON(data)
	require.NoError(t, err)
	root, err := jinja.Decode(stored(tree))
	require.NoError(t, err)
	out := render(&root.Kids[1], variables)
	if out == nil {
		return 0
	}

	// Ranges come in pairs, in order, inside the text. None is empty or touches the next.
	require.Zero(t, len(out.untrusted)%2)
	require.IsIncreasing(t, slices.Concat([]int{-1}, out.untrusted, []int{len(out.text) + 1}))

	allTrusted := render(&root.Kids[1], variables.Trust())
	require.NotNil(t, allTrusted)
	require.Equal(t, out.text, allTrusted.text, "trust changes no text")
	require.Empty(t, allTrusted.untrusted, "only the data can be untrusted")

	if dye.MatchString(source + strings.Join(parse.Literals(&tree), "")) {
		return 0
	}
	plain, err := jinja.ParseJSON(undyed)
	require.NoError(t, err)
	if own := render(&root.Kids[1], plain); own != nil && dye.MatchString(own.text) {
		return 0
	}
	untrusted := make([]bool, len(out.text))
	for span := range slices.Chunk(out.untrusted, 2) {
		for i := span[0]; i < span[1]; i++ {
			untrusted[i] = true
		}
	}
	shown := dye.FindAllStringIndex(out.text, -1)
	for _, at := range shown {
		piece := untrusted[at[0]:at[1]]
		if !slices.Contains(piece, true) || strict && slices.Contains(piece, false) {
			t.Fatalf("%s\ntrusts %q at byte %d of %.200q", source, out.text[at[0]:at[1]], at[0], out.text)
		}
	}
	return len(shown)
}

func TestDataStaysUntrusted(t *testing.T) {
	for _, source := range carriers {
		require.Positive(t, checkTrust(t, source, mustParse(t, source), true), "%s must render, and show the data", source)
	}
}

func TestWhichNumbersAreTrusted(t *testing.T) {
	for expression, trusted := range map[string]bool{
		"l|length": true, "range(l|length)|last": true, "l.index(2)": true, "'abc'|length": true,
		"l[0] + 1": false, "range(l[0])|last": false, "range(s|length)|first": false,
		"s|length": false, "s.find('l')": false, "s.count('l')": false, "s|wordcount": false, "'10'|int(0, l[0])": false,
	} {
		out := render(decoded(t, "{{ "+expression+" }}"), mustParseJSON(t, data))
		require.NotNil(t, out, expression)
		require.Equal(t, trusted, len(out.untrusted) == 0, expression)
	}
}

func FuzzRender(f *testing.F) {
	for _, source := range slices.Concat(snippets(f), carriers) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if tree, err := parse.Template(source); err == nil {
			checkTrust(t, source, tree, false)
		}
	})
}
