package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrintTokens(t *testing.T) {
	var out strings.Builder
	printTokens(&out, "Hello, world")
	assert.Equal(t, ` 15496 "Hello"
    11 ","
   995 " world"
`, out.String())
}
