//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// AVX2 reports whether kernels may use AVX2, BMI1, BMI2, POPCNT and SSE4.2.
func AVX2() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2
}

// AVX512 reports whether kernels may also use AVX-512 F, BW, VL, VBMI and VBMI2.
func AVX512() bool {
	x := &cpu.X86
	return x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2 && AVX2()
}
