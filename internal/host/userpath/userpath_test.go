package userpath

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExpand(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("PART", "b")
	for path, want := range map[string]string{
		"~": home, "~/c": filepath.Join(home, "c"), "~/$PART": filepath.Join(home, "b"), "a/${PART}": "a/b",
		"": "", "a/~": "a/~", "$NOT_SET_ANYWHERE": "$NOT_SET_ANYWHERE", "~no-such-user/c": "",
	} {
		assert.Equal(t, want, Expand(path), path)
	}
}
