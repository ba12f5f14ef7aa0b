// Enginekernels writes the AVX2 kernels that every model shares: probing the word cache,
// merging, cutting at junctions and finding added tokens. Each has a portable twin beside
// its output.
package main

//go:generate go run . ../../internal/engine

import (
	"encoding/binary"
	"log"
	"os"
	"path/filepath"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: enginekernels RUNTIME/internal")
	}
	for name, kernels := range map[string]func(file){
		"added/starts_amd64.s": addedKernel,
		"bpe/merge_amd64.s":    mergeKernel,
		"cache/probe_amd64.s":  cacheKernel,
		"junction/cut_amd64.s": junctionKernels,
	} {
		if err := write(filepath.Join(os.Args[1], name), kernels); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(path string, kernels func(file)) error {
	f := file{build.NewContext()}
	f.ConstraintExpr("!purego")
	kernels(f)
	code, err := f.Result()
	if err != nil {
		return err
	}
	code.Includes = append(code.Includes, "go_asm.h")
	if err := pass.Compile.Execute(code); err != nil {
		return err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "asmgen/enginekernels"}).Print(code)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}

// file is an assembly file under construction.
type file struct{ *build.Context }

type (
	mem   = operand.Mem
	label = operand.LabelRef
)

func (f file) function(name, signature string) {
	f.Function(name)
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr(signature)
}

// param loads a 64-bit argument.
func (f file) param(name string) reg.GPVirtual {
	r := f.GP64()
	f.Load(f.Param(name), r)
	return r
}

// load returns a new register that holds 64 bits from src.
func (f file) load(src operand.Op) reg.GPVirtual {
	r := f.GP64()
	f.MOVQ(src, r)
	return r
}

// address returns a new register that holds the address of m.
func (f file) address(m mem) reg.GPVirtual {
	r := f.GP64()
	f.LEAQ(m, r)
	return r
}

// constant defines read-only data, a multiple of 8 bytes long.
func (f file) constant(name string, data []byte) mem {
	m := f.StaticGlobal(name)
	f.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := 0; i < len(data); i += 8 {
		f.AddDatum(i, operand.U64(binary.LittleEndian.Uint64(data[i:])))
	}
	return m
}

// splat returns a vector with b in every byte.
func (f file) splat(b byte) reg.VecVirtual {
	r, v := f.GP32(), f.YMM()
	f.MOVL(operand.U32(b), r)
	f.VMOVD(r, v.AsX())
	f.VPBROADCASTB(v.AsX(), v)
	return v
}

// field addresses a Go struct's field by the name that go_asm.h gives its offset, so the
// kernels follow the structs when those change.
func field(base reg.Register, name string) mem {
	return mem{Symbol: operand.Symbol{Name: name}, Base: base}
}

// at addresses base + index*scale.
func at(base, index reg.Register, scale uint8) mem {
	return mem{Base: base, Index: index, Scale: scale}
}
