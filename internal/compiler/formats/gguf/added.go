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

// infill has the spellings of the roles that a file may leave to llama.cpp to find.
var infill = map[string]string{
	"fim_pre": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
	"fim_suf": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
	"fim_mid": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
	"fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
	"fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
	"fim_sep": "<|file_sep|>",
}

// markControls corrects the kinds as llama.cpp does, and returns the tokens that end a turn.
func (g *metadata) markControls() (stops []uint32) {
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
	for role, texts := range infill {
		if found := find(texts); len(found) > 0 && g.ids(role, -1) == nil {
			mark(piece.Control, found[:1])
		}
	}
	stops = find(stopTokens)
	mark(piece.Control, stops)
	mark(piece.User, find(alwaysParsed))
	spare := func(text string, kind piece.Kind) {
		mark(kind, find(text))
		stops = slices.DeleteFunc(stops, func(id uint32) bool { return g.Tokens[id].Text == text })
	}
	if len(find("<|return|> <|call|>")) == 2 || len(find("<|calls|> <|flush|>")) == 2 {
		spare("<|end|>", piece.User)
	}
	if len(find("<|tool_response>")) > 0 {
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
