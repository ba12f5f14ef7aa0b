package spec

import "fmt"

// tekkenSpecials are those of a file that lists none, by id.
var tekkenSpecials = []string{
	"<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]",
	"[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]",
	"[/SYSTEM_PROMPT]", "[TOOL_CONTENT]",
}

// readTekken reads Mistral's tekken.json: tiktoken's ranks, after a block of special tokens.
func readTekken(root object) *Tokenizer {
	config := root.get("config").object()
	size, first := config.get("default_vocab_size").upTo(MaxID+1), config.get("default_num_special_tokens").upTo(1<<16)
	e := Encoding{Pattern: config.get("pattern").text(), Special: readTekkenSpecials(root.get("special_tokens"), first)}
	list := root.get("vocab")
	var tokens []Token
	for i, raw := range list.rawItems(MaxID + 1) {
		if first+uint32(i) >= size {
			break
		}
		o := list.item(i, raw).object()
		if rank := o.get("rank"); rank.id() != uint32(i) {
			rank.want(fmt.Sprint(i))
		}
		tokens = append(tokens, Token{Text: string(readBase64(o.get("token_bytes"))), ID: first + uint32(i)})
	}
	switch texts := index(tokens); {
	case uint32(len(tokens))+first != size:
		list.failf("%d tokens and %d special ones do not make the default_vocab_size of %d", len(tokens), first, size)
	case len(texts) < len(tokens):
		list.failf("a token is listed twice")
	case squaredLengths(tokens) > maxRankWork:
		list.failf("%v", errRankWork)
	case checkBytes(texts) != nil:
		list.failf("%v", checkBytes(texts))
	}
	if root.failed() {
		return nil
	}
	t, err := fromRanks(tokens, e, "config.pattern")
	if root.err = err; err != nil {
		return nil
	}
	t.Settings.Tokens = map[string]string{"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
	if bos, ok := e.Special["<s>"]; ok {
		t.PostProcessors = eachBetween([]uint32{bos}, nil)
	}
	return t
}

func readTekkenSpecials(list node, count uint32) map[string]uint32 {
	texts := tekkenSpecials
	if !list.null() {
		texts = nil
		for n := range list.items() {
			o := n.object()
			if rank := o.get("rank"); int(rank.id()) != len(texts) {
				rank.want(fmt.Sprint(len(texts)))
			}
			texts = append(texts, o.get("token_str").text())
		}
	}
	special := map[string]uint32{}
	for id := range count {
		if int(id) < len(texts) {
			special[texts[id]] = id
		} else {
			special[fmt.Sprintf("<SPECIAL_%d>", id)] = id
		}
	}
	if len(texts) > int(count) || len(special) < int(count) {
		list.failf("want at most the %d different tokens of default_num_special_tokens", count)
	}
	return special
}
