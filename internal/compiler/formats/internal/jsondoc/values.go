package jsondoc

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Null reports whether n is absent or null.
func (n Node) Null() bool { return n.Raw == nil || n.Raw.Kind() == 'n' }

// Optional reads n, or returns fallback if n is absent or null.
func Optional[T any](n Node, read func(Node) T, fallback T) T {
	if n.Null() {
		return fallback
	}
	return read(n)
}

// Text reads a string.
func (n Node) Text() string {
	if n.Raw.Kind() != '"' {
		n.Want("a string")
		return ""
	}
	return string(Unquote(n.Raw))
}

// Char reads a string of one character.
func (n Node) Char() rune {
	s := n.Text()
	r, size := utf8.DecodeRuneInString(s)
	if size == 0 || size != len(s) {
		n.Want("one character")
	}
	return r
}

// OneOf reads a string that is among the choices.
func (n Node) OneOf(choices ...string) string {
	if n.Raw.Kind() == '"' && slices.Contains(choices, n.Text()) {
		return n.Text()
	}
	n.Want(strings.Join(choices, " or "))
	return ""
}

// Flag reads true or false.
func (n Node) Flag() bool {
	kind := n.Raw.Kind()
	if kind != 't' && kind != 'f' {
		n.Want("true or false")
	}
	return kind == 't'
}

// UpTo reads a whole number from 0 to most.
func (n Node) UpTo(most uint32) uint32 {
	v, err := strconv.ParseUint(string(n.Raw), 10, 32)
	if err != nil || v > uint64(most) {
		n.Want(fmt.Sprintf("a whole number from 0 to %d", most))
		return 0
	}
	return uint32(v)
}

// ID reads a token's id.
func (n Node) ID() uint32 { return n.UpTo(spec.MaxID) }

// Count reads a length. It saturates, so that generated code builds where int has 32 bits.
func (n Node) Count() int {
	v, err := strconv.ParseUint(string(n.Raw), 10, 64)
	if err != nil {
		n.Want("a whole number that is not negative")
	}
	return int(min(v, math.MaxInt32))
}

// Base64 reads a string in base64, with or without padding.
func (n Node) Base64() []byte {
	text, encoding := n.Text(), base64.StdEncoding
	if len(text)%4 != 0 {
		encoding = base64.RawStdEncoding
	}
	data, err := encoding.DecodeString(text)
	if err != nil {
		n.Failf("%v", err)
	}
	return data
}

// TextOr is Text, or fallback if n is absent or null.
func (n Node) TextOr(fallback string) string { return Optional(n, Node.Text, fallback) }

// FlagOr is Flag, or fallback if n is absent or null.
func (n Node) FlagOr(fallback bool) bool { return Optional(n, Node.Flag, fallback) }

// CountOr is Count, or fallback if n is absent or null.
func (n Node) CountOr(fallback int) int { return Optional(n, Node.Count, fallback) }
