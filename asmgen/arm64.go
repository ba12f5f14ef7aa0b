package asmgen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"text/template"
)

// arm64Source fills in the template of an assembly file, to which it adds the preamble
// and textflag.h. The template may call arm64Funcs.
func arm64Source(text string, data any) ([]byte, error) {
	t, err := template.New("arm64").Funcs(arm64Funcs).Parse(text)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(preamble + "\n#include \"textflag.h\"\n")
	if err := t.Execute(out, data); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// arm64Funcs has "constant", and the instructions that Go's assembler lacks. These take
// the numbers of 16-byte registers in Go's order, with the destination last.
var arm64Funcs = template.FuncMap{
	"constant": arm64Constant,
	"vcmhi":    threeVectors("VCMHI", 0x6E203400), // m n d: d = n > m, unsigned
	"vcmhs":    threeVectors("VCMHS", 0x6E203C00), // m n d: d = n >= m, unsigned
	"vcmgt":    threeVectors("VCMGT", 0x4E203400), // m n d: d = n > m, signed
	"vbic":     threeVectors("VBIC", 0x4E601C00),  // m n d: d = n &^ m
	"vumaxp":   threeVectors("VUMAXP", 0x6E20A400),
	"vshrn4": func(n, d int) string { // the low half of d gets a nibble of each byte of n
		return fmt.Sprintf("WORD $%#08x // VSHRN $4, V%d.H8, V%d.B8", 0x0F0C8400|n<<5|d, n, d)
	},
}

func threeVectors(name string, opcode uint32) func(m, n, d uint32) string {
	return func(m, n, d uint32) string {
		return fmt.Sprintf("WORD $%#08x // %s V%d.B16, V%d.B16, V%d.B16", opcode|m<<16|n<<5|d, name, m, n, d)
	}
}

// arm64Constant defines name<> as read-only data, a multiple of 8 bytes long.
func arm64Constant(name string, data []byte) string {
	var b strings.Builder
	for i := 0; i < len(data); i += 8 {
		fmt.Fprintf(&b, "DATA %s<>+%d(SB)/8, $0x%016x\n", name, i, binary.LittleEndian.Uint64(data[i:]))
	}
	fmt.Fprintf(&b, "GLOBL %s<>(SB), RODATA|NOPTR, $%d", name, len(data))
	return b.String()
}
