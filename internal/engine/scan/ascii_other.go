//go:build !(wasm && go1.27 && goexperiment.simd) || purego

package scan

func classifyVectors(_, _ []byte, _ *[HeadSize]byte) int { return 0 }
