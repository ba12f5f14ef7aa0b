//go:build !purego

package simd

import (
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

const (
	unknown = iota
	scalar
	avx2
	avx512
)

var known atomic.Uint32

func tier() uint32 {
	if t := known.Load(); t != unknown {
		return t
	}
	return detect()
}

func detect() uint32 {
	x := &cpu.X86
	t := uint32(scalar)
	if x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasPOPCNT && hasLZCNT() {
		t = avx2
		if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2 {
			t = avx512
		}
	}
	known.Store(t)
	return t
}

// hasLZCNT tries the instruction, which package cpu does not know. A CPU that lacks it runs
// it as BSR.
func hasLZCNT() bool

// AVX2 reports whether kernels may use AVX2, BMI1, BMI2, POPCNT and LZCNT.
func AVX2() bool { return tier() >= avx2 }

// AVX512 reports whether kernels may also use AVX-512 F, BW, DQ, VL, VBMI and VBMI2.
func AVX512() bool { return tier() == avx512 }

// Vectors reports whether the kernels that both amd64 and arm64 have can run.
func Vectors() bool { return AVX2() }

// Name names the best kernels that can run.
func Name() string { return [...]string{scalar: "portable", avx2: "AVX2", avx512: "AVX-512"}[tier()] }
