package transformers

// A class is a tokenizer of transformers.
type class struct {
	model string // the only type that it takes; empty for any
	// tokens has the defaults in the order of spec.RoleNames. None is a default too, and - is none.
	tokens string
	// prepare sets the steps before the model, the model's options and the decoder.
	prepare func(*builder)
	// finish runs once the tokens are added, mostly to replace the file's post-processor.
	finish func(*builder)
	// keepsFile is for a class that prepares nothing if there is a tokenizer.json.
	keepsFile bool
	needsFile bool // it reads no vocab.json
	// renumber turns SentencePiece's vocabulary into the class's.
	renumber func(*builder)
}

const (
	bertTokens    = "- - [PAD] [UNK] [CLS] [SEP] [MASK]"
	albertTokens  = "[CLS] [SEP] <pad> <unk> [CLS] [SEP] [MASK]"
	debertaTokens = "[CLS] [SEP] [PAD] [UNK] [CLS] [SEP] [MASK]"
	robertaTokens = "<s> </s> <pad> <unk> <s> </s> <mask>"
	gpt2Tokens    = "<|endoftext|> <|endoftext|> None <|endoftext|>"
	qwenTokens    = "None <|endoftext|> <|endoftext|> <|endoftext|>"
	llamaTokens   = "<s> </s> - <unk>"
	gemmaTokens   = "<bos> <eos> <pad> <unk> - - <mask>"
)

// classNamed is false for a class that is not supported.
func classNamed(name string) (class, bool) {
	var k class
	switch name {
	case backend:
		k = class{keepsFile: true}
	case "BertTokenizer", "DistilBertTokenizer":
		k = class{model: "WordPiece", tokens: bertTokens, prepare: bert, finish: bertTemplate}
	case "ConvBertTokenizer", "DPRContextEncoderTokenizerFast", "DPRQuestionEncoderTokenizerFast", "DPRReaderTokenizerFast":
		k = class{model: "WordPiece", tokens: bertTokens, prepare: bert, finish: bertTemplate, keepsFile: true}
	case "DPRContextEncoderTokenizer", "DPRQuestionEncoderTokenizer", "DPRReaderTokenizer":
		k = class{model: "WordPiece", tokens: bertTokens, prepare: dpr, finish: bertTemplate}
	case "MPNetTokenizer":
		k = class{model: "WordPiece", tokens: "<s> </s> <pad> [UNK] <s> </s> <mask>", prepare: mpNet, finish: mpNetTemplate}

	case "GPT2Tokenizer", "CodeGenTokenizer":
		k = class{model: "BPE", tokens: gpt2Tokens, prepare: gpt2}
	case "GPTNeoXTokenizer":
		k = class{model: "BPE", tokens: "<|endoftext|> <|endoftext|> <|padding|> <|endoftext|>", prepare: neoX, finish: (*builder).addEnds}
	case "RobertaTokenizer":
		k = class{model: "BPE", tokens: robertaTokens, prepare: gpt2, finish: robertaTemplate}
	case "DebertaTokenizer":
		k = class{model: "BPE", tokens: debertaTokens, prepare: gpt2, finish: template("cls A sep", "cls A sep sep B sep")}
	case "WhisperTokenizer":
		k = class{model: "BPE", tokens: "<|endoftext|> <|endoftext|> - <|endoftext|>", prepare: gpt2, finish: whisperTemplate}
	case "Qwen2Tokenizer":
		k = class{model: "BPE", tokens: qwenTokens, prepare: qwen(qwen2Pattern), finish: addSpecialsAsTexts}
	case "Qwen3_5Tokenizer":
		k = class{model: "BPE", tokens: qwenTokens, prepare: qwen(qwen35Pattern), needsFile: true}
	case "CohereTokenizer":
		k = class{model: "BPE", tokens: "<BOS_TOKEN> <|END_OF_TURN_TOKEN|> <PAD> <UNK> <CLS> <SEP> <MASK_TOKEN>", prepare: cohere, finish: addSpecialsAgain}
	case "CLIPTokenizer":
		k = class{model: "BPE", tokens: "<|startoftext|> <|endoftext|> <|endoftext|> <|endoftext|>", prepare: clip, finish: clipTemplate}

	case "LlamaTokenizer":
		k = class{model: "BPE", tokens: llamaTokens, prepare: llama, renumber: sameNumbers}
	case "CodeLlamaTokenizer":
		k = class{model: "BPE", tokens: llamaTokens, prepare: codeLlama, finish: codeLlamaTemplate, renumber: sameNumbers}
	case "GemmaTokenizer":
		k = class{model: "BPE", tokens: gemmaTokens, prepare: gemma, renumber: sameNumbers}
	case "Siglip2Tokenizer":
		k = class{model: "BPE", tokens: gemmaTokens, prepare: gemma, finish: lowerCaseFirst, needsFile: true}
	case "NllbTokenizer":
		k = class{model: "BPE", tokens: robertaTokens, prepare: nllb, finish: nllbTemplate, needsFile: true}

	case "T5Tokenizer":
		k = class{model: "Unigram", tokens: "- </s> <pad> <unk>", prepare: t5, finish: template("A eos", "A eos B eos"), renumber: t5Numbers}
	case "XLMRobertaTokenizer":
		k = class{model: "Unigram", tokens: robertaTokens, prepare: xlmRoberta, finish: fairseqTemplate, renumber: xlmRobertaNumbers}
	case "CamembertTokenizer":
		k = class{model: "Unigram", tokens: robertaTokens, prepare: camembert, finish: fairseqTemplate, renumber: camembertNumbers}
	case "AlbertTokenizer", "FNetTokenizer":
		k = class{model: "Unigram", tokens: albertTokens, prepare: albert, renumber: sameNumbers, keepsFile: name == "FNetTokenizer"}
	case "XLNetTokenizer":
		k = class{model: "Unigram", tokens: "<s> </s> <pad> <unk> <cls> <sep> <mask>", prepare: xlNet, renumber: sameNumbers}
		k.finish = template("A sep cls:2", "A sep B:1 sep:1 cls:2")
	case "DebertaV2Tokenizer":
		k = class{model: "Unigram", tokens: debertaTokens, prepare: debertaV2, finish: bertTemplate, renumber: sameNumbers}
	case "BigBirdTokenizer":
		k = class{model: "Unigram", tokens: "<s> </s> <pad> <unk> [CLS] [SEP] [MASK]", prepare: bigBird, finish: bertTemplate, renumber: sameNumbers}
	case "PegasusTokenizer":
		k = class{model: "Unigram", tokens: "- </s> <pad> <unk> - - <mask_2>", prepare: pegasus, finish: template("A eos", "A B eos")}
	case "MBartTokenizer":
		k = class{model: "Unigram", tokens: robertaTokens, prepare: mBart, finish: template("A eos language", "A B eos language")}
	case "MBart50Tokenizer":
		k = class{model: "Unigram", tokens: "- </s> <pad> <unk> <s> </s> <mask>", prepare: mBart50, finish: template("language A eos", "language A B eos")}
	default:
		return k, false
	}
	return k, true
}
