package gguf

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// llama.cpp knows these tokens by their text, whatever type a file gives them.
const (
	stopTokens = "<|eot_id|> <|eot|> <|im_end|> <|end|> <|return|> <|call|> <|flush|> <|calls|> <end_of_turn> <|endoftext|> </s> " +
		"<|eom_id|> <EOT> _<EOT> [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos> <turn|> <|tool_response> " +
		"<｜end▁of▁sentence｜> [e~[ <|ifm|im_end|>"
	alwaysParsed = "<|channel|> <|message|> <|start|> <|constrain|>"
)

// infill has the roles for filling in code, which a file may leave to llama.cpp to find by their spellings.
var infill = []struct {
	key, oldKey string
	stops       bool
	texts       string
}{
	{"fim_pre", "prefix", false, "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|> <|plamo:fim_prefix|>"},
	{"fim_suf", "suffix", false, "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|> <|plamo:fim_suffix|>"},
	{"fim_mid", "middle", false, "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|> <|plamo:fim_middle|>"},
	{"fim_pad", "", true, "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]"},
	{"fim_rep", "", true, "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>"},
	{"fim_sep", "", true, "<|file_sep|> <|plamo:file_separator|>"},
}

// markControls corrects the kinds as llama.cpp does, and returns the tokens besides EOS that end a completion.
func (g *metadata) markControls(eos []uint32) (stops []uint32) {
	ids := spec.Index(g.Tokens)
	find := func(texts string) (found []uint32) {
		for text := range strings.FieldsSeq(texts) {
			if id, ok := ids[text]; ok {
				found = append(found, id)
			}
		}
		return found
	}
	mark := func(kind piece.Kind, ids []uint32) {
		for _, id := range ids {
			g.Kinds[id] = kind
		}
	}
	spelled := find(stopTokens)
	if g.text("pre") == "flint" {
		spelled = append(spelled, find("<|user|> <|observation|>")...)
	}
	mark(piece.Control, spelled)
	stops = slices.Concat(g.ids("eot", -1), g.ids("eom", -1), spelled)
	for _, role := range infill {
		token := g.ids(role.key, -1)
		if token == nil && role.oldKey != "" {
			token = g.ids(role.oldKey, -1)
		}
		if found := find(role.texts); token == nil && len(found) > 0 {
			token = found[:1]
			mark(piece.Control, token)
		}
		if role.stops {
			stops = append(stops, token...)
		}
	}
	mark(piece.User, find(alwaysParsed))
	spare := func(text string, kind piece.Kind) {
		mark(kind, find(text))
		stops = slices.DeleteFunc(stops, func(id uint32) bool { return g.Tokens[id].Text == text })
	}
	if find("<|call|> <|calls|>") != nil && find("<|return|> <|flush|>") != nil {
		spare("<|end|>", piece.User)
	}
	// In these vocabularies, </s> is HTML.
	_, isBeam := ids[`<rfl:parameter name="`]
	isPlamo := eos != nil && g.Tokens[eos[0]].Text == "<|plamo:eos|>"
	if isBeam || isPlamo || find("<|tool_response>") != nil {
		spare("</s>", piece.Normal)
	}
	return stops
}

// addedTokens knows those that strip white space by the model's name, as llama.cpp does.
func (g *metadata) addedTokens() (tokens []spec.AddedToken) {
	name := strings.ToLower(g.text(".general.name"))
	mask := ""
	isPhi := strings.Contains(name, "phi-3") || strings.Contains(name, "phi3")
	if slices.Contains([]string{"jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert"}, g.text("pre")) ||
		slices.Contains([]string{"nomic-bert-moe", "jina-bert-v3"}, g.text(".general.architecture")) {
		mask = "<mask>"
	} else if strings.Contains(name, "modern-bert") {
		mask = "[MASK]"
	}
	for id, kind := range g.Kinds {
		if kind == piece.Unknown || kind == piece.Control || kind == piece.User {
			a := g.Added(id)
			a.LStrip = a.Content == mask
			a.RStrip = isPhi && a.Content != "<unk>" && a.Content != "<s>" && a.Content != "<|endoftext|>"
			tokens = append(tokens, a)
		}
	}
	return tokens
}
