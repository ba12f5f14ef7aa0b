package asmgen

import (
	_ "embed"
	"fmt"
	"math/bits"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/compiler/plan/family"
)

//go:embed split_neon.tmpl
var splitNEON string

// neonSlots are the registers for a program's slots. The template uses R0 to R4 and
// R25 to R27; R18 belongs to the platform, and the rest to Go.
var neonSlots = strings.Fields("R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 R16 R17 R19 R20 R21 R22 R23 R24")

// neonSplitter is what the template needs to know of one kernel.
type neonSplitter struct {
	Name                 string
	Code                 []string
	Starts, Ends, Resume string
}

// splitARM64 returns an assembly file with the splitters' NEON kernels.
func splitARM64() ([]byte, error) {
	var kernels []neonSplitter
	for _, s := range family.Kernels() {
		p := s.Program
		if p.Slots > len(neonSlots) {
			return nil, fmt.Errorf("%s needs %d registers, but arm64 has %d to spare", s.Name, p.Slots, len(neonSlots))
		}
		k := neonSplitter{Name: "split" + s.Name, Starts: neonSlot(p.Starts), Ends: neonSlot(p.Ends), Resume: neonSlot(p.Resume)}
		for _, in := range p.Code {
			if in.Note != "" {
				k.Code = append(k.Code, "", "\t// "+in.Note)
			}
			k.Code = append(k.Code, neonInstruction(in))
		}
		kernels = append(kernels, k)
	}
	return arm64Source(splitNEON, kernels)
}

func neonSlot(slot int) string {
	if slot == masks.None {
		return ""
	}
	return neonSlots[slot]
}

// neonForms take an instruction's Dst, A, B and Arg.
var neonForms = map[masks.Op]string{
	masks.Copy:       "\tMOVD %[2]s, %[1]s",
	masks.Not:        "\tMVN %[2]s, %[1]s",
	masks.Below:      "\tSUB $1, %[2]s, R4\n\tBIC %[2]s, R4, %[1]s",
	masks.ShiftLeft:  "\tLSL $%[4]d, %[2]s, %[1]s",
	masks.ShiftRight: "\tLSR $%[4]d, %[2]s, %[1]s",
	masks.And:        "\tAND %[3]s, %[2]s, %[1]s",
	masks.AndNot:     "\tBIC %[3]s, %[2]s, %[1]s",
	masks.Or:         "\tORR %[3]s, %[2]s, %[1]s",
	masks.Xor:        "\tEOR %[3]s, %[2]s, %[1]s",
	masks.Add:        "\tADD %[3]s, %[2]s, %[1]s",
	masks.JumpIfNone: "\tCBZ %[2]s, label%[4]d",
	masks.JumpIfAny:  "\tCBNZ %[2]s, label%[4]d",
	masks.Label:      "\nlabel%[4]d:",
}

func neonInstruction(in masks.Instruction) string {
	if in.Op == masks.JumpIfNone && in.B != masks.None {
		return fmt.Sprintf("\tTST %s, %s\n\tBEQ label%d", neonSlot(in.A), neonSlot(in.B), in.Arg)
	}
	if in.Op != masks.Match {
		return fmt.Sprintf(neonForms[in.Op], neonSlot(in.Dst), neonSlot(in.A), neonSlot(in.B), in.Arg)
	}
	selection, value := in.Bits()
	if bits.OnesCount8(selection) == 1 && value == selection {
		return fmt.Sprintf("\tBIT(%#02x, %s)", value, neonSlot(in.Dst))
	}
	return fmt.Sprintf("\tMATCH(%#02x, %#02x, %s)", selection, value, neonSlot(in.Dst))
}
