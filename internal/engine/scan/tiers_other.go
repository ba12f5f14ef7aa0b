//go:build !amd64 || purego

package scan

// best returns the NEON kernel, which only arm64 builds have and every such CPU can run.
func (k *Kernels) best() Kernel {
	if k == nil {
		return nil
	}
	return k.NEON
}

// runnable returns the kernels that the CPU can run.
func (k Kernels) runnable() Kernels { return Kernels{NEON: k.NEON} }
