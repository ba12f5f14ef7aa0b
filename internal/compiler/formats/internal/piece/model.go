package piece

// A Model is what a SentencePiece file says, for those who make their own tokenizer of it.
type Model struct {
	List // has an Unknown token
	Spacing
	IsBPE, ByteFallback bool
	Roles               map[string]string // bos_token and eos_token, which need not be in the list
}
