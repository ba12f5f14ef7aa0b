package hfjson

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScoresRoundAsTheReferenceRounds(t *testing.T) {
	for number, bits := range recorded(t).Scores {
		score, ok := parseScore([]byte(number))
		assert.True(t, ok, number)
		assert.Equal(t, bits, fmt.Sprintf("%016x", math.Float64bits(score)), number)
	}
}

func TestSpelledScoresAreReadBack(t *testing.T) {
	rng, off := rand.New(rand.NewPCG(1, 2)), 0
	for range 10_000 {
		want := float64(float32(-20 * rng.Float64()))
		if got, _ := parseScore([]byte(spellScore(want))); got != want {
			off++
			require.Equal(t, math.Float64bits(want), math.Float64bits(math.Nextafter(got, want)), "%v", want)
		}
	}
	assert.Less(t, off, 300, "a quarter are off in their shortest spelling")
}
