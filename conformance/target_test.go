package conformance

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/internal/engine/simd"
)

// A build is one way to compile generated packages, with the targets that share its program.
type build struct {
	platform string   // GOOS/GOARCH, if not the host's
	tags     string   // build tags
	goEnv    []string // more environment for the go command
	kernels  string   // the name of those that must run, where a wrong build would silently have none
	emulator []string // the command that runs the program
	noRun    bool     // only build
	targets  []target
}

// A target is one way to run a build's program.
type target struct {
	name    string
	small   bool   // check the packages of the small profile
	godebug string // switches CPU features off
	missing bool   // this CPU runs the same code without godebug
}

// inProcess is the target that runs the generator's plan without compiling it.
const inProcess = "plan"

// hostTargets share one build.
const hostTargets = "native,avx2,scalar,small"

var builds = []build{
	{targets: []target{
		{name: "native"},
		{name: "avx2", godebug: "cpu.avx512f=off", missing: !cpu.X86.HasAVX512F},
		{name: "scalar", godebug: "cpu.avx512f=off,cpu.avx2=off", missing: !cpu.X86.HasAVX2},
		{name: "small", small: true},
	}},
	{targets: []target{{name: "purego"}}, tags: "purego"},
	{targets: []target{{name: "arm64"}}, platform: "linux/arm64", kernels: "NEON", emulator: []string{"qemu-aarch64-static"}},
	{targets: []target{{name: "s390x"}}, platform: "linux/s390x", emulator: []string{"qemu-s390x-static"}},
	{targets: []target{{name: "arm"}}, platform: "linux/arm", emulator: []string{"qemu-arm-static"}},
	{targets: []target{{name: "riscv64"}}, platform: "linux/riscv64", emulator: []string{"qemu-riscv64-static"}},
	{targets: []target{{name: "wasip1"}}, platform: "wasip1/wasm", emulator: []string{"wazero", "run"}},
	{
		targets: []target{{name: "simd128"}}, platform: "wasip1/wasm", emulator: []string{"wazero", "run"},
		goEnv: []string{"GOTOOLCHAIN=go1.27.2", "GOEXPERIMENT=simd"}, kernels: "SIMD128",
	},
	{targets: []target{{name: "windows"}}, platform: "windows/amd64", noRun: true},
	{targets: []target{{name: "darwin"}}, platform: "darwin/arm64", noRun: true},
}

func (t target) profile() gen.Profile {
	if t.small {
		return gen.Small
	}
	return gen.Fast
}

// profilesOf returns the profiles that the builds' targets need, each once.
func profilesOf(builds ...build) (profiles []gen.Profile) {
	for _, b := range builds {
		for _, tg := range b.targets {
			if !slices.Contains(profiles, tg.profile()) {
				profiles = append(profiles, tg.profile())
			}
		}
	}
	return profiles
}

func (b build) native() bool { return b.platform == "" && b.tags == "" }

// selfTests reports whether the program holds the packages' own tests. Most of those tests'
// work is to check kernels, so they run where there are any.
func (b build) selfTests() bool {
	return *selfTestsFlag && (b.native() || b.kernels != "")
}

func (b build) tagsFlag() string {
	if b.selfTests() {
		return "-tags=" + selfTestTag
	}
	return "-tags=" + b.tags
}

// env returns what the go command needs in its environment.
func (b build) env() []string {
	goos, goarch, cross := strings.Cut(b.platform, "/")
	if !cross {
		return nil
	}
	return append([]string{"GOOS=" + goos, "GOARCH=" + goarch}, b.goEnv...)
}

// command returns the command line that runs the program, with access to the folders.
func (b build) command(program string, folders ...string) []string {
	command := slices.Clone(b.emulator)
	if b.platform == "wasip1/wasm" {
		command = append(command, "-cachedir="+filepath.Dir(program)) // or each run compiles it again
		for _, dir := range slices.Compact(folders) {
			command = append(command, "-mount="+dir+":"+dir+":ro")
		}
	}
	return append(command, program)
}

// nativeTier names the kernels that the native target runs.
func nativeTier() string {
	if name := simd.Name(); name != "AVX-512" {
		return name + "; this CPU lacks AVX-512 with VBMI2, so NO AVX-512 CODE RAN"
	}
	return simd.Name()
}
