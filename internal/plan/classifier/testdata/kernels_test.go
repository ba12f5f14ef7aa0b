package emitted

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/tokgen/tokgen/internal/engine/scan/scantest"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

func TestSelfCheck(t *testing.T) {
	require.NoError(t, tokimpl.CheckClassifiers(classifiers...))
}

func TestSelfCheckFindsAWrongKernel(t *testing.T) {
	wrong := tokimpl.Classifier{Table: classifiers[0].Table, Kernels: classifiers[1].Kernels}
	if len(wrong.Tiers()) == 0 {
		t.Skip("no kernel for this CPU")
	}
	require.ErrorContains(t, tokimpl.CheckClassifiers(&wrong), "differs from the portable code")
}

// TestNoTierIsLeftOut keeps a run under an emulator from passing on the portable code.
func TestNoTierIsLeftOut(t *testing.T) {
	c := classifiers[0]
	var names []string
	for _, tier := range c.Tiers() {
		names = append(names, tier.Name)
	}
	switch {
	case c.Kernels.AVX2 == nil && c.Kernels.NEON == nil:
		t.Skip("built without kernels")
	case runtime.GOARCH == "arm64":
		require.Equal(t, []string{"NEON"}, names)
	case cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX2:
		require.Equal(t, []string{"AVX2", "AVX-512"}, names)
	case cpu.X86.HasAVX2:
		require.Equal(t, []string{"AVX2"}, names)
	}
}

func TestTiers(t *testing.T) {
	for _, c := range classifiers {
		for _, tier := range c.Tiers() {
			t.Run(tier.Name, func(t *testing.T) { scantest.Run(t, &tier.Classifier) })
		}
	}
	t.Run("chosen", func(t *testing.T) { scantest.Run(t, classifiers[0]) })
}
