package conformance

import (
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/engine/simd"
)

// A target is one way to build and run generated packages.
type target struct {
	name     string
	small    bool     // generate with the small profile
	platform string   // GOOS/GOARCH, if not the host's
	tags     string   // build tags
	godebug  string   // switches CPU features off
	missing  bool     // this CPU runs the same code without godebug
	emulator []string // the command that runs the program
	noRun    bool     // only build
}

// inProcess is the target that runs the generator's plan without compiling it.
const inProcess = "plan"

const hostTargets = "native,avx2,scalar,purego,small"

var targets = []target{
	{name: "native"},
	{name: "avx2", godebug: "cpu.avx512f=off", missing: !cpu.X86.HasAVX512F},
	{name: "scalar", godebug: "cpu.avx512f=off,cpu.avx2=off", missing: !cpu.X86.HasAVX2},
	{name: "purego", tags: "purego"},
	{name: "small", small: true},
	{name: "arm64", platform: "linux/arm64", emulator: []string{"qemu-aarch64-static"}},
	{name: "s390x", platform: "linux/s390x", emulator: []string{"qemu-s390x-static"}},
	{name: "arm", platform: "linux/arm", emulator: []string{"qemu-arm-static"}},
	{name: "riscv64", platform: "linux/riscv64", emulator: []string{"qemu-riscv64-static"}},
	{name: "wasip1", platform: "wasip1/wasm", emulator: []string{"wazero", "run"}},
	{name: "windows", platform: "windows/amd64", noRun: true},
	{name: "darwin", platform: "darwin/arm64", noRun: true},
}

// buildEnv returns what the go command needs in its environment to build for the target.
func (t target) buildEnv() []string {
	goos, goarch, cross := strings.Cut(t.platform, "/")
	if !cross {
		return nil
	}
	return []string{"GOOS=" + goos, "GOARCH=" + goarch}
}

// command returns the command line that checks one tokenizer with the built program.
func (t target) command(program string, suite answers.Suite, name string) []string {
	var mounts []string
	if t.platform == "wasip1/wasm" {
		for _, dir := range slices.Compact([]string{suite.Answers, suite.Corpus}) {
			mounts = append(mounts, "-mount="+dir+":"+dir+":ro")
		}
	}
	return slices.Concat(t.emulator, mounts, []string{program, name, suite.Models, suite.Answers, suite.Corpus})
}

// nativeTier names the kernels that the native target runs.
func nativeTier() string {
	if name := simd.Name(); name != "AVX-512" {
		return name + "; this CPU lacks AVX-512 with VBMI2, so NO AVX-512 CODE RAN"
	}
	return simd.Name()
}
