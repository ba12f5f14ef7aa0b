// Package tekken reads Mistral's tekken.json: tiktoken's ranks, after a block of special tokens.
package tekken

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Is reports whether root is that of a tekken.json.
func Is(root jsondoc.Object) bool {
	return root.Get("config").Raw.Kind() == '{' && root.Get("vocab").Raw.Kind() == '['
}

// Read reads a tekken.json. A fault is left in root's report.
func Read(root jsondoc.Object) *spec.Tokenizer {
	config := root.Get("config").Object()
	size := config.Get("default_vocab_size").UpTo(spec.MaxID + 1)
	first := config.Get("default_num_special_tokens").UpTo(1 << 16)
	special := readSpecials(root.Get("special_tokens"), config.Get("version").TextOr(""), first)
	e := tiktoken.Encoding{Pattern: config.Get("pattern").Text(), Special: special}
	list := root.Get("vocab")
	var tokens []spec.Token
	for i, raw := range list.RawItems(spec.MaxID + 1) {
		if first+uint32(i) >= size {
			break
		}
		o := list.Item(i, raw).Object()
		if rank := o.Get("rank"); rank.ID() != uint32(i) {
			rank.Want(fmt.Sprint(i))
		}
		tokens = append(tokens, spec.Token{Text: string(o.Get("token_bytes").Base64()), ID: first + uint32(i)})
	}
	texts := spec.Index(tokens)
	switch {
	case uint32(len(tokens))+first != size:
		list.Failf("%d tokens and %d special ones do not make the default_vocab_size of %d", len(tokens), first, size)
	case len(texts) < len(tokens):
		list.Failf("a token is listed twice")
	case derive.Work(tokens) > derive.MaxWork:
		list.Failf("%v", derive.ErrWork)
	case tiktoken.CheckBytes(texts) != nil:
		list.Failf("%v", tiktoken.CheckBytes(texts))
	}
	if root.Failed() {
		return nil
	}
	t, err := tiktoken.FromRanks(tokens, e, "config.pattern")
	if err != nil {
		root.Err = err
		return nil
	}
	t.Settings.Tokens = map[string]string{"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
	if bos, ok := e.Special["<s>"]; ok {
		t.PostProcessors = step.EachBetween([]uint32{bos}, nil)
	}
	return t
}

// defaultSpecials are those of a file that lists none, by id.
var defaultSpecials = []string{
	"<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]",
	"[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]",
	"[/SYSTEM_PROMPT]", "[TOOL_CONTENT]",
}

// lastWithDefaults is the last version whose files may leave out their special tokens.
const lastWithDefaults = 7

// readSpecials gives each listed token its rank, and names the other ids below count.
func readSpecials(list jsondoc.Node, version string, count uint32) map[string]uint32 {
	texts := map[uint32]string{}
	if list.Null() {
		if number, _ := strconv.Atoi(strings.TrimPrefix(version, "v")); number > lastWithDefaults {
			list.Failf("missing, though a file of version v%d must list them", number)
		}
		for id, text := range defaultSpecials {
			texts[uint32(id)] = text
		}
	} else {
		for n := range list.Items() {
			o := n.Object()
			rank := o.Get("rank")
			if _, taken := texts[rank.ID()]; taken {
				rank.Want("a rank that no other special token has")
			}
			texts[rank.ID()] = o.Get("token_str").Text()
		}
	}
	special := map[string]uint32{}
	for id := range count {
		text, listed := texts[id]
		if !listed {
			text = fmt.Sprintf("<SPECIAL_%d>", id)
		}
		special[text] = id
		delete(texts, id)
	}
	if len(texts) > 0 || len(special) < int(count) {
		list.Failf("want different tokens, with ranks below the default_num_special_tokens of %d", count)
	}
	return special
}
