package gguf

import (
	"regexp"
	"strings"
)

// The parts of llama.cpp's patterns. It has no (?i:), and no case outside ASCII.
const (
	contractions = `(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])`
	lead         = `[^\r\n\p{L}\p{N}]?`
	words        = contractions + `|` + lead + `\p{L}+|`
	caseless     = lead + `[\p{L}\p{M}]+` + contractions + `?|`
	spaces       = `\s+(?!\S)|\s+`
	white        = `\s*[\r\n]+|` + spaces
	punct        = ` ?[^\s\p{L}\p{N}]+[\r\n]*|`
	paths        = ` ?[^\s\p{L}\p{N}]+[\r\n/]*|`
	digit        = `\p{N}`
	triples      = `\p{N}{1,3}`
	groups       = `\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))`
	lines        = `[^\n]+|\n+`
	kana         = `\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}`
	eastern      = `[\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}&&\S]+`
	attached     = `[!-/:-@\[-\x60{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+`
	gpt2         = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|` + spaces
	llama3       = words + triples + `|` + punct + white
	qwen         = words + digit + `|` + punct + white
	bloom        = ` ?[^(\s|.,!?…。，、।۔،)]+`
	raonWord     = `(?:[\p{L}&&[^` + kana + `]]\p{M}*)+`
	han          = `\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2EBEF}\x{2F800}-\x{2FA1F}`
	alphabets    = `\s?[A-Za-z\x{B5}\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{1BA}\x{1BC}-\x{1BF}` +
		`\x{1C4}-\x{293}\x{295}-\x{2AF}\x{370}-\x{373}\x{376}\x{377}\x{37B}-\x{37D}\x{37F}\x{386}\x{388}-\x{38A}\x{38C}\x{38E}-` +
		`\x{3A1}\x{3A3}-\x{3F5}\x{3F7}-\x{481}\x{48A}-\x{52F}\x{531}-\x{556}\x{10A0}-\x{10C5}\x{13A0}-\x{13F5}\x{13F8}-\x{13FD}` +
		`\x{1C90}-\x{1CBA}\x{1CBD}-\x{1CBF}\x{1D00}-\x{1D2B}\x{1D6B}-\x{1D77}\x{1D79}-\x{1D9A}\x{1E00}-\x{1F15}\x{1F18}-\x{1F1D}\x{1F20}` +
		`-\x{1F45}\x{1F48}-\x{1F4D}\x{1F50}-\x{1F57}\x{1F59}\x{1F5B}\x{1F5D}\x{1F5F}-\x{1F7D}\x{1F80}-\x{1FB4}\x{1FB6}-\x{1FBC}\x{1FBE}\x{1FC2}` +
		`-\x{1FC4}\x{1FC6}-\x{1FCC}\x{1FD0}-\x{1FD3}\x{1FD6}-\x{1FDB}\x{1FE0}-\x{1FEC}\x{1FF2}-\x{1FF4}\x{1FF6}-\x{1FFC}\x{2102}\x{2107}` +
		`\x{210A}-\x{2113}\x{2115}\x{2119}-\x{211D}\x{2124}\x{2126}\x{2128}\x{212A}-\x{212D}\x{212F}-\x{2134}\x{2139}\x{213C}-\x{213F}\x{2145}-` +
		`\x{2149}\x{214E}\x{2183}\x{2184}\x{2C00}-\x{2C7B}\x{2C7E}-\x{2CE4}\x{2CEB}-\x{2CEE}\x{2CF2}\x{2CF3}\x{A640}-\x{A66D}\x{A680}-\x{A69B}\x{A722}` +
		`-\x{A76F}\x{A771}-\x{A787}\x{A78B}-\x{A78E}\x{AB70}-\x{ABBF}\x{FB00}-\x{FB06}\x{FB13}-\x{FB17}\x{FF21}-\x{FF3A}\x{FF41}-` +
		`\x{FF5A}\x{10400}-\x{1044F}\x{104B0}-\x{104D3}\x{104D8}-\x{104FB}\x{10C80}-\x{10CB2}\x{10CC0}-\x{10CF2}\x{118A0}-\x{118DF}\x{1E900}-\x{1E943}` +
		`]+`
	scripts = `[\x{4E00}-\x{9FFF}\x{3400}-\x{4DBF}\x{8C48}-\x{D7FF}\x{E000}-\x{FAFF}\x{3040}-\x{30FF}\x{FF65}-\x{FF9F}\x{2F00}-\x{2FDF}\x{E40}-\x{E7F}` +
		`\x{E80}-\x{EFF}\x{1780}-\x{17FF}\x{1000}-\x{109F}\x{AA60}-\x{AA7F}\x{A9E0}-\x{A9FF}\x{AC00}-\x{D7AF}\x{1100}-\x{11FF}]` +
		`+`
)

// Unicode16 is a class of the characters that Unicode 16 added, which llama.cpp does not know.
const Unicode16 = `[\x{897}\x{1B4E}-\x{1B4F}\x{1B7F}\x{1C89}-\x{1C8A}\x{2427}-\x{2429}\x{31E4}-\x{31E5}\x{A7CB}-\x{A7CD}` +
	`\x{A7DA}-\x{A7DC}\x{105C0}-\x{105F3}\x{10D40}-\x{10D8F}\x{10EC2}-\x{10EFC}\x{11380}-\x{113E2}\x{116D0}-\x{116E3}\x{11BC0}-\x{11BF9}` +
	`\x{11F5A}\x{13460}-\x{143FA}\x{16100}-\x{16139}\x{16D40}-\x{16D79}\x{18CFF}\x{1CC00}-\x{1CEB3}\x{1E5D0}-\x{1E5FF}` +
	`\x{1F8B2}-\x{1F8C1}\x{1FA89}-\x{1FA8F}\x{1FABE}\x{1FAC6}\x{1FADC}-\x{1FADF}\x{1FAE9}\x{1FBCB}-\x{1FBEF}]`

var category = regexp.MustCompile(`\\p\{[LMNPS]\}`)

// Pattern gives a pattern's properties the members that they have in llama.cpp.
func Pattern(pattern string) string {
	return category.ReplaceAllString(pattern, `[${0}&&[^`+Unicode16+`]]`)
}

// cased returns a pattern like o200k's.
func cased(suffix, numbers string) string {
	upper, lower := `[\p{L}\p{M}&&[^a-z]]`, `[\p{L}\p{M}&&[^A-Z]]`
	return lead + upper + `*` + lower + `+` + suffix + `|` + lead + upper + `+` + lower + `*` + suffix + `|` + numbers + `|` + paths + white
}

// What a pre-tokenizer's name implies besides its patterns.
const (
	wholeWords = 1 << iota // a piece that is a token is not merged
	addsBOS
	marksSpaces // as SentencePiece does
	notBytes    // tokens are not in the byte alphabet
)

type preTokenizer struct {
	names    string
	flags    int
	patterns []string // applied in turn
}

// preTokenizers are the values of tokenizer.ggml.pre.
var preTokenizers = []preTokenizer{
	{"default", 0, []string{`[\p{P}$+<=>\^~|]+`, gpt2, `\p{N}+`, `[0-9]{3}`}},
	{"falcon", 0, []string{`[\p{P}$+<=>\^~|\x60]+`, gpt2, `[0-9]{3}`}},
	{"gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert jina-v1-en jina-v2-code roberta-bpe " +
		"exaone4 mpt olmo jais trillion granite-docling", 0, []string{gpt2}},
	{"starcoder refact command-r smollm codeshell exaone minerva-7b mellum2", 0, []string{digit, gpt2}},
	{"chameleon", addsBOS, []string{`<sentinel:[0-9]+>`, `IMGIMG[A-I]{1,4}Z`, `[\t\n]| {4}| {2}`, digit, `[\p{P}!-/:-@\[-\x60{-~]`, gpt2}},
	{"poro-chat bloom gpt3-finnish", 0, []string{bloom}},
	{"viking", 0, []string{bloom, digit}},
	{"llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 jina-v5-nano lfm2", wholeWords | addsBOS, []string{llama3}},
	{"dbrx smaug-bpe chatglm-bpe", 0, []string{llama3}},
	{"glm4 glm5", wholeWords, []string{llama3}},
	{"jais-2", 0, []string{words + triples + `|` + punct + `\s*[\r\n]+|` +
		`(?:\s{512}|\s{256}|\s{128}|\s{64}|\s{32}|\s{16}|\s{8}|\s{4}|\s{1,2})(?!\S)|\s`}},
	{"minicpm5", wholeWords, []string{triples, words + `\p{N}+|` + punct + white}},
	{"k2-horizon", 0, []string{contractions + `|` + lead + `[\p{L}\p{M}\x{200C}\x{200D}]+|` + triples + `|` + punct + white}},
	{"qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge megrez stablelm2 hunyuan solar-open grok-2 bailingmoe bailingmoe2 llada-moe", 0, []string{qwen}},
	{"qwen35", 0, []string{contractions + `|` + lead + `[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|` + white}},
	{"seed-coder", 0, []string{words + `\p{N}| ?[^\s\p{L}\p{N}]+|` + white}},
	{"ufakzeka", 0, []string{lead + `\p{L}+|\p{N}|` + punct + white}},
	{"laguna", 0, []string{lines, qwen}},
	{"exaone-moe", 0, []string{contractions + `|` + lead + `(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]?|` + white}},
	{"raon", 0, []string{` ?[` + kana + `]+| ?` + raonWord + `(?: ` + raonWord + `)*|` + groups + `|` + paths + white}},
	{"gpt-4o llama4 kanana2 talkie minimax-m2", 0, []string{cased(contractions+`?`, triples)}},
	{"inkling2 granite-embed-multi-97m", wholeWords, []string{cased(contractions+`?`, triples)}},
	{"tekken pixtral nemotron-3.5-embed", wholeWords | addsBOS, []string{cased(``, digit)}},
	{"tekken-num3", wholeWords | addsBOS, []string{cased(``, groups+`|\p{N}{1,2}`)}},
	{"tiny_aya cohere2moe", 0, []string{`[^\p{N}]*` + groups, caseless + triples + `|` + paths + white}},
	{"youtu", wholeWords, []string{
		`[가-힣ㄱ-ㆎ]+|[！…“”‘’—：；，、-〿︰-﹏]+|[ㄅ-ㄯ]+|[` + kana + `]+`, caseless + digit + `|` + paths + white,
	}},
	{"flint", 0, []string{triples, `[` + kana + `]+`, caseless + ` ?[\p{P}\p{S}]+[\r\n]*|` + white}},
	{"kimi-k2", 0, []string{`[` + han + `]+|` + lead + `[\p{L}&&[^` + han + `]]+` + contractions + `?|` + triples + `|` + punct + white}},
	{"deepseek-llm", 0, []string{`[\r\n]`, alphabets, `\s?[!-/:-~！-／：-～‘-‟、。]+`, `\s+\z`, eastern, `\p{N}+`}},
	{"deepseek-coder", 0, []string{`[\r\n]`, `\s?\p{L}+`, `\s?\p{P}+`, eastern, digit}},
	{"deepseek-v3 hunyuan-dense joyai-llm hy_v4", 0, []string{triples, `[` + kana + `]+`, attached + `[\r\n]*|` + white}},
	{"spark2_5", 0, []string{triples, `[` + kana + `]+`, attached + `|[\r\n]|` + spaces, digit}},
	{"afmoe", 0, []string{`[^\p{N}]*` + groups, scripts, attached + `[\r\n]*|` + white}},
	{"superbpe", 0, []string{`\p{N}+`, `(?=(?:[0-9]{3})+(?![0-9]))`}},
	{"zonos3", 0, []string{`\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)`}},
	{"gemma4 granite-embed-multi-311m sarvam-moe domyn-small", marksSpaces | notBytes, []string{lines}},
	{"mmbert", marksSpaces | notBytes, []string{lines}},
	{"soprano", notBytes, []string{digit, `\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+`}},
	{"whitespace", notBytes, []string{`\S+`}},
}

// PreTokenizers lists the values of tokenizer.ggml.pre that are known.
func PreTokenizers() (names []string) {
	for _, p := range preTokenizers {
		names = append(names, strings.Fields(p.names)...)
	}
	return names
}
