package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demo{sentence: "Hello, world", out: &out}.run(t.Context()))
	assert.Contains(t, out.String(), "[Hello][,][ world]\n15496 11 995\n")
	assert.Regexp(t, `\nCompiling .*\nBuilt `, out.String())
	assert.Regexp(t, `encode, first pass +\d`, out.String())
}

func TestBadSourceIsNamed(t *testing.T) {
	source := filepath.Join(t.TempDir(), "page.json")
	require.NoError(t, os.WriteFile(source, []byte("<!doctype html>"), 0o666))
	assert.ErrorContains(t, demo{source: source}.run(t.Context()), source)
}
