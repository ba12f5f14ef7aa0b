package textfile

import (
	"bytes"
	"errors"
	"regexp"
)

// GiveFolder is the advice for a file that is only a part of a tokenizer.
const GiveFolder = "give the folder that it is in"

// signatures know the files that people take for a tokenizer by their first bytes.
var signatures = []struct {
	start   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^version https://git-lfs`), `this is a Git LFS pointer, not the file itself; run "git lfs pull", or use hf://org/model`},
	{regexp.MustCompile(`(?i)^\s*<(!doctype|html|head|body|\?xml|!--)`), "this is an HTML page; download the raw file (/resolve/ in its address, not /blob/), or use hf://org/model"},
	{regexp.MustCompile(`^(Entry not found|Repository not found|Invalid username or password|Access to model )`), "this is a server's error message, saved by a failed download; download the file again, or use hf://org/model"},
	{regexp.MustCompile(`^\x1f.\x08`), "this is a gzip archive; unpack it first"},
	{regexp.MustCompile(`^PK\x03\x04`), "this is a zip archive; unpack it, and use the tokenizer.json in it"},
}

// WrongFile names data if it is known to be neither JSON nor a rank file.
func WrongFile(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the file is empty; download it again")
	}
	for _, s := range signatures {
		if s.start.Match(head(data)) {
			return errors.New(s.message)
		}
	}
	return nil
}

func head(data []byte) []byte { return data[:min(len(data), 512)] }

var rankLine = regexp.MustCompile(`^[A-Za-z0-9+/]{2,}=* \d+\r?\n`)

// IsRankFile reports whether data starts like one.
func IsRankFile(data []byte) bool { return rankLine.Match(head(data)) }

// ExplainNotJSON explains data that failed to parse, if there is more to say than where.
func ExplainNotJSON(data []byte) error {
	switch {
	case IsRankFile(data):
		return errors.New("this is a tiktoken rank file, which holds no pattern; add -encoding NAME, or -pattern and -special")
	case bytes.HasPrefix(data, []byte("#version")):
		return errors.New("this is a merges.txt, which is only a part of a tokenizer; " + GiveFolder)
	case bytes.HasPrefix(data, []byte("[PAD]")):
		return errors.New("this is a vocab.txt without [UNK]; if it is not cut off, " + GiveFolder)
	case bytes.IndexByte(head(data), 0) >= 0:
		return errors.New("this is a binary file, but neither GGUF nor a SentencePiece model")
	}
	return nil
}
