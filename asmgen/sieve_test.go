package asmgen

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckedInSievesAreCurrent(t *testing.T) {
	want, err := Sieves()
	require.NoError(t, err)
	got, err := os.ReadFile("../internal/engine/norm/sieve_amd64.s")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run go generate ./internal/engine/norm")
}
