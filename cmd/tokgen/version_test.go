package main

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tokgen/tokgen/internal/format"
)

func TestVersion(t *testing.T) {
	for _, line := range []string{"version", "-version", "--version"} {
		out, _ := tokgen(t, exitDone, line)
		assert.Regexp(t, `^tokgen \S+\n`, out)
		assert.Contains(t, out, "\n"+runtime.Version()+" ")
		assert.Contains(t, out, "\nformat "+format.Name+"\n")
	}
	tokgen(t, exitUsage, "version extra")
}

func TestVersionComesFromTheBuild(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "abc123"}
	modified := debug.BuildSetting{Key: "vcs.modified", Value: "true"}
	devel := debug.Module{Version: "(devel)"}
	for want, info := range map[string]*debug.BuildInfo{
		"v1.2.3":       {Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{commit}},
		"abc123":       {Main: devel, Settings: []debug.BuildSetting{commit}},
		"abc123+dirty": {Main: devel, Settings: []debug.BuildSetting{commit, modified}},
		"(devel)":      {Main: debug.Module{Version: "v0.0.0", Replace: &devel}},
	} {
		assert.Equal(t, want, versionOf(info))
	}
}
