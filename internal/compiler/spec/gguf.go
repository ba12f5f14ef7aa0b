package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/normfmt"
)

const ggufSeparator = "seperator" //nolint:misspell // as in the format

// ggufRoles has the keys for RoleNames.
var ggufRoles = []string{"bos", "eos", "padding", "unknown", "cls", ggufSeparator, "mask"}

// ggufModels has, for each of llama.cpp's tokenizers, its default ids for ggufRoles and its reader.
var ggufModels = map[string]struct {
	ids  [7]int
	read func(*gguf, *Tokenizer, map[string][]uint32) error
}{
	"llama":      {[7]int{1, 2, -1, 0, -1, -1, -1}, (*gguf).scoredBPE},
	"bert":       {[7]int{101, -1, 0, 100, -1, 102, 103}, (*gguf).wordPiece},
	"t5":         {[7]int{-1, 1, 0, 2, -1, -1, -1}, (*gguf).unigram},
	"gpt2":       {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*gguf).listedBPE},
	"gemma4":     {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*gguf).listedBPE},
	"whitespace": {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*gguf).listedBPE},
}

// parseGGUF reads a GGUF file as the tokenizer that gives llama.cpp's ids.
func parseGGUF(data []byte) (*Tokenizer, error) {
	g := &gguf{ggufReader: ggufReader{data: data}}
	g.values = g.entries()
	if g.err != nil {
		return nil, g.err
	}
	name := g.text("model")
	model, known := ggufModels[name]
	switch g.readPieces(); {
	case g.err != nil:
		return nil, g.err
	case len(g.tokens) == 0:
		return nil, errors.New("the GGUF file has no tokenizer; of a model in several files, give the first")
	case !known:
		return nil, fmt.Errorf("%smodel: %s is not supported; supported: %s", ggufPrefix, quote(name), strings.Join(slices.Sorted(maps.Keys(ggufModels)), ", "))
	}
	t, roles := &Tokenizer{HasDecoder: true, Settings: Settings{Tokens: map[string]string{}}}, map[string][]uint32{}
	for i, key := range ggufRoles {
		roles[key] = g.ids(key, model.ids[i])
	}
	stops := g.markControls()
	t.Added = g.addedTokens()
	if err := cmp.Or(model.read(g, t, roles), g.err); err != nil {
		return nil, err
	}
	for i, key := range ggufRoles {
		for _, id := range roles[key] {
			t.Settings.Tokens[RoleNames()[i]] = g.tokens[id].Text
		}
	}
	t.Settings.Stops = slices.Concat(g.ids("eot", -1), g.ids("eom", -1), stops)
	templates := map[string]Template{}
	for name, key := range map[string]string{"default": "tokenizer.chat_template", "tool_use": "tokenizer.chat_template.tool_use"} {
		if text := g.text("." + key); text != "" {
			templates[name] = Template{key, strings.ToValidUTF8(text, "\uFFFD")}
		}
	}
	t.Settings.setTemplates(templates)
	return t, g.err
}

func (g *gguf) readPieces() {
	texts, _ := g.get("tokens", true, true)
	scores, hasScores := g.get("scores", false, true)
	kinds, hasKinds := g.get("token_type", false, true)
	if hasScores && scores.count < texts.count || hasKinds && kinds.count < texts.count {
		g.failf("%stokens: some have no score or no type", ggufPrefix)
	}
	for id, text := range texts.texts() {
		kind := normalPiece
		if hasKinds {
			kind = pieceKind(kinds.number(id))
		}
		if text == "" {
			text = fmt.Sprintf("[EMPTY_%d]", id)
		}
		g.add(text, float32(scores.number(id)), kind)
	}
	g.err = cmp.Or(g.err, g.check())
}

// llama.cpp knows these tokens by their text, whatever type a file gives them.
const (
	ggufStops = "<|eot_id|> <|eot|> <|im_end|> <|end|> <|return|> <|call|> <|flush|> <|calls|> <end_of_turn> <|endoftext|> </s> " +
		"<|eom_id|> <EOT> _<EOT> [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos> <turn|> <|tool_response> " +
		"<｜end▁of▁sentence｜> [e~[ <|ifm|im_end|>"
	ggufAlwaysParsed = "<|channel|> <|message|> <|start|> <|constrain|>"
)

// ggufInfill has the spellings of the roles that a file may leave to llama.cpp to find.
var ggufInfill = map[string]string{
	"fim_pre": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
	"fim_suf": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
	"fim_mid": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
	"fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
	"fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
	"fim_sep": "<|file_sep|>",
}

// markControls corrects the kinds as llama.cpp does, and returns the tokens that end a turn.
func (g *gguf) markControls() (stops []uint32) {
	ids := index(g.tokens)
	find := func(texts string) (found []uint32) {
		for text := range strings.FieldsSeq(texts) {
			if id, ok := ids[text]; ok {
				found = append(found, id)
			}
		}
		return found
	}
	mark := func(kind pieceKind, ids []uint32) {
		for _, id := range ids {
			g.kinds[id] = kind
		}
	}
	for role, texts := range ggufInfill {
		if found := find(texts); len(found) > 0 && g.ids(role, -1) == nil {
			mark(controlPiece, found[:1])
		}
	}
	stops = find(ggufStops)
	mark(controlPiece, stops)
	mark(userPiece, find(ggufAlwaysParsed))
	spare := func(text string, kind pieceKind) {
		mark(kind, find(text))
		stops = slices.DeleteFunc(stops, func(id uint32) bool { return g.tokens[id].Text == text })
	}
	if len(find("<|return|> <|call|>")) == 2 || len(find("<|calls|> <|flush|>")) == 2 {
		spare("<|end|>", userPiece)
	}
	if len(find("<|tool_response>")) > 0 {
		spare("</s>", normalPiece)
	}
	return stops
}

// addedTokens knows those that strip white space by the model's name, as llama.cpp does.
func (g *gguf) addedTokens() (tokens []AddedToken) {
	name, mask := strings.ToLower(g.text(".general.name")), ""
	isPhi := strings.Contains(name, "phi-3") || strings.Contains(name, "phi3")
	if slices.Contains([]string{"jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert"}, g.text("pre")) ||
		slices.Contains([]string{"nomic-bert-moe", "jina-bert-v3"}, g.text(".general.architecture")) {
		mask = "<mask>"
	} else if strings.Contains(name, "modern-bert") {
		mask = "[MASK]"
	}
	for id, kind := range g.kinds {
		if kind == unknownPiece || kind == controlPiece || kind == userPiece {
			a := g.added(id)
			a.LStrip, a.RStrip = a.Content == mask, isPhi && a.Content != "<unk>" && a.Content != "<s>" && a.Content != endOfText
			tokens = append(tokens, a)
		}
	}
	return tokens
}

// template takes llama.cpp's defaults for whether BOS and EOS are added.
func (g *gguf) template(t *Tokenizer, roles map[string][]uint32, bos, eos bool) {
	var before, after []uint32
	if g.flag("add_bos_token", bos) {
		before = roles["bos"]
	}
	if g.flag("add_eos_token", eos) {
		after = roles["eos"]
	}
	if len(before)+len(after) > 0 {
		t.PostProcessors = eachBetween(before, after)
	}
}

func metaspace(scheme string) PreTokenizer {
	return PreTokenizer{Path: "pre_tokenizer", Type: "Metaspace", Char: '▁', PrependScheme: scheme}
}

func (g *gguf) scoredBPE(t *Tokenizer, roles map[string][]uint32) (err error) {
	prefixed := g.flag("add_space_prefix", true)
	if prefixed && g.text("metaspace_prepend_scheme") == "first" {
		t.PreTokenizers = []PreTokenizer{metaspace("first")}
	} else {
		t.Normalizers = spacing{dummy: prefixed, marks: true}.normalizers("")
	}
	t.Model, t.Decoders = Model{Type: "BPE", Vocab: g.tokens, ByteFallback: true}, markerDecoder(prefixed)
	for _, id := range roles["unknown"] {
		t.Model.setUnknown(g.tokens[id])
	}
	// A user's token is cut from the text first, unless it is spaces that spell it.
	merged := slices.Clone(g.tokens)
	for id, kind := range g.kinds {
		merged[id].Hidden = kind == userPiece && !strings.Contains(merged[id].Text, marker)
	}
	t.Model.Merges, err = scoredMerges(merged)
	g.template(t, roles, true, false)
	return err
}

func (g *gguf) unigram(t *Tokenizer, roles map[string][]uint32) error {
	charsmap, _ := g.get("precompiled_charsmap", false, true)
	s := spacing{charsmap: charsmap.data, squeeze: g.flag("remove_extra_whitespaces", false), marks: true}
	s.dummy = s.squeeze || g.flag("add_space_prefix", false)
	if g.flag("normalizer.nfc", false) {
		t.Normalizers = []Normalizer{{Type: "NFC"}}
	}
	t.Model = Model{Type: "Unigram", Vocab: g.tokens, FuseUnk: true}
	for id, kind := range g.kinds {
		if g.tokens[id].Hidden = kind != normalPiece && kind != userPiece; kind == userPiece {
			// llama.cpp does not normalize even the start of such a token.
			g.tokens[id].Score = 0
			for end := range g.tokens[id].Text {
				if end > 0 && end <= normfmt.MaxDartsKey {
					s.keep = append(s.keep, g.tokens[id].Text[:end])
				}
			}
		}
	}
	s.keep = slices.Compact(slices.Sorted(slices.Values(s.keep)))
	t.Normalizers, t.Decoders = append(t.Normalizers, s.normalizers(` \z`)...), markerDecoder(s.dummy)
	for _, id := range roles["unknown"] {
		t.Model.setUnknown(g.tokens[id])
	}
	g.template(t, roles, false, true)
	return nil
}

// bertAlone are the characters that are words of their own.
const bertAlone = `\p{P}$+<=>\^` + "`" + `|~\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}` +
	`\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}`

func (g *gguf) wordPiece(t *Tokenizer, roles map[string][]uint32) error {
	lower := g.flag("normalizer.lowercase", true)
	if g.flag("normalizer.strip_accents", lower) {
		// llama.cpp keeps only the first character of a decomposition, even of a Hangul syllable, but
		// keeps the marks that the text had already. A control character shields those.
		const later = `[\p{M}\x{1161}-\x{11C2}]`
		t.Normalizers = []Normalizer{replaceMatches(`(?<=[\s\S])(?=`+later+`)`, "\x01"), {Type: "NFD"}, replaceMatches(`(?<=[^\x01])`+later+`+`, "")}
	}
	if t.Normalizers = append(t.Normalizers, replaceMatches(`[\p{Cc}\p{Cf}\p{Co}\x{FFFD}&&\S]+`, "")); lower {
		t.Normalizers = append(t.Normalizers, Normalizer{Type: "Lowercase"})
	}
	alone := GGUFPattern(bertAlone)
	// The file marks the start of a word where vocab.txt marks the rest. Metaspace would not add
	// a marker to a word that starts with one.
	t.Normalizers = append(t.Normalizers, replaceMatches(`(?<![^\s`+alone+`])▁`, marker+marker))
	t.PreTokenizers = []PreTokenizer{keepMatches("pre_tokenizer", `[`+alone+`]|[^\s`+alone+`]+`), metaspace("always")}
	t.Model = Model{Type: "WordPiece", Vocab: g.tokens, MaxWordChars: math.MaxInt32}
	t.Decoders = append([]Decoder{{Type: "Replace", Pattern: Pattern{Text: `▁(?=[.,!?])`, Regex: true}}}, markerDecoder(true)...)
	if len(roles["unknown"])+len(roles["bos"])+len(roles[ggufSeparator]) < 3 {
		return errors.New("the GGUF file does not say which tokens are [UNK], [CLS] and [SEP]")
	}
	t.Model.setUnknown(g.tokens[roles["unknown"][0]])
	t.PostProcessors, roles["cls"] = bertTemplate(roles["bos"][0], roles[ggufSeparator][0]), roles["bos"]
	return nil
}

// listedMerges keeps the first of a repeated pair.
func (g *gguf) listedMerges() (merges []Merge) {
	list, _ := g.get("merges", true, true)
	ids, seen := index(g.tokens), make(map[Merge]bool, list.count)
	for i, text := range list.texts() {
		_, first := utf8.DecodeRuneInString(text)
		left, right, _ := strings.Cut(text[first:], " ")
		left = text[:first] + left
		m, err := resolve(ids, left, right, left+right)
		if err != nil {
			g.failf("%smerges[%d]: %w", ggufPrefix, i, err)
		} else if !seen[m] {
			merges, seen[m] = append(merges, m), true
		}
	}
	return merges
}
