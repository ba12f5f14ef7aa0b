package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/tokgen/tokgen/runtime/tok"
)

// probe shows how a tokenizer normalizes and splits. To change it, or anything else that is hashed,
// is to disown every stored manifest.
const probe = "  Hello, World! It's DON'T we'll camelCase snake_case x86-64 1234567 3.14 $5 a/b://c.d?!...\r\n" +
	"\tif (a) {\n\n        b  =  c;   \n}\n e\u0301 \u00e9 \u0130\u00df \ufb01 \u041c\u0438\u0440 " +
	"\u4f60\u597d\u3002\u30ab\u304b \ud55c \u0645\u0631 \u0915\u093f \u0e01\u0e33 \U0001f642\u200d\u00a0 "

// TokenizerHash returns a SHA-256, in hex, of what a tokenizer does: its vocabulary, and its ids for
// texts that hold every token and most letters. The tables cannot be hashed instead, as they vary
// with tokgen's version and profile, and a generated package does not have its source.
func TokenizerHash(t *tok.Tokenizer) string {
	t = (&tok.Tokenizer{Impl: t.Impl}).With(tok.Options{ParseSpecial: true, AddSpecial: true})
	sum := sha256.New()
	var record []byte
	for id, token := range t.Vocabulary() {
		record = binary.LittleEndian.AppendUint32(record[:0], id)
		record = binary.LittleEndian.AppendUint32(record, uint32(len(token)))
		record = append(record, token...)
		if t.IsControl(id) {
			record = append(record, 1)
		} else {
			record = append(record, 0)
		}
		sum.Write(record)
	}
	for _, ids := range t.EncodeBatch(probes(t)) {
		record = binary.LittleEndian.AppendUint32(record[:0], uint32(len(ids)))
		for _, id := range ids {
			record = binary.LittleEndian.AppendUint32(record, id)
		}
		sum.Write(record)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// probes run the tokens together, so that merges and scores have to compete.
func probes(t *tok.Tokenizer) []string {
	const size = 256
	texts := []string{probe}
	var text []byte
	flush := func(least int) {
		if len(text) >= least {
			texts = append(texts, strings.ToValidUTF8(string(text), ""))
			text = text[:0]
		}
	}
	for id, token := range t.Vocabulary() {
		if t.IsControl(id) {
			texts = append(texts, "a "+token+" b"+token+"c")
			continue
		}
		text, _ = t.AppendTokenBytes(text, id)
		flush(size)
	}
	for _, letters := range [][2]rune{{0, 0x33FF}, {0xFB00, 0xFFFD}} {
		for r := letters[0]; r <= letters[1]; r++ {
			text = append(text, string(r)...)
			flush(size)
		}
	}
	flush(1)
	return texts
}
