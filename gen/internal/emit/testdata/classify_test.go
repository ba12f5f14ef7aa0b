package emitted

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/scan/scantest"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

var classifiers = func() (all []*scan.Classifier) {
	for _, step := range pipeline.Engine().PreTokenizers {
		all = append(all, step.(*pretok.KeepMatches).Matcher.(*match.RegexMatcher).Classifier)
	}
	return all
}()

func TestSelfCheck(t *testing.T) {
	ran, err := tokimpl.CheckKernels(&pipeline)
	require.NoError(t, err)
	require.Equal(t, len(classifiers[0].Tiers()) > 0, ran)
}

func TestSelfCheckFindsAWrongKernel(t *testing.T) {
	if len(classifiers[0].Tiers()) == 0 {
		t.Skip("no kernel for this CPU")
	}
	rotated := slices.Concat(pipeline.Classifiers[1:], pipeline.Classifiers[:1])
	wrong := tokimpl.Pipeline{Blob: &blob, Stamp: pipeline.Stamp, Kinds: pipeline.Kinds, Classifiers: rotated}
	_, err := tokimpl.CheckKernels(&wrong)
	require.ErrorContains(t, err, "differs from the portable code")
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
