package emitted

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/internal/scan/scantest"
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

func TestTiers(t *testing.T) {
	for _, c := range classifiers {
		for _, tier := range c.Tiers() {
			t.Run(tier.Name, func(t *testing.T) { scantest.Run(t, &tier.Classifier) })
		}
	}
	t.Run("chosen", func(t *testing.T) { scantest.Run(t, classifiers[0]) })
}
