package format

import (
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
)

func TestAlphabet(t *testing.T) {
	assert.Equal(t, "ĀĊĠ!~ġł¡Ńÿ", ToAlphabet("\x00\n !~\x7f\xa0\xa1\xad\xff"))
	mapped := 0
	for r := range rune(unicode.MaxRune) {
		if b, ok := CharByte(r); ok {
			assert.Equal(t, r, ByteChar(b))
			mapped++
		}
	}
	assert.Equal(t, 256, mapped)
}

func TestHashReadsEveryByte(t *testing.T) {
	seen := map[uint64]bool{}
	for n := 1; n <= 70; n++ {
		for at := range n + 1 {
			text := make([]byte, n+1)
			text[at] = 1
			h := Hash(string(text[:n]), 0)
			assert.False(t, seen[h], "byte %d of %d", at, n)
			seen[h] = true
		}
	}
}
