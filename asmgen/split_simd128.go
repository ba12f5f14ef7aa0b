package asmgen

import (
	"fmt"

	"github.com/tokgen/tokgen/internal/compiler/masks"
)

// wasmForms take an instruction's Dst, A, B and Arg.
var wasmForms = map[masks.Op]string{
	masks.Copy:       "m%[1]d = m%[2]d",
	masks.Not:        "m%[1]d = ^m%[2]d",
	masks.Below:      "m%[1]d = (m%[2]d - 1) &^ m%[2]d",
	masks.ShiftLeft:  "m%[1]d = m%[2]d << %[4]d",
	masks.ShiftRight: "m%[1]d = m%[2]d >> %[4]d",
	masks.And:        "m%[1]d = m%[2]d & m%[3]d",
	masks.AndNot:     "m%[1]d = m%[2]d &^ m%[3]d",
	masks.Or:         "m%[1]d = m%[2]d | m%[3]d",
	masks.Xor:        "m%[1]d = m%[2]d ^ m%[3]d",
	masks.Add:        "m%[1]d = m%[2]d + m%[3]d",
	masks.JumpIfNone: "if m%[2]d == 0 { goto label%[4]d }",
	masks.JumpIfAny:  "if m%[2]d != 0 { goto label%[4]d }",
	masks.Label:      "label%[4]d:",
}

// wasmStatement returns an instruction as Go, for the template's WebAssembly kernels.
func wasmStatement(in masks.Instruction) string {
	switch selection, value := in.Bits(); {
	case in.Op == masks.Match:
		// Written out, because the compiler does not inline a function of this size.
		lane := func(i int) string { return fmt.Sprintf("b%d.Masked(w%[1]d.And(selection).Equal(value))", i) }
		lanes := fmt.Sprintf("%s.Or(%s).Or(%s).Or(%s)", lane(0), lane(1), lane(2), lane(3))
		return fmt.Sprintf("selection, value = archsimd.BroadcastUint8x16(%#02x), archsimd.BroadcastUint8x16(%#02x)\n", selection, value) +
			fmt.Sprintf("halves = %s.ReshapeToUint64s()\nm%d = halves.GetElem(0) | halves.GetElem(1)", lanes, in.Dst)
	case in.Op == masks.JumpIfNone && in.B != masks.None:
		return fmt.Sprintf("if m%d&m%d == 0 { goto label%d }", in.A, in.B, in.Arg)
	}
	return fmt.Sprintf(wasmForms[in.Op], in.Dst, in.A, in.B, in.Arg)
}
