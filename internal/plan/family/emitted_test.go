package family_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/emit"
	"github.com/tokgen/tokgen/internal/emit/emittest"
	"github.com/tokgen/tokgen/internal/plan/family"
	"github.com/tokgen/tokgen/internal/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

var emittedFlags = flag.String("emitted", "", "flags for the tests in testdata, such as '-texts=1000000 -length=5'")

// TestEmitted compiles the kernels of all families and runs testdata/kernels_test.go on them.
func TestEmitted(t *testing.T) {
	u := &unit.Unit{}
	all := &tokimpl.BitSplitter{} // only a holder for the list
	components := family.Components()
	for _, name := range slices.Sorted(maps.Keys(components)) {
		steps, err := pretokenizer.Build(u, components[name], true)
		require.NoError(t, err)
		all.General = append(all.General, family.Accelerate(u, steps)...)
	}
	files, err := emit.Steps(u, "emitted", "all", all)
	require.NoError(t, err)
	files["kernels_test.go"], err = os.ReadFile("testdata/kernels_test.go")
	require.NoError(t, err)
	emittest.New(t, files).Test(t, strings.Fields(*emittedFlags)...)
}
