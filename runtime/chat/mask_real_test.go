package chat_test

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

var (
	maskTemplates = flag.String("mask-templates", "", "a `folder` of other templates for TestRealDerivedMasks")
	maskRounds    = flag.Int("mask-rounds", 10, "its chats for each template and tokenizer")
)

var (
	generationTag = regexp.MustCompile(`\{%[-+]?\s*generation\s*[-+]?%\}`)
	dialogueWord  = regexp.MustCompile(`q[ao]\d+z`)
	oneMarker     = regexp.MustCompile(`^\s*(<[^<>]+>|\[[^\[\]]+\])?\s*$`)
)

func TestRealDerivedMasks(t *testing.T) {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	paths, err := filepath.Glob(filepath.Join(*shared, "chat", "templates", "*.jinja"))
	require.NoError(t, err)
	if *maskTemplates != "" {
		paths, err = filepath.Glob(filepath.Join(*maskTemplates, "*.jinja"))
		require.NoError(t, err)
	}
	// These have byte fallback and a space before each text, and none of the markers.
	others := []func(string) *chat.Template{templatesOn(t, small(t, "mistral")), templatesOn(t, small(t, "gemma")), templatesOn(t, small(t, "t5"))}
	for n, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".jinja")
		source := read(t, path)
		t.Run(name, func(t *testing.T) {
			own, err := compile(toy.Tokenizer(t, toy.Tags(source)...), source)
			if err != nil || generationTag.MatchString(source) {
				t.Skip("no mask is derived", err)
			}
			subjects := []*chat.Template{own, others[n%len(others)](source)}
			if realModels[name] != "" && (*maskRounds > 10 || name == "qwen3") { // each takes a second to plan
				subjects = append(subjects, realTemplate(t, name))
			}
			rng := rand.New(rand.NewPCG(uint64(len(source)), 20))
			checked := 0
			for round := range *maskRounds * len(subjects) {
				d := newDialogue(rng, style{tools: rng.IntN(2) == 0, unruly: rng.IntN(4) == 0, named: rng.IntN(4) == 0})
				if checkDialogue(t, rng, subjects[round%len(subjects)], d) {
					checked++
				}
			}
			t.Log(checked, "chats")
			if *maskTemplates == "" {
				assert.Positive(t, checked)
			}
		})
	}
}

// checkDialogue reports whether the template renders d. If it does, there must be a mask.
func checkDialogue(t *testing.T, rng *rand.Rand, c *chat.Template, d *dialogue) bool {
	if rng.IntN(3) == 0 {
		on := rng.IntN(2) == 0
		d.body["chat_template_kwargs"] = map[string]bool{"enable_thinking": on, "thinking": on}
	}
	r := d.request(t)
	r.Verbatim = rng.IntN(4) == 0
	if text, err := c.Render(r); err != nil || text == "" {
		return false
	}
	text, spans, err := c.RenderMasked(r)
	if asked := slices.Index(d.roles, "user"); err != nil && (asked < 0 || slices.Contains(d.roles[:asked], "assistant")) {
		// Some templates take the first message for the user's, whatever its role.
		require.ErrorIs(t, err, chat.ErrUnsupported)
		return false
	}
	if err != nil && *maskTemplates != "" && strings.Contains(err.Error(), "fails on a plain chat") {
		t.Skip(err)
	}
	require.NoError(t, err, d.roles)
	shown, _ := bracketed(c, r)
	for _, at := range dialogueWord.FindAllStringIndex(text, -1) {
		covered := slices.ContainsFunc(spans, func(s tok.Span) bool { return s.Start <= at[0] && at[1] <= s.End })
		require.Equal(t, text[at[0]+1] == 'a', covered, "%s in %q", text[at[0]:at[1]], shown)
	}
	checkAgainstPrefixes(t, c, r, text, spans, shown)
	checkTokenMask(t, c, r)

	// Other texts leave the mask where it was, unless the template acts on them.
	instead := d.spoil(rng, text)
	for i := 0; i < len(instead); i += 2 {
		if instead[i+1] == "" && slices.Contains(d.reasons, instead[i]) {
			instead[i+1] = "." // the generation prompt may write empty reasoning
		}
	}
	spoilt := d.request(t, instead...)
	spoilt.Verbatim = r.Verbatim
	spoilt.Trusted = rng.IntN(2) == 0
	replace := strings.NewReplacer(instead...).Replace
	if other, err := c.Render(spoilt); err == nil && other == replace(text) {
		got, err := bracketed(c, spoilt)
		require.NoError(t, err, other)
		require.Equal(t, unspaced(replace(shown)), unspaced(got))
		checkTokenMask(t, c, spoilt)
	}
	return true
}

// unspaced leaves out white space, which an empty reply may share with a header.
func unspaced(text string) string { return tidy(strings.Join(strings.Fields(text), "")) }

// checkAgainstPrefixes is the slow twin, which renders the chat up to each reply and through it.
// It can speak only where the whole prompt starts with those.
func checkAgainstPrefixes(t *testing.T, c *chat.Template, r *chat.Request, text string, spans []tok.Span, shown string) {
	upTo := func(n int, prompt bool) string {
		shorter := *r
		shorter.Messages = r.Messages[:n]
		shorter.NoGenerationPrompt = !prompt
		prefix, _ := c.Render(&shorter)
		return strings.TrimRight(prefix, " \n")
	}
	isName := func(member chat.Member) bool { return member.Name == "name" }
	for i, m := range r.Messages {
		if m.Role != "assistant" || i == 0 || r.Messages[i-1].Role != "user" || slices.ContainsFunc(m.Members, isName) {
			continue
		}
		prompt := upTo(i, true)
		if prompt == upTo(i, false) || !strings.HasPrefix(text, prompt) {
			continue
		}
		at := slices.IndexFunc(spans, func(s tok.Span) bool { return s.End > len(prompt) })
		if at < 0 {
			continue
		}
		require.GreaterOrEqual(t, spans[at].Start, len(prompt), "the prompt of message %d is masked in %q", i, shown)
		through := upTo(i+1, false)
		if len(through) <= len(prompt) || !strings.HasPrefix(text, through) || i == len(r.Messages)-1 {
			continue
		}
		// What ends a whole prompt is no turn's: a last token, or a header that is always written.
		// Another role's text after it shows that it is not that.
		if next := r.Messages[i+1]; next.Role == "assistant" || !strings.Contains(text[len(through):], next.Content) {
			continue
		}
		require.Empty(t, strings.TrimSpace(text[len(prompt):spans[at].Start]), "the start of message %d in %q", i, shown)
		for at+1 < len(spans) && spans[at+1].Start < len(through) {
			at++
		}
		require.GreaterOrEqual(t, spans[at].End, len(through), "the end of message %d in %q", i, shown)
		if r.Messages[i+1].Role == "user" {
			require.Regexp(t, oneMarker, text[len(through):spans[at].End], "after message %d in %q", i, shown)
		}
	}
}
